#include "harness/mutation/builtin_tile_survey.h"

#include <algorithm>

#include "base/text.h"
#include "graph/convert.h"
#include "harness/mutation/edits.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::mutation {
namespace builtin_tiles {
namespace {

using Statement = reference::BoundGraph::Statement;

template <int kAxis>
void in_result(Kernel& k, std::int64_t tile) {
  k.on_output = [tile](const Tensor& y) { return stale(y, kAxis, tile); };
}

void stale_input(Kernel& k, int position, int axis, std::int64_t tile) {
  k.edit_input(position, [&](const Tensor& x) { return stale(x, axis, tile); });
}

void in_depth(Kernel& k, std::int64_t tile) {
  stale_input(k, k.node().op == "CONV_3D_TRANSPOSE" ? 2 : k.data(), -1, tile);
}

template <int kAxis>
void in_filter(Kernel& k, std::int64_t tile) {
  stale_input(k, 1, kAxis, tile);
}

template <int kAxis>
void in_pool_window(Kernel& k, std::int64_t tile) {
  const auto size =
      k.node().attributes.get<std::int64_t>(kAxis == 1 ? "filter_height" : "filter_width");
  if (size > tile) stale_input(k, 0, kAxis, tile);
}

/// In an axis of a matrix that is reduced, or in one that is kept.
template <int kAxis, bool kIsReduced>
void in_reduction(Kernel& k, std::int64_t tile) {
  const std::vector<double> axes = to_vector<double>(k.input(1));
  if (k.input(0).rank() == 2 && axes.size() == 1 && (axes[0] == kAxis) == kIsReduced) {
    stale_input(k, 0, kAxis, tile);
  }
}

template <int kAxis>
void in_operand(Kernel& k, std::int64_t tile) {
  stale_input(k, 0, kAxis, tile);
}

/// Both are separated by spaces.
struct Kernels {
  std::string_view ops;
  std::string_view arithmetics;
};

constexpr std::string_view kPlain = "float32 int8 uint8";
constexpr Kernels kConvolution = {"CONV_2D", "float32 int8 uint8 hybrid"};
constexpr Kernels kDepthwise = {"DEPTHWISE_CONV_2D", kConvolution.arithmetics};
constexpr Kernels kDense = {"FULLY_CONNECTED", kConvolution.arithmetics};
constexpr Kernels kBatched = {"BATCH_MATMUL", "float32 int8 hybrid"};
constexpr Kernels kTransposed = {"TRANSPOSE_CONV", kPlain};
constexpr Kernels kVolumes = {"CONV_3D CONV_3D_TRANSPOSE", "float32"};
constexpr Kernels kMaxPool = {"MAX_POOL_2D", kPlain};
constexpr Kernels kL2Pool = {"L2_POOL_2D", "float32"};
constexpr Kernels kResampling = {"AVERAGE_POOL_2D RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", kPlain};
// One term of a long average is less than a step of a quantized result.
constexpr Kernels kFloatAverage = {"AVERAGE_POOL_2D", "float32"};
constexpr Kernels kRows = {"SOFTMAX LOG_SOFTMAX L2_NORMALIZATION TOPK_V2", kPlain};
constexpr Kernels kSegments = {
    "SEGMENT_SUM UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD "
    "UNSORTED_SEGMENT_SUM",
    "float32"};

struct TileFault {
  std::string_view what;
  void (*inject)(Kernel&, std::int64_t tile);
  std::vector<Kernels> kernels;
};

std::vector<TileFault> list_faults() {
  const std::vector images = {kConvolution, kDepthwise, kTransposed, kVolumes,
                              kMaxPool,     kL2Pool,    kResampling};
  const std::vector filters = {kConvolution, kDepthwise, kTransposed, kVolumes};
  const std::vector pools = {kMaxPool, kL2Pool, kFloatAverage};
  const std::vector<Kernels> reductions = {
      {"MEAN SUM REDUCE_MAX REDUCE_MIN ARG_MAX ARG_MIN", kPlain},
      {"REDUCE_PROD CUMSUM", "float32"},
      {"REDUCE_ALL REDUCE_ANY", "bool"}};
  return {
      {"channel", in_result<-1>, images},
      {"column of an image", in_result<-2>, images},
      {"row of an image", in_result<-3>, images},
      {"plane of a volume", in_result<1>, {kVolumes}},
      {"image of a batch", in_result<0>, images},
      {"row of a filter", in_filter<1>, filters},
      {"column of a filter", in_filter<2>, filters},
      {"row of a pool's window", in_pool_window<1>, pools},
      {"column of a pool's window", in_pool_window<2>, pools},
      {"term of a dot product", in_depth, {kConvolution, kTransposed, kVolumes, kDense, kBatched}},
      {"column of a matrix", in_result<-1>, {kDense, kBatched}},
      {"row of a matrix", in_result<-2>, {kDense, kBatched}},
      {"matrix of a batch", in_result<-3>, {kBatched}},
      {"term along a row", in_reduction<1, true>, reductions},
      {"term along a column", in_reduction<0, true>, reductions},
      {"column of a reduction", in_reduction<1, false>, reductions},
      {"row of a reduction", in_reduction<0, false>, reductions},
      {"column of the input", in_operand<-1>, {kRows, kSegments}},
      {"row of the input", in_operand<-2>, {kRows, kSegments}},
  };
}

std::string arithmetic_of(const Statement& builtin) {
  if (recipe_of(builtin) == reference::Recipe::kHybrid) return "hybrid";
  const Node& node = builtin.bound.node;
  const int data =
      tflite::input_index(node, node.op.find("TRANSPOSE") == std::string::npos ? 0 : 2);
  return to_string(builtin.bound.input_dtypes.at(data));
}

}  // namespace
}  // namespace builtin_tiles

