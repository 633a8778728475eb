// A small, complete plug-in for both formats: a few elementwise ops on operands of one shape, in
// float32 and in quantized int8. docs/porting.md starts from here.

#define _POSIX_C_SOURCE 200809L  // NOLINT(bugprone-reserved-identifier): for clock_gettime().

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "assay_plugin.h"

typedef enum { IDENTITY, ABS, NEG, RELU, ADD, SUB, MUL, OP_COUNT } Op;

/// Each op's name in a GraphDef, and in a .tflite.
static const char* const kOpNames[OP_COUNT][2] = {
    [IDENTITY] = {"Identity", "QUANTIZE"},
    [ABS] = {"Abs", "ABS"},
    [NEG] = {"Neg", "NEG"},
    [RELU] = {"Relu", "RELU"},
    [ADD] = {"AddV2", "ADD"},
    [SUB] = {"Sub", "SUB"},
    [MUL] = {"Mul", "MUL"},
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

/// The memory of one of the graph's values.
typedef struct Buffer {
  const AssayValue* value;
  size_t count;
  size_t bytes;
  void* data;
} Buffer;

static float load(const Buffer* buffer, size_t i) {
  const AssayQuantization* q = &buffer->value->quantization;
  if (buffer->value->tensor.dtype == ASSAY_FLOAT32) return ((const float*)buffer->data)[i];
  return q->scales[0] * (float)(((const int8_t*)buffer->data)[i] - q->zero_points[0]);
}

static void store(Buffer* buffer, size_t i, float real) {
  const AssayQuantization* q = &buffer->value->quantization;
  if (buffer->value->tensor.dtype == ASSAY_FLOAT32) {
    ((float*)buffer->data)[i] = real;
    return;
  }
  const double level = (double)real / q->scales[0] + (double)q->zero_points[0];
  const double clamped = level > INT8_MAX ? INT8_MAX : level > INT8_MIN ? level : INT8_MIN;
  ((int8_t*)buffer->data)[i] = (int8_t)(clamped + (clamped < 0 ? -0.5 : 0.5));
}

/// result = activation(op(x, y)).
typedef struct Step {
  Op op, activation;
  Buffer *x, *y, *result;
} Step;

struct AssayModel {
  const AssayGraph* graph;
  Buffer* buffers;  ///< One for each value.
  Step* steps;      ///< One for each node.
};

/// The one reason that makes a job invalid, and not just unsupported.
static const char kMismatch[] = "its operands' shapes do not broadcast";

static bool can_broadcast(const AssayTensor* x, const AssayTensor* y) {
  for (int back = 1; back <= x->rank && back <= y->rank; ++back) {
    const int64_t a = x->shape[x->rank - back], b = y->shape[y->rank - back];
    if (a != b && a != 1 && b != 1) return false;
  }
  return true;
}

/// Each of these gives the reason to decline, or null.
static const char* plan_value(AssayModel* model, const AssayValue* value, Buffer** planned) {
  if (!value) return "an input is absent";
  Buffer* buffer = *planned = &model->buffers[value->index];
  if (buffer->data) return NULL;
  const AssayTensor* tensor = &value->tensor;
  const bool is_quantized = tensor->dtype == ASSAY_INT8 && value->quantization.count == 1;
  if (tensor->dtype != ASSAY_FLOAT32 && !is_quantized) {
    return "only float32, and int8 with one scale, are implemented";
  }
  if (tensor->rank < 0) return "a shape is not known before the run";

  buffer->value = value;
  buffer->count = 1;
  for (int axis = 0; axis < tensor->rank; ++axis) buffer->count *= (size_t)tensor->shape[axis];
  buffer->bytes = buffer->count * (is_quantized ? sizeof(int8_t) : sizeof(float));
  buffer->data = calloc(buffer->bytes + 1, 1);
  if (!buffer->data) return "there is too little memory";
  if (tensor->data) memcpy(buffer->data, tensor->data, buffer->bytes);
  return NULL;
}

static const char* plan_node(AssayModel* model, const AssayNode* node, bool is_tflite, Step* step) {
  while (step->op < OP_COUNT && strcmp(node->op, kOpNames[step->op][is_tflite]) != 0) ++step->op;
  if (step->op == OP_COUNT || node->is_custom) return "the op is not implemented";
  const size_t input_count = step->op < ADD ? 1 : 2;
  if (node->input_count != input_count || node->output_count != 1) return "it has other operands";

  const char* activation = assay_string(node, "fused_activation_function", "NONE");
  if (strcmp(activation, "RELU") == 0) {
    step->activation = RELU;
  } else if (strcmp(activation, "NONE") != 0) {
    return "its fused activation is not implemented";
  }

  const char* why = plan_value(model, node->inputs[0], &step->x);
  if (!why) why = plan_value(model, node->inputs[input_count - 1], &step->y);
  if (!why && !can_broadcast(&step->x->value->tensor, &step->y->value->tensor)) why = kMismatch;
  if (!why) why = plan_value(model, node->outputs[0], &step->result);
  if (!why && (step->x->count != step->result->count || step->y->count != step->result->count)) {
    why = "broadcasting is not implemented";
  }
  return why;
}

static AssayStatus plan(AssayModel* model, bool is_tflite, AssayMessage* message) {
  const AssayGraph* graph = model->graph;
  for (size_t i = 0; i < graph->node_count; ++i) {
    const AssayNode* node = graph->nodes[i];
    const char* why = plan_node(model, node, is_tflite, &model->steps[i]);
    if (!why) continue;
    snprintf(message->text, sizeof message->text, "\"%s\" (%s): %s", node->name, node->op, why);
    return why == kMismatch ? ASSAY_FAILED : ASSAY_UNSUPPORTED;
  }
  // A fetch may be a feed or a constant that no node reads.
  for (size_t i = 0; i < graph->output_count; ++i) {
    Buffer* buffer;
    const char* why = plan_value(model, graph->outputs[i], &buffer);
    if (!why) continue;
    snprintf(message->text, sizeof message->text, "\"%s\": %s", graph->outputs[i]->name, why);
    return ASSAY_UNSUPPORTED;
  }
  return ASSAY_OK;
}

static AssayStatus describe(AssayInfo* info, AssayMessage* message) {
  (void)message;
  info->name = "example";
  info->version = "2";
  info->isa = "portable";
  if (info->struct_size > offsetof(AssayInfo, formats)) {
    info->formats = ASSAY_FORMAT_GRAPHDEF | ASSAY_FORMAT_TFLITE;
  }
  return ASSAY_OK;
}

static void destroy(AssayModel* model) {
  for (size_t i = 0; model->buffers && i < model->graph->value_count; ++i) {
    free(model->buffers[i].data);
  }
  free(model->buffers);
  free(model->steps);
  free(model);
}

static AssayStatus compile(const AssayJob* job, AssayModel** compiled, AssayMessage* message) {
  const AssayGraph* graph;
  AssayStatus status = assay_graph(job, &graph, message);
  if (status != ASSAY_OK) return status;

  AssayModel* model = calloc(1, sizeof *model);
  if (!model) return ASSAY_FAILED;
  model->graph = graph;
  model->buffers = calloc(graph->value_count + 1, sizeof(Buffer));
  model->steps = calloc(graph->node_count + 1, sizeof(Step));
  status = model->buffers && model->steps ? plan(model, job->format == ASSAY_FORMAT_TFLITE, message)
                                          : ASSAY_FAILED;
  if (status == ASSAY_OK) {
    *compiled = model;
  } else {
    destroy(model);
  }
  return status;
}

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void run_step(const Step* step) {
  for (size_t i = 0; i < step->result->count; ++i) {
    const float real = apply(step->op, load(step->x, i), load(step->y, i));
    store(step->result, i, apply(step->activation, real, 0));
  }
}

static AssayStatus run(AssayModel* model, AssayRun* call, AssayMessage* message) {
  (void)message;
  const AssayGraph* graph = model->graph;
  for (size_t i = 0; i < graph->input_count; ++i) {
    const Buffer* buffer = &model->buffers[graph->inputs[i]->index];
    if (buffer->bytes > 0) memcpy(buffer->data, call->inputs[i].data, buffer->bytes);
  }
  const bool is_profiling = assay_is_profiling(call);
  for (size_t i = 0; i < graph->node_count; ++i) {
    const AssayNode* node = graph->nodes[i];
    const int64_t start = is_profiling ? now_ns() : 0;
    run_step(&model->steps[i]);
    if (is_profiling) assay_report_time(call, node->name, node->op, now_ns() - start);
  }
  for (size_t i = 0; i < graph->output_count; ++i) {
    call->outputs[i] = graph->outputs[i]->tensor;
    call->outputs[i].data = model->buffers[graph->outputs[i]->index].data;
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
