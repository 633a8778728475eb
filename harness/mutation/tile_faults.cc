// Faults at the edges of tiles: the first position of each further tile repeats the one before.

#include <algorithm>
#include <deque>
#include <string>

#include "base/text.h"
#include "harness/mutation/edits.h"
#include "harness/mutation/fault.h"
#include "reference_kernels/ops/window.h"

namespace assay::mutation {
namespace {

/// The axes of a batch of images. The spatial ones count from the innermost.
enum class ImageAxis { kColumn, kRow, kPlane, kChannel, kImage };

int position_of(const Site& s, ImageAxis axis) {
  const bool is_first = reference::has_channels_first(s);
  if (axis == ImageAxis::kImage) return 0;
  if (axis == ImageAxis::kChannel) return is_first ? 1 : -1;
  return (is_first ? -1 : -2) - static_cast<int>(axis);
}

int data_of(const Site& s) {
  return s.is("Conv2DBackpropInput") || s.is("Conv3DBackpropInputV2") ? 2 : 0;
}

void stale_input(Site& s, int input, int axis, std::int64_t tile) {
  s.set_input(input, stale(s.input(input), axis, tile));
}

template <ImageAxis kAxis>
void in_images(Site& s, std::int64_t tile) {
  s.output() = stale(s.output(), position_of(s, kAxis), tile);
}

void in_input_channels(Site& s, std::int64_t tile) {
  stale_input(s, data_of(s), position_of(s, ImageAxis::kChannel), tile);
}

template <ImageAxis kAxis>
void in_filter(Site& s, std::int64_t tile) {
  stale_input(s, 1, -3 - static_cast<int>(kAxis), tile);
}

template <ImageAxis kAxis>
void in_pool_window(Site& s, std::int64_t tile) {
  const Shape size = reference::pool_window(s, s.shape(0).rank() - 2).size;
  if (size[size.rank() - 1 - static_cast<int>(kAxis)] > tile) {
    stale_input(s, 0, position_of(s, kAxis), tile);
  }
}

template <int kAxis>
void in_result(Site& s, std::int64_t tile) {
  s.output() = stale(s.output(), kAxis, tile);
}

void in_depth(Site& s, std::int64_t tile) {
  const bool is_transposed =
      !s.is("Einsum") && s.attribute<bool>(s.is("MatMul") ? "transpose_a" : "adj_x");
  stale_input(s, 0, is_transposed ? -2 : -1, tile);
}

/// In an axis of the input that is reduced or is kept, and is the innermost or is not.
template <bool kIsReduced, bool kIsInnermost>
void in_reduction(Site& s, std::int64_t tile) {
  const int rank = s.shape(0).rank();
  const auto listed = s.integers(1);
  for (int axis = 0; axis < rank; ++axis) {
    const bool is_reduced = std::any_of(listed.begin(), listed.end(), [&](std::int64_t given) {
      return given == axis || given == axis - rank;
    });
    if (is_reduced == kIsReduced && (axis == rank - 1) == kIsInnermost) {
      stale_input(s, 0, axis, tile);
    }
  }
}

template <int kAxis>
void in_operand(Site& s, std::int64_t tile) {
  stale_input(s, 0, kAxis, tile);
}

class TileFaults {
 public:
  TileFaults() {
    using enum ImageAxis;
    const std::string convolutions_3d = "Conv3D Conv3DBackpropInputV2";
    const std::string dense_convolutions = "Conv2D Conv2DBackpropInput " + convolutions_3d;
    const std::string convolutions = dense_convolutions + " DepthwiseConv2dNative";
    const std::string pools_3d = "MaxPool3D AvgPool3D";
    const std::string pools = "MaxPool MaxPoolV2 MaxPoolWithArgmax AvgPool " + pools_3d;
    const std::string images =
        convolutions + " " + pools +
        " ResizeBilinear ResizeNearestNeighbor CropAndResize LRN FusedBatchNormV3";
    add<in_images<kColumn>>("column of an image", images);
    add<in_images<kRow>>("row of an image", images);
    add<in_images<kPlane>>("plane of a volume", convolutions_3d + " " + pools_3d);
    add<in_images<kChannel>>("channel", images);
    add<in_images<kImage>>("image of a batch", images);
    add<in_input_channels>("input channel", dense_convolutions);
    add<in_filter<kColumn>>("column of a filter", convolutions);
    add<in_filter<kRow>>("row of a filter", convolutions);
    add<in_pool_window<kColumn>>("column of a pool's window", pools);
    add<in_pool_window<kRow>>("row of a pool's window", pools);

    const std::string batched = "BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum";
    const std::string segments =
        "SegmentSum SegmentMean SegmentProd SegmentMax SegmentMin UnsortedSegmentSum "
        "UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin";
    const std::string matrices = "MatMul Softmax LogSoftmax " + batched + " " + segments;
    add<in_result<-1>>("column of a matrix", matrices);
    add<in_result<-2>>("row of a matrix", matrices + " TopKV2");
    add<in_result<-3>>("matrix of a batch", batched);
    add<in_depth>("term of a dot product", "MatMul " + batched);

    const std::string reductions = "Sum Mean Prod Max Min All Any ArgMax ArgMin Cumsum Cumprod";
    add<in_reduction<true, true>>("term along a row", reductions);
    add<in_reduction<true, false>>("term along a column", reductions);
    add<in_reduction<false, true>>("column of a reduction", reductions);
    add<in_reduction<false, false>>("row of a reduction", reductions);
    add<in_operand<-1>>("element of a row", "TopKV2 L2Loss");
    add<in_operand<0>>("term of a segment", segments);
  }

  Faults all() const { return faults_; }

 private:
  using Inject = void (*)(Site&, std::int64_t tile);

  template <Inject kInject>
  void add(std::string_view what, std::string ops) {
    const std::string_view kept = texts_.emplace_back(std::move(ops));
    add_each<kInject, 32, 64, 128, 256>(what, kept);
  }

  template <Inject kInject, int... kTiles>
  void add_each(std::string_view what, std::string_view ops) {
    (faults_.push_back({texts_.emplace_back(fmt::format("stale {} every {}", what, kTiles)), ops,
                        kFloat32 | DType::kBool | DType::kInt32,
                        [](Site& s) { kInject(s, kTiles); }, kTiles}),
     ...);
  }

  /// What the faults' views refer to.
  std::deque<std::string> texts_;
  std::vector<Fault> faults_;
};

}  // namespace

Faults tile_faults() {
  static const TileFaults kFaults;
  return kFaults.all();
}

}  // namespace assay::mutation
