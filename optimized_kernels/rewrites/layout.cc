// Rewrites of the order of axes.

#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/table.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

/// Runs an NCHW op as NHWC, between two transposes.
std::optional<Patch> channels_last(const Step& step, const Target&) {
  const OperatorDef* row = find_operator(step);
  if (row == nullptr || !row->needs_channels_last ||
      step.attribute<std::string>("data_format") != "NCHW") {
    return std::nullopt;
  }
  Attributes attributes = step.attributes;
  attributes.set("data_format", std::string("NHWC"));
  for (const std::string_view key : {"strides", "dilations", "ksize", "explicit_paddings"}) {
    if (attributes.find(key) == nullptr) continue;
    auto list = attributes.get<std::vector<std::int64_t>>(key);
    const std::int64_t per_axis = std::ssize(list) / 4;
    std::rotate(list.begin() + per_axis, list.begin() + 2 * per_axis, list.end());
    attributes.set(key, std::move(list));
  }
  Patch patch(step);
  std::vector<EdgePtr> inputs = step.inputs;
  inputs[0] = patch.transpose(inputs[0], {0, 2, 3, 1});
  const EdgePtr result = patch.add(step.op, std::move(inputs), std::move(attributes));
  return patch.returning({patch.transpose(result, {0, 3, 1, 2})});
}

/// Two transposes in a row are one, or none.
std::optional<Patch> merge_transposes(const Step& step, const Target&) {
  const Step* first = step.op == "Transpose" ? step.input(0).producer : nullptr;
  if (first == nullptr || first->op != "Transpose") return std::nullopt;
  const Shape first_order = constant_integers(*first, 1);
  Shape order = constant_integers(step, 1);
  const int rank = order.rank();
  for (std::int64_t& axis : order) axis = wrap_axis(first_order[wrap_axis(axis, rank)], rank);
  Patch patch(step);
  if (std::is_sorted(order.begin(), order.end())) return patch.returning({first->inputs[0]});
  return patch.returning({patch.transpose(first->inputs[0], order)});
}

constexpr Rewrite kLayoutRewrites[] = {
    {"channels_last", Stage::kExpand, channels_last},
    {"merge_transposes", Stage::kExpand, merge_transposes},
};

}  // namespace

std::span<const Rewrite> layout_rewrites() { return kLayoutRewrites; }

}  // namespace assay::optimized