std::int64_t longest_axis(const harness::Case& test) {
  std::int64_t longest = 0;
  for (const std::vector<Tensor>* tensors : {&test.job.inputs, &test.expected}) {
    for (const Tensor& tensor : *tensors) {
      for (const std::int64_t size : tensor.shape()) longest = std::max(longest, size);
    }
  }
  return longest;
}

BuiltinTileSurvey::BuiltinTileSurvey() {
  for (const builtin_tiles::TileFault& fault : builtin_tiles::list_faults()) {
    for (const auto& [ops, arithmetics] : fault.kernels) {
      for (const std::string_view op : split(ops, ' ')) {
        for (const std::string_view arithmetic : split(arithmetics, ' ')) {
          for (const std::int64_t tile : {32, 64, 128, 256}) {
            mutants_.push_back({fault.what, fault.inject, tile, op, arithmetic});
          }
        }
      }
    }
  }
}

void BuiltinTileSurvey::add(const harness::Case& test, harness::Judge& judge) {
  const std::int64_t longest = longest_axis(test);
  for (Mutant& mutant : mutants_) {
    if (mutant.is_caught || mutant.tile >= longest) continue;
    const auto strikes = [&](const builtin_tiles::Statement& statement) {
      return statement.bound.node.op == mutant.op &&
             builtin_tiles::arithmetic_of(statement) == mutant.arithmetic;
    };
    if (std::ranges::none_of(judge.interpreter()->graph().statements, strikes)) continue;
    const harness::JobRunner backend =
        faulty_backend(test.graph, strikes, [&](Kernel& k) { mutant.inject(k, mutant.tile); });
    const backends::Outcome outcome = backend(test.job);
    mutant.is_caught = outcome.outputs != judge.reference_outcome().outputs &&
                       judge.judge(outcome, {}, backend).status == reports::Status::kFail;
  }
}

void BuiltinTileSurvey::print() const {
  fmt::print("\nFaults at tile edges in builtins, by op and arithmetic: {} of {} caught.\n",
             std::ranges::count(mutants_, true, &Mutant::is_caught), mutants_.size());
}

std::vector<std::string> BuiltinTileSurvey::find_survivors() const {
  std::vector<std::string> survivors;
  for (const Mutant& mutant : mutants_) {
    if (mutant.is_caught) continue;
    survivors.push_back(fmt::format("stale {} every {}, in {} {}", mutant.what, mutant.tile,
                                    mutant.arithmetic, mutant.op));
  }
  return survivors;
}

}  // namespace assay::mutation
