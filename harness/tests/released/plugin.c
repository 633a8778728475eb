// A plug-in as it was written for Assay 0.1.0. Never edit it: it must build and run as it is.
// It answers any job with its first input negated.

#include <stdlib.h>

#include "assay_plugin.h"

// Plug-ins that are already built rely on these.
#define HOLDS(name, condition) typedef char name[(condition) ? 1 : -1]
#define AT(type, member, offset) HOLDS(type##_##member, offsetof(type, member) == (offset))
HOLDS(version, ASSAY_ABI_VERSION == 1);
HOLDS(statuses, ASSAY_OK == 1 && ASSAY_FAILED == 2 && ASSAY_UNSUPPORTED == 3);
HOLDS(freedom,
      ASSAY_DECLARES_FP16 == 1 && ASSAY_DECLARES_BF16 == 2 && ASSAY_DECLARES_WINOGRAD == 4);
HOLDS(sizes, sizeof(AssayBytes) == 16 && sizeof(AssayTensor) == 24 && sizeof(AssayMessage) == 1024);
AT(AssayBytes, size, 8);
AT(AssayTensor, rank, 4);
AT(AssayTensor, shape, 8);
AT(AssayTensor, data, 16);
AT(AssayInfo, name, 8);
AT(AssayInfo, version, 16);
AT(AssayInfo, isa, 24);
AT(AssayInfo, declares, 32);
AT(AssayInfo, emulated, 36);
AT(AssayJob, graph_def, 8);
AT(AssayJob, feeds, 24);
AT(AssayJob, inputs, 32);
AT(AssayJob, feed_count, 40);
AT(AssayJob, fetches, 48);
AT(AssayJob, fetch_count, 56);
AT(AssayJob, threads, 64);
AT(AssayRun, inputs, 8);
AT(AssayRun, outputs, 16);
AT(AssayRun, fallback_nodes, 24);
AT(AssayPlugin, struct_size, 4);
AT(AssayPlugin, describe, 8);
AT(AssayPlugin, compile, 16);
AT(AssayPlugin, run, 24);
AT(AssayPlugin, destroy, 32);

struct AssayModel {
  size_t count;
  float elements[];
};

static AssayStatus describe(AssayInfo* info, AssayMessage* message) {
  (void)message;
  info->name = "negator";
  info->version = "1";
  return ASSAY_OK;
}

static AssayStatus compile(const AssayJob* job, AssayModel** model, AssayMessage* message) {
  (void)message;
  if (job->feed_count != 1 || job->fetch_count != 1 || job->inputs[0].dtype != ASSAY_FLOAT32) {
    return ASSAY_UNSUPPORTED;
  }
  size_t count = 1;
  for (int32_t axis = 0; axis < job->inputs[0].rank; ++axis) count *= job->inputs[0].shape[axis];
  *model = malloc(sizeof(AssayModel) + count * sizeof(float));
  if (*model == NULL) return ASSAY_FAILED;
  (*model)->count = count;
  return ASSAY_OK;
}

static AssayStatus run(AssayModel* model, AssayRun* call, AssayMessage* message) {
  (void)message;
  const float* x = call->inputs[0].data;
  for (size_t i = 0; i < model->count; ++i) model->elements[i] = -x[i];
  call->outputs[0] = call->inputs[0];
  call->outputs[0].data = model->elements;
  return ASSAY_OK;
}

static void destroy(AssayModel* model) { free(model); }

const AssayPlugin* assay_plugin(void) {
  static const AssayPlugin kPlugin = {
      ASSAY_ABI_VERSION, sizeof(AssayPlugin), describe, compile, run, destroy};
  return &kPlugin;
}
