// Faults of slices, pads, reorderings and tensor lists.

#include <algorithm>

#include "graph/convert.h"
#include "harness/mutation/edits.h"
#include "harness/mutation/fault.h"

namespace assay::mutation {
namespace {

void invert_permutation(Site& s) { s.set_input(1, op("InvertPermutation", {s.input(1)})); }

void tile_each_element(Site& s) {
  const Shape multiples = s.integers(1);
  const Tensor tiled = s.output();
  s.output() = remap(tiled, [&](const Index& i) { return i / multiples; });
}

/// ONNX's CRD order, where TensorFlow's is DCR.
void take_depth_as_outermost(Site& s) {
  if (s.attribute<std::string>("data_format") != "NHWC") return;
  const std::int64_t block = s.attribute<std::int64_t>("block_size");
  s.set_input(0, interleave(s.input(0), s.shape(0).back() / (block * block)));
}

void sort_indices(Site& s) {
  std::vector<std::int64_t> indices = to_vector<std::int64_t>(s.input(1));
  std::sort(indices.begin(), indices.end());
  s.set_input(1, Tensor::of<std::int64_t>(s.shape(1), indices));
}

constexpr Fault kMovementFaults[] = {
    {"slice ignores `begin_mask`", "StridedSlice", kAnyValue,
     [](Site& s) { s.set("begin_mask", std::int64_t{0}); }},
    {"slice ignores `end_mask`", "StridedSlice", kAnyValue,
     [](Site& s) { s.set("end_mask", std::int64_t{0}); }},
    {"slice ignores `ellipsis_mask`", "StridedSlice", kAnyValue,
     [](Site& s) { s.set("ellipsis_mask", std::int64_t{0}); }},
    {"slice clamps a negative begin to 0", "StridedSlice", kAnyValue,
     [](Site& s) { s.set_input(1, op("Relu", {s.input(1)})); }},
    {"padding before and after swapped", "Pad PadV2 MirrorPad", kAnyValue,
     [](Site& s) { s.set_input(1, flip(s.input(1), 1, 2)); }},
    {"crops or paddings of blocks swapped", "SpaceToBatchND BatchToSpaceND", kAnyValue,
     [](Site& s) { s.set_input(2, flip(s.input(2), 1, 2)); }},
    {"pad ignores its constant", "PadV2", kAnyValue,
     [](Site& s) { s.set_input(2, Tensor(s.dtype(2), s.shape(2))); }},
    {"mirror pad repeats the border", "MirrorPad", kAnyValue,
     [](Site& s) { s.set("mode", std::string("SYMMETRIC")); }},
    {"transpose by the inverse permutation", "Transpose", kAnyValue, invert_permutation},
    {"tile repeats each element", "Tile", kAnyValue, tile_each_element},
    {"roll goes the wrong way", "Roll", kAnyValue,
     [](Site& s) { s.set_input(1, op("Neg", {s.input(1)})); }},
    {"depth-to-space in ONNX's CRD order", "DepthToSpace", kAnyValue, take_depth_as_outermost},
    {"band's lower and upper swapped", "MatrixBandPart", kAnyValue,
     [](Site& s) {
       const Tensor lower = s.input(1);
       s.set_input(1, s.input(2));
       s.set_input(2, lower);
     }},
    {"list stacked back to front", "TensorListStack", kAnyValue,
     [](Site& s) { s.output() = flip(s.output(), 0, 1); }},
    {"list gathered in sorted order", "TensorListGather TensorArrayGatherV3", kAnyValue,
     sort_indices},
    {"list never grows on a write", "TensorListSetItem", kAnyValue,
     [](Site& s) {
       if (s.attribute<bool>("resize_if_index_out_of_bounds")) s.outputs()[0] = s.value(0);
     }},
};

}  // namespace

Faults movement_faults() { return kMovementFaults; }

}  // namespace assay::mutation
