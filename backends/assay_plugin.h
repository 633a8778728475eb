// The C interface of an Assay plug-in: a shared library that exports assay_plugin().
// `assay run --plugin FILE.so` loads it into a worker process, and calls it from one thread.
//
// Compatibility: a struct that has a struct_size only ever grows at its end, and the others never
// change. Use a member newer than version 1's only if struct_size covers it. The version changes
// only if that promise has to be broken.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ASSAY_ABI_VERSION 1

typedef int32_t AssayStatus;
enum {
  ASSAY_OK = 1,
  /// The graph or its inputs are invalid, or the backend went wrong. Some cases ask for this.
  ASSAY_FAILED = 2,
  /// The job may be valid, but the backend does not implement it. Name the node in the message.
  ASSAY_UNSUPPORTED = 3,
};

/// TensorFlow's DataType numbers.
enum {
  ASSAY_FLOAT32 = 1,
  ASSAY_FLOAT64 = 2,
  ASSAY_INT32 = 3,
  ASSAY_UINT8 = 4,
  ASSAY_INT16 = 5,
  ASSAY_INT8 = 6,
  ASSAY_STRING = 7,  ///< Each element is an AssayBytes.
  ASSAY_COMPLEX64 = 8,
  ASSAY_INT64 = 9,
  ASSAY_BOOL = 10,  ///< One byte, 0 or 1.
  ASSAY_BFLOAT16 = 14,
  ASSAY_UINT16 = 17,
  ASSAY_COMPLEX128 = 18,
  ASSAY_FLOAT16 = 19,
  ASSAY_UINT32 = 22,
  ASSAY_UINT64 = 23,
};

/// Numerical freedom that a backend may claim. It widens the allowance, and reports show it.
enum {
  ASSAY_DECLARES_FP16 = 1,      ///< It may store float32 tensors as float16.
  ASSAY_DECLARES_BF16 = 2,      ///< Or as bfloat16.
  ASSAY_DECLARES_WINOGRAD = 4,  ///< It may run 3x3 convolutions by Winograd's method.
};

/// The kinds of model file.
enum {
  ASSAY_FORMAT_GRAPHDEF = 1,  ///< A binary GraphDef.
  ASSAY_FORMAT_TFLITE = 2,
};

typedef struct AssayBytes {
  const char* data;
  size_t size;
} AssayBytes;

/// A dense row-major array.
typedef struct AssayTensor {
  int32_t dtype;
  int32_t rank;
  const int64_t* shape;
  const void* data;
} AssayTensor;

/// Says why a call did not return ASSAY_OK.
typedef struct AssayMessage {
  char text[1024];
} AssayMessage;

/// Zeroed by the worker, but for struct_size. The strings must outlive the call.
typedef struct AssayInfo {
  size_t struct_size;
  /// Names the backend in results and expectations. Required, and without a '/'.
  const char* name;
  const char* version;
  const char* isa;
  /// A sum of ASSAY_DECLARES_ flags.
  uint32_t declares;
  /// Nonzero for a simulator, whose times are not speeds.
  uint32_t emulated;
  /// Since version 0.2. A sum of the ASSAY_FORMAT_ flags that it reads, and it is given no other.
  /// 0 means a GraphDef alone.
  uint32_t formats;
  /// Since version 0.2. The ops and dtypes that it is to be given, as the text of a scope file:
  /// "ADD,MUL float32,int8\nRELU int8". Null means all.
  const char* scope;
} AssayInfo;

/// real = scale * (integer - zero_point).
typedef struct AssayQuantization {
  /// 0 if the tensor is not quantized, 1 if it is as a whole, and else the size of `axis`.
  size_t count;
  const float* scales;
  const int64_t* zero_points;
  int32_t axis;
} AssayQuantization;

enum {
  ASSAY_VALUE_CONSTANT = 1,  ///< Its elements are in `tensor.data`.
  ASSAY_VALUE_VARIABLE = 2,  ///< State that a .tflite's operator updates, from zero or `data`.
  ASSAY_VALUE_INT4 = 4,      ///< The file packs it in four bits. Here it is ASSAY_INT8.
};

