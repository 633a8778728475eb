// TensorFlow Lite's converter keeps a list in one tensor, and sets a row by joining it to slices of
// the rows before and after. A loop that fills the list so copies all of it at each step.

#include <algorithm>

#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

struct RowRange {
  EdgePtr edge;
  std::int64_t begin;
  std::int64_t end;
};

bool joins_rows(const Step* step) {
  if (step == nullptr || step->op != "ConcatV2" || step->output().size() == 0) return false;
  const Shape& shape = step->output().shape;
  const int parts = static_cast<int>(step->inputs.size()) - 1;
  return shape.rank() > 0 && wrap_axis(constant_integers(*step, parts)[0], shape.rank()) == 0 &&
         std::all_of(step->inputs.begin(), step->inputs.end() - 1,
                     [&](const EdgePtr& part) { return part->shape.rank() == shape.rank(); });
}

/// Whether the step takes whole rows of a tensor that is joined from rows.
bool slices_joined_rows(const Step* step) {
  return step != nullptr && step->op == "Slice" && step->input(1).constant &&
         joins_rows(step->input(0).producer) &&
         step->output().shape.from(1) == step->input(0).shape.from(1);
}

/// Where the rows of `join` first come from, in their order. Nothing once `visits_left` is spent.
std::vector<RowRange> trace_rows(const Step& join, std::int64_t& visits_left) {
  std::vector<RowRange> sources;
  std::vector<RowRange> pending;
  const auto push_parts = [&](const Step& concat, std::int64_t begin, std::int64_t end) {
    std::int64_t start = concat.output().shape[0];
    for (auto part = concat.inputs.rbegin() + 1; part != concat.inputs.rend(); ++part) {
      const std::int64_t rows = (*part)->shape[0];
      start -= rows;
      const RowRange range{*part, std::max(begin, start) - start, std::min(end - start, rows)};
      if (range.begin < range.end) pending.push_back(range);
    }
    visits_left -= std::ssize(concat.inputs);
  };
  for (push_parts(join, 0, join.output().shape[0]); !pending.empty();) {
    if (visits_left < 0) return {};
    const RowRange range = std::move(pending.back());
    pending.pop_back();
    if (const Step* slice = range.edge->producer; slices_joined_rows(slice)) {
      const std::int64_t first = constant_integers(*slice, 1)[0];
      push_parts(*slice->input(0).producer, first + range.begin, first + range.end);
    } else {
      sources.push_back(range);
    }
  }
  return sources;
}

EdgePtr take_rows(Patch& patch, const RowRange& range) {
  const Shape& shape = range.edge->shape;
  if (range.end - range.begin == shape[0]) return range.edge;
  return patch.slice(range.edge, Shape::filled(shape.rank(), 0).with(0, range.begin),
                     shape.with(0, range.end - range.begin));
}

/// It goes backwards, so the last update of a chain takes the place of all the others.
void join_updated_rows(Program& program) {
  std::int64_t visits_left = 16 * std::ssize(program.steps);
  for (auto step = program.steps.end(); step != program.steps.begin();) {
    --step;
    if (!joins_rows(&*step) || std::ranges::none_of(step->inputs, [](const EdgePtr& part) {
          return slices_joined_rows(part->producer);
        })) {
      continue;
    }
    const std::vector<RowRange> sources = trace_rows(*step, visits_left);
    const auto is_constant = [](const RowRange& range) { return range.edge->constant.has_value(); };
    if (sources.size() < 2 || std::ranges::all_of(sources, is_constant)) continue;
    Patch patch(*step);
    std::vector<EdgePtr> parts;
    for (const RowRange& range : sources) parts.push_back(take_rows(patch, range));
    parts.push_back(step->inputs.back());
    patch.add("ConcatV2", std::move(parts));
    replace_steps(program, {&step, 1}, std::move(patch));
  }
  sweep(program);
}

constexpr Rewrite kRowUpdateRewrites[] = {
    {.name = "join_updated_rows", .stage = Stage::kExpand, .edit = join_updated_rows},
};

}  // namespace

std::span<const Rewrite> row_update_rewrites() { return kRowUpdateRewrites; }

}  // namespace assay::optimized
