// Faults of gathers, scatters, segments, rankings and non-maximum suppression.

#include <cmath>

#include "graph/convert.h"
#include "harness/mutation/edits.h"
#include "harness/mutation/fault.h"

namespace assay::mutation {
namespace {

void gather_from_first_batch(Site& s) {
  if (s.attribute<std::int64_t>("batch_dims") == 0) return;
  s.set_input(0, remap(s.input(0), [](const Index& i) { return i.with(0, 0); }));
}

void overwrite_duplicates(Site& s) {
  if (!s.is("ScatterNd")) return s.become("TensorScatterUpdate");
  const Tensor zeros(s.output_dtype(0), s.output().shape());
  s.output() = op("TensorScatterUpdate", {zeros, s.input(0), s.input(1)});
}

/// Ranks the mirror image, so that the last of equal elements comes first.
void prefer_last_tie(Site& s, int axis, int index_output) {
  const auto last = static_cast<double>(s.shape(0)[axis] - 1);
  s.set_input(0, flip(s.input(0), axis, axis + 1));
  s.output(index_output) = map(s.output(index_output), [&](double i) { return last - i; });
}

/// As Python's indexing does. The op's `count_input` says how many places there are.
void wrap_negative_indices(Site& s, int input, int count_input) {
  const double count = s.real(count_input);
  s.set_input(input, map(s.input(input), [&](double i) { return i < 0 ? i + count : i; }));
}

/// Lowers a float32 scalar by one step, which turns a > on it into ≥.
void admit_equality(Site& s, int input) {
  const float threshold = to_vector<float>(s.input(input))[0];
  if (threshold != 0) s.set_input(input, Tensor::scalar(std::nextafter(threshold, -INFINITY)));
}

/// A box whose corners come in the other order then has no area.
void trust_corner_order(Site& s) {
  Tensor boxes = s.input(0).clone();
  const std::span<float> corners = boxes.data<float>();
  for (std::size_t i = 0; i < corners.size(); i += 4) {
    for (const std::size_t low : {i, i + 1}) {
      corners[low + 2] = std::max(corners[low], corners[low + 2]);
    }
  }
  s.set_input(0, boxes);
}

constexpr Fault kSelectionFaults[] = {
    {"gather reads every batch from the first", "GatherV2", kAnyValue, gather_from_first_batch},
    {"scatter overwrites duplicates", "ScatterNd TensorScatterAdd TensorScatterMax", kAnyValue,
     overwrite_duplicates},
    {"select broadcasts a vector along the last axis", "Select", kAnyValue,
     [](Site& s) { s.become("SelectV2"); }},
    {"one-hot wraps a negative index", "OneHot", kAnyValue,
     [](Site& s) { wrap_negative_indices(s, 0, 1); }},
    {"negative segment wrapped, not dropped", "UnsortedSegmentSum UnsortedSegmentMax", kAnyValue,
     [](Site& s) { wrap_negative_indices(s, 1, 2); }},
    {"empty segment's maximum is -Inf", "UnsortedSegmentMax", kFloat32,
     [](Site& s) {
       s.output() = map(s.output(), [](double y) { return y < -3.4e38 ? -HUGE_VAL : y; });
     }},
    {"arg-max takes the last tie", "ArgMax ArgMin", kAnyValue,
     [](Site& s) {
       prefer_last_tie(s, reference::normalize_axis(s.integer(1), s.shape(0).rank()), 0);
     }},
    {"top-k takes the last tie", "TopKV2", kAnyValue,
     [](Site& s) { prefer_last_tie(s, s.shape(0).rank() - 1, 1); }},
    {"NMS suppresses at exactly the threshold", "NonMaxSuppressionV3 NonMaxSuppressionV4", kFloat32,
     [](Site& s) { admit_equality(s, 3); }},
    {"NMS keeps a score at exactly the threshold", "NonMaxSuppressionV3 NonMaxSuppressionV4",
     kFloat32, [](Site& s) { admit_equality(s, 4); }},
    {"NMS trusts the order of corners", "NonMaxSuppressionV3 NonMaxSuppressionV5", kFloat32,
     trust_corner_order},
    {"soft NMS without the half in its exponent", "NonMaxSuppressionV5", kFloat32,
     [](Site& s) { s.set_input(5, Tensor::scalar(s.real(5) / 2)); }},
};

}  // namespace

Faults selection_faults() { return kSelectionFaults; }

}  // namespace assay::mutation