/// A tensor of a graph.
typedef struct AssayValue {
  size_t struct_size;
  const char* name;
  /// Its place among its graph's values, by which to index a table of your own.
  size_t index;
  /// The dtype is 0, and the rank -1, where they cannot be known before a run. A shape is known
  /// whole or not at all, and holds for any inputs of the job's shapes.
  AssayTensor tensor;
  AssayQuantization quantization;
  /// A sum of ASSAY_VALUE_ flags.
  uint32_t flags;
  /// The shape that a .tflite stores, which the job's inputs may have outdated. Else -1 and null.
  int32_t stored_rank;
  const int64_t* stored_shape;
} AssayValue;

enum {
  ASSAY_ATTRIBUTE_INTS = 1,  ///< Also booleans and dtypes.
  ASSAY_ATTRIBUTE_FLOATS = 2,
  ASSAY_ATTRIBUTE_STRINGS = 3,  ///< Also functions' names, and a .tflite's enums, such as "SAME".
  ASSAY_ATTRIBUTE_TENSORS = 4,  ///< Also shapes, with no dtype or data, and -1 for what is open.
  ASSAY_ATTRIBUTE_UNREADABLE = 5,
};

/// A list of `count` items, in the member that `kind` names. A single value is a list of one.
typedef struct AssayAttribute {
  size_t struct_size;
  const char* name;
  int32_t kind;
  size_t count;
  const int64_t* ints;
  const float* floats;
  /// A zero byte follows each.
  const AssayBytes* strings;
  const AssayTensor* tensors;
} AssayAttribute;

/// A node of a GraphDef, or an operator of a .tflite.
typedef struct AssayNode {
  size_t struct_size;
  /// An operator has the name of its first output.
  const char* name;
  /// "Conv2D", "CONV_2D", or a custom operator's own name.
  const char* op;
  /// An optional input that is absent is null.
  const AssayValue* const* inputs;
  size_t input_count;
  const AssayValue* const* outputs;
  size_t output_count;
  /// With defaults filled in. An operator's are its options, by the schema's field names.
  const AssayAttribute* const* attributes;
  size_t attribute_count;
  /// The functions or subgraphs that it runs: then and else, condition and body, or each branch.
  const struct AssayGraph* const* callees;
  size_t callee_count;
  /// Of a GraphDef's node: the earlier nodes that are its control inputs.
  const struct AssayNode* const* controls;
  size_t control_count;
  /// Of an operator: the tensors that only carry the quantization of its inner results.
  const AssayValue* const* intermediates;
  size_t intermediate_count;
  /// Of an operator: its place in its subgraph, and its version. Else -1 and 0.
  int32_t operator_index;
  int32_t version;
  /// Nonzero for a custom operator.
  uint32_t is_custom;
} AssayNode;

/// What a job's fetches need of its model, or a function or subgraph that this runs.
typedef struct AssayGraph {
  size_t struct_size;
  /// In running order. Only the Merge that starts a loop reads the output of a later node.
  const AssayNode* const* nodes;
  size_t node_count;
  const AssayValue* const* values;
  size_t value_count;
  /// One for each feed and each fetch, or for each argument and each result.
  const AssayValue* const* inputs;
  size_t input_count;
  const AssayValue* const* outputs;
  size_t output_count;
} AssayGraph;

/// All that it points to lasts only until compile() returns.
typedef struct AssayJob {
  size_t struct_size;
  /// The model if it is a GraphDef, and else empty. It may hold nodes that no fetch needs.
  AssayBytes graph_def;
  /// Tensor names: "node" for a node's first output, else "node:1". Any tensor may be fed.
  /// In a .tflite, they are the names of subgraph 0's tensors, or "#INDEX" for one whose name is
  /// not unique, and they are among its inputs and outputs.
  const char* const* feeds;
  /// One for each feed. Every run has these dtypes and shapes.
  const AssayTensor* inputs;
  size_t feed_count;
  const char* const* fetches;
  size_t fetch_count;
  /// The most threads that a run may use.
  int32_t threads;
  /// Since version 0.2. The file's own bytes, aligned to 16, and one ASSAY_FORMAT_ flag.
  AssayBytes model;
  uint32_t format;
  /// Since version 0.2. Call it through assay_graph().
  AssayStatus (*list_graph)(void* lister, const AssayGraph** graph, AssayMessage* message);
  void* lister;
} AssayJob;

