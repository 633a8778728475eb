// A small, complete plug-in: a few float32 elementwise ops, on operands of one shape.
// docs/porting.md starts from here.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "assay_plugin.h"
#include "graph_def_reader.h"

enum { MAX_VALUES = 64, MAX_RANK = 8 };

typedef enum { FEED, IDENTITY, ABS, NEG, RELU, ADD, SUB, MUL, OP_COUNT } Op;
static const char* const kOpNames[OP_COUNT] = {
    [IDENTITY] = "Identity", [ABS] = "Abs", [NEG] = "Neg", [RELU] = "Relu",
    [ADD] = "AddV2",         [SUB] = "Sub", [MUL] = "Mul",
};

static float apply(Op op, float x, float y) {
  switch (op) {
    case ABS:
      return fabsf(x);
    case NEG:
      return -x;
    case RELU:
      return x < 0 ? 0 : x;
    case ADD:
      return x + y;
    case SUB:
      return x - y;
    case MUL:
      return x * y;
    default:
      return x;
  }
}

/// A tensor of the graph, and how to compute it.
typedef struct Value {
  Op op;
  size_t feed;
  const struct Value* operands[2];
  int32_t rank;
  int64_t shape[MAX_RANK];
  size_t count;
  float* elements;
} Value;

/// Each value comes after its readers, so a run goes from the last to the first.
struct AssayModel {
  Value values[MAX_VALUES];
  int value_count;
  const Value* fetches[MAX_VALUES];
  size_t fetch_count;
};

static AssayStatus refuse(AssayStatus status, AssayBytes name, const char* why,
                          AssayMessage* message) {
  snprintf(message->text, sizeof message->text, "\"%.*s\": %s", (int)name.size, name.data, why);
  return status;
}

static AssayStatus set_shape(Value* value, int32_t rank, const int64_t* shape) {
  value->rank = rank;
  value->count = 1;
  for (int axis = 0; axis < rank; ++axis) value->count *= value->shape[axis] = shape[axis];
  value->elements = calloc(value->count + 1, sizeof(float));
  return value->elements ? ASSAY_OK : ASSAY_FAILED;
}

/// Adds the tensor `name` to the model, and all that it needs.
static AssayStatus plan(AssayModel* model, const AssayJob* job, AssayBytes name,
                        const Value** planned, AssayMessage* message) {
  if (model->value_count == MAX_VALUES) {
    return refuse(ASSAY_UNSUPPORTED, name, "the graph is too large", message);
  }
  Value* value = &model->values[model->value_count++];
  *planned = value;
  if (name.size > 2 && memcmp(name.data + name.size - 2, ":0", 2) == 0) name.size -= 2;

  for (value->feed = 0; value->feed < job->feed_count; ++value->feed) {
    if (!same_bytes(name, bytes_of(job->feeds[value->feed]))) continue;
    const AssayTensor* input = &job->inputs[value->feed];
    if (input->dtype != ASSAY_FLOAT32 || input->rank > MAX_RANK) {
      return refuse(ASSAY_UNSUPPORTED, name, "only float32 up to rank 8 is implemented", message);
    }
    return set_shape(value, input->rank, input->shape);
  }

  AssayBytes node;
  value->op = find_node(job->graph_def, name, &node) ? IDENTITY : OP_COUNT;
  while (value->op < OP_COUNT &&
         !same_bytes(field_of(node, NODE_OP), bytes_of(kOpNames[value->op]))) {
    ++value->op;
  }
  if (value->op == OP_COUNT) {
    return refuse(ASSAY_UNSUPPORTED, name, "its op is not implemented", message);
  }

  for (int i = 0; i < (value->op < ADD ? 1 : 2); ++i) {
    AssayBytes input;
    if (!take_field(&node, NODE_INPUT, &input)) {
      return refuse(ASSAY_FAILED, name, "it has too few inputs", message);
    }
    const AssayStatus status = plan(model, job, input, &value->operands[i], message);
    if (status != ASSAY_OK) return status;
  }
  if (value->op < ADD) value->operands[1] = value->operands[0];
  const Value *x = value->operands[0], *y = value->operands[1];
  if (x->rank != y->rank || memcmp(x->shape, y->shape, sizeof x->shape) != 0) {
    return refuse(ASSAY_UNSUPPORTED, name, "broadcasting is not implemented", message);
  }
  return set_shape(value, x->rank, x->shape);
}

static AssayStatus describe(AssayInfo* info, AssayMessage* message) {
  (void)message;
  info->name = "example";
  info->version = "1";
  info->isa = "portable";
  return ASSAY_OK;
}

static void destroy(AssayModel* model) {
  for (int i = 0; i < model->value_count; ++i) free(model->values[i].elements);
  free(model);
}

static AssayStatus compile(const AssayJob* job, AssayModel** compiled, AssayMessage* message) {
  AssayModel* model = calloc(1, sizeof *model);
  if (!model) return ASSAY_FAILED;
  for (size_t i = 0; i < job->fetch_count; ++i) {
    const Value* fetch = NULL;
    const AssayStatus status = plan(model, job, bytes_of(job->fetches[i]), &fetch, message);
    if (status != ASSAY_OK) {
      destroy(model);
      return status;
    }
    model->fetches[model->fetch_count++] = fetch;
  }
  *compiled = model;
  return ASSAY_OK;
}

static AssayStatus run(AssayModel* model, AssayRun* call, AssayMessage* message) {
  (void)message;
  for (int v = model->value_count - 1; v >= 0; --v) {
    Value* value = &model->values[v];
    const bool is_fed = value->op == FEED;
    const float* x = is_fed ? call->inputs[value->feed].data : value->operands[0]->elements;
    const float* y = is_fed ? x : value->operands[1]->elements;
    for (size_t i = 0; i < value->count; ++i) value->elements[i] = apply(value->op, x[i], y[i]);
  }
  for (size_t i = 0; i < model->fetch_count; ++i) {
    const Value* value = model->fetches[i];
    call->outputs[i] = (AssayTensor){ASSAY_FLOAT32, value->rank, value->shape, value->elements};
  }
  return ASSAY_OK;
}

const AssayPlugin* assay_plugin(void) {
  static const AssayPlugin plugin = {
      .abi_version = ASSAY_ABI_VERSION,
      .struct_size = sizeof plugin,
      .describe = describe,
      .compile = compile,
      .run = run,
      .destroy = destroy,
  };
  return &plugin;
}
