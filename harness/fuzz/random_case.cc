#include "harness/fuzz/random_case.h"

#include <algorithm>

#include "base/fail.h"
#include "harness/fuzz/patterns.h"
#include "harness/fuzz/tflite_draft.h"

namespace assay::harness::fuzz {
namespace {

/// `drawn` if it is in scope, and else one of the `others` that is.
DType keep_to_scope(Random& random, const Scope& scope, DType drawn, DTypeSet others) {
  std::vector<DType> allowed = others.list();
  std::erase_if(allowed, [&](DType dtype) { return !scope.has_dtype(dtype); });
  return scope.has_dtype(drawn) || allowed.empty() ? drawn : random.pick(allowed);
}

/// Adds up to `count` layers after `x`, and fetches the last. `add_layer` throws if the one that it
/// drew does not fit, and what it added by then is fetched only by chance.
void add_layers(auto& draft, auto x, std::int64_t count, const Scope& scope, auto add_layer) {
  // Most draws miss a narrow scope, and its graphs are to be as deep as any.
  const int tries_per_layer = scope.is_limited() ? 20 : 1;
  for (std::int64_t tries = count * tries_per_layer; count > 0 && tries > 0; --tries) {
    try {
      const auto y = add_layer(x);
      --count;
      // A branch, so that x has two readers.
      if (draft.random.one_in(8)) {
        draft.fetch(y);
      } else {
        x = y;
      }
    } catch (const Error&) {
      continue;
    }
  }
  draft.fetch(x);
}

Case draw_case(Random& random, const Scope& scope) {
  constexpr DTypeSet kDTypes = kNumbers | DType::kBool;
  Draft draft(random, scope);
  const DType drawn = random.one_in(6) ? random.pick(kDTypes.list()) : DType::kFloat32;
  const DType dtype = keep_to_scope(random, scope, drawn, kDTypes);
  const Wire input =
      draft.input(dtype, draft.odd_shape(random.pick({0, 1, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5})));
  add_layers(draft, input, random.between(1, 4), scope, [&](const Wire& x) {
    const bool is_pattern = x.dtype() == DType::kFloat32 && !random.one_in(3);
    Wire y = is_pattern ? add_pattern(draft, x) : add_table_op(draft, x);
    require(y.rank() <= kMostAxes, "it has too many axes");
    return y;
  });
  if (random.one_in(5)) draft.fetch_any();
  return std::move(draft).finish();
}

Case draw_tflite_case(Random& random, const JudgeOptions& options, const Scope& scope) {
  using enum DType;
  const DType drawn = random.pick({kFloat32, kFloat32, kInt8, kInt8, kInt8, kInt8, kUInt8, kInt16});
  TfLiteDraft draft(random, keep_to_scope(random, scope, drawn, kFloat32 | kInt8 | kUInt8 | kInt16),
                    scope);
  const int input = draft.input(odd_shape(random, random.pick({1, 2, 3, 4, 4, 4, 4, 4})));
  add_layers(draft, input, random.between(1, 5), scope,
             [&](int x) { return add_tflite_layer(draft, x); });
  return std::move(draft).finish(options);
}

/// Throws the last draft's error.
Case draw_until_valid(Random random, int most_drafts, Format format, const JudgeOptions& options,
                      const Scope& scope) {
  for (int drafts = 1;; ++drafts) {
    try {
      Case test = format == Format::kTfLite ? draw_tflite_case(random, options, scope)
                                            : draw_case(random, scope);
      require(!scope.find_outside(test), "it is out of scope");
      return test;
    } catch (const Error&) {
      if (drafts == most_drafts) throw;
    }
  }
}

}  // namespace

Case random_case(std::uint64_t seed, std::int64_t index, Format format, const JudgeOptions& options,
                 const Scope& scope) {
  // Far more than can_draw() takes, so that a scope which passed that does not run out.
  constexpr int kMostDrafts = 10'000;
  return draw_until_valid(Random(seed, index), kMostDrafts, format, options, scope);
}

bool can_draw(Format format, const Scope& scope) {
  constexpr int kMostDrafts = 100;
  if (!scope.is_limited()) return true;
  if (!scope.has_op_of(format)) return false;
  try {
    draw_until_valid(Random(0, 0), kMostDrafts, format, {}, scope);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace assay::harness::fuzz