typedef struct AssayRun {
  size_t struct_size;
  /// One for each feed, to be read only. Each is aligned only to its element, and is followed at
  /// once by a page that cannot be read.
  const AssayTensor* inputs;
  /// One for each fetch, for the plug-in to fill in. It owns the shapes and the elements, and keeps
  /// them until the next call for this model.
  AssayTensor* outputs;
  /// For the plug-in to set: how many nodes it left to another runtime, such as a CPU fallback.
  int64_t fallback_nodes;
  /// Since version 0.2. Use them through assay_is_profiling() and assay_report_time().
  void (*report_time)(void* profiler, const char* name, const char* op, int64_t nanoseconds);
  void* profiler;
} AssayRun;

/// A compiled job, which each plug-in defines as it likes.
typedef struct AssayModel AssayModel;

/// No function may be null or throw. What they print goes to the worker's standard error.
typedef struct AssayPlugin {
  /// ASSAY_ABI_VERSION.
  uint32_t abi_version;
  /// sizeof(AssayPlugin).
  uint32_t struct_size;
  /// Called once, first. Failing here, for want of a device say, stops the whole run.
  AssayStatus (*describe)(AssayInfo* info, AssayMessage* message);
  AssayStatus (*compile)(const AssayJob* job, AssayModel** model, AssayMessage* message);
  /// This alone is timed. It may be called many times, and must finish its work before it returns.
  AssayStatus (*run)(AssayModel* model, AssayRun* run, AssayMessage* message);
  /// Called once for each compile() that returned ASSAY_OK, before the next compile().
  void (*destroy)(AssayModel* model);
} AssayPlugin;

/// The one symbol that a plug-in exports.
__attribute__((visibility("default"))) const AssayPlugin* assay_plugin(void);

/// Parses the job's model, for compile() to call. The graph, its constants included, lasts until
/// destroy() returns, or compile() fails. If there is none, compile() may return the same status.
static inline AssayStatus assay_graph(const AssayJob* job, const AssayGraph** graph,
                                      AssayMessage* message) {
  static const char too_old[] = "this worker is too old to list a graph";
  if (job->struct_size >= offsetof(AssayJob, lister) + sizeof job->lister) {
    return job->list_graph(job->lister, graph, message);
  }
  memcpy(message->text, too_old, sizeof too_old);
  return ASSAY_UNSUPPORTED;
}

/// Whether this run is one of a profile. Those are not timed as a whole, so clocks cost nothing.
static inline int assay_is_profiling(const AssayRun* run) {
  return run->struct_size >= offsetof(AssayRun, profiler) + sizeof run->profiler && run->profiler;
}

/// For run() to call, on its own thread, with the time of a node or of a fused group of them.
/// Give the name of the last node. Times of one name add up. Outside a profile it does nothing.
static inline void assay_report_time(const AssayRun* run, const char* name, const char* op,
                                     int64_t nanoseconds) {
  if (assay_is_profiling(run)) run->report_time(run->profiler, name, op, nanoseconds);
}

/// Null if the node has none of that name.
static inline const AssayAttribute* assay_attribute(const AssayNode* node, const char* name) {
  size_t i;
  for (i = 0; i < node->attribute_count; ++i) {
    if (strcmp(node->attributes[i]->name, name) == 0) return node->attributes[i];
  }
  return NULL;
}

/// These three give an attribute's one item, or `otherwise` if it has not just one of that kind.
static inline int64_t assay_int(const AssayNode* node, const char* name, int64_t otherwise) {
  const AssayAttribute* found = assay_attribute(node, name);
  return found && found->count == 1 && found->ints ? found->ints[0] : otherwise;
}

static inline float assay_float(const AssayNode* node, const char* name, float otherwise) {
  const AssayAttribute* found = assay_attribute(node, name);
  return found && found->count == 1 && found->floats ? found->floats[0] : otherwise;
}

static inline const char* assay_string(const AssayNode* node, const char* name,
                                       const char* otherwise) {
  const AssayAttribute* found = assay_attribute(node, name);
  return found && found->count == 1 && found->strings ? found->strings[0].data : otherwise;
}

/// The items of a list such as "strides", or null unless it has just `count` integers.
static inline const int64_t* assay_ints(const AssayNode* node, const char* name, size_t count) {
  const AssayAttribute* found = assay_attribute(node, name);
  return found && found->count == count ? found->ints : NULL;
}

#ifdef __cplusplus
}
#endif
