// Sums, products and extremes over axes, and their running forms.

#include <algorithm>
#include <cmath>
#include <functional>

#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/ops/axes.h"
#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/families.h"

namespace assay::reference {
namespace {

Shapes infer_reduction(const Operands& in) { return {resolve_reduction(in).output}; }

Tensor reduced_sums(Call& call, const Reduction& reduction, bool is_scaled = false) {
  Sums sums(call, reduction.output);
  if (is_scaled) sums.allow_scaling();
  const Sums::Operand x = sums.operand(call.input(0));
  reduction.for_each_run([&](Stripe totals, std::int64_t first, std::int64_t count) {
    sums.add(totals, x.at(first), count);
  });
  return sums.finish();
}

void eval_sum(Call& call) { call.set_output(0, reduced_sums(call, resolve_reduction(call))); }

void eval_mean(Call& call) {
  const Reduction reduction = resolve_reduction(call);
  const DType dtype = call.dtype(0);
  // The mean of nothing is NaN for floats, and zero for the rest.
  if (reduction.terms == 0 && !kFloats.has(dtype)) return;
  const Tensor sums = reduced_sums(call, reduction, /*is_scaled=*/true);
  // Integers are divided before they are narrowed, so their sum does not wrap.
  const Term total(call, sums, kIntegers.has(dtype) ? sums.dtype() : dtype);
  call.set_output(0, (total / static_cast<double>(reduction.terms)).tensor());
}

/// Each result starts as `identity` and takes in its elements through `combine`.
template <class T, class Combine>
Tensor fold_axes(const Call& call, T identity, const Combine& combine) {
  const Reduction reduction = resolve_reduction(call);
  const Tensor input = convert(call.input(0), kDTypeOf<T>);
  Tensor output(kDTypeOf<T>, reduction.output);
  const std::span<const T> x = input.data<T>();
  const std::span<T> y = output.data<T>();
  std::fill(y.begin(), y.end(), identity);
  reduction.for_each_run([&](Stripe results, std::int64_t first, std::int64_t count) {
    call.run().count_work(count);
    for (std::int64_t j = 0; j < count; ++j) {
      T& result = y[results.offset + j * results.stride];
      result = combine(result, x[first + j]);
    }
  });
  return output;
}

/// In epsilons. If a product is short enough for its dtype, so is that of any of its factors.
double product_error(const Call& call, double factors, double size) {
  const bool is_narrow = (kFloats - DType::kFloat64).has(call.dtype(0));
  return is_narrow && is_short(size, float_format(call.dtype(0))) ? 0 : factors * size;
}

void eval_prod(Call& call) {
  Tensor products;
  with_wide_type<kNumbers>(
      call.dtype(0), [&]<class T>(T) { products = fold_axes(call, T{1}, std::multiplies<T>()); });
  const auto factors = static_cast<double>(resolve_reduction(call).terms);
  call.move(products, [&](std::int64_t, double y) { return product_error(call, factors, y); });
  call.set_output(0, products);
}

/// An infinity as `dtype` would hold it, which for an integer is its lowest or highest value.
template <class T>
T saturated(double infinity, DType dtype) {
  return to_vector<T>(convert(Tensor::scalar(infinity), dtype))[0];
}

void eval_max(Call& call) {
  with_wide_type<kReals>(call.dtype(0), [&]<class T>(T) {
    call.set_output(0, fold_axes(call, saturated<T>(-HUGE_VAL, call.dtype(0)), kMaximum));
  });
}

void eval_min(Call& call) {
  with_wide_type<kReals>(call.dtype(0), [&]<class T>(T) {
    call.set_output(0, fold_axes(call, saturated<T>(HUGE_VAL, call.dtype(0)), kMinimum));
  });
}

void eval_all(Call& call) { call.set_output(0, fold_axes(call, true, std::logical_and())); }
void eval_any(Call& call) { call.set_output(0, fold_axes(call, false, std::logical_or())); }

Shapes infer_arg_extreme(const Operands& in) {
  const Lanes lanes = resolve_lanes(in);
  require(lanes.length > 0, "axis {} of shape {} is empty", lanes.axis, in.shape(0));
  return {in.shape(0).without(lanes.axis)};
}

/// The first position of the element that `Beats` all others. NaN loses to any number.
template <class Beats>
void eval_arg_extreme(Call& call) {
  const Lanes lanes = resolve_lanes(call);
  const NanOrder order = call.arithmetic().nan_order(NanOrder::kNanLoses);
  std::vector<std::int64_t> positions;
  with_wide_type<kReals | DType::kBool>(call.dtype(0), [&]<class T>(T) {
    const Tensor input = convert(call.input(0), kDTypeOf<T>);
    const std::span<const T> x = input.data<T>();
    lanes.for_each([&](std::int64_t first) {
      std::int64_t best = 0;
      for (std::int64_t i = 1; i < lanes.length; ++i) {
        const T candidate = x[first + i * lanes.inner];
        const T leader = x[first + best * lanes.inner];
        if (takes_lead<Beats>(candidate, leader, order)) best = i;
      }
      positions.push_back(best);
    });
  });
  call.set_output(0, Tensor::of<std::int64_t>(call.output_shape(0), positions));
}

Shapes infer_scan(const Operands& in) {
  in.shape_of_rank(1, 0);
  return {in.shape(0)};
}

/// Calls `step(to, previous, term)` for each result that has terms, in an order such that
/// result[to] = result[previous] ∘ input[term]. At the start of a lane, `previous` is `to`.
void for_each_scan_step(const Call& call,
                        const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& step) {
  const Lanes lanes = resolve_lanes(call);
  const bool reverse = call.attribute<bool>("reverse");
  const std::int64_t lag = call.attribute<bool>("exclusive") ? 1 : 0;
  lanes.for_each([&](std::int64_t first) {
    const auto at = [&](std::int64_t i) {
      return first + (reverse ? lanes.length - 1 - i : i) * lanes.inner;
    };
    for (std::int64_t i = lag; i < lanes.length; ++i) {
      step(at(i), at(std::max<std::int64_t>(i - 1, 0)), at(i - lag));
    }
  });
}

void eval_cumsum(Call& call) {
  Sums sums(call, call.shape(0));
  const Sums::Operand x = sums.operand(call.input(0));
  for_each_scan_step(call, [&](std::int64_t to, std::int64_t previous, std::int64_t term) {
    if (previous != to) sums.carry(to, previous);
    sums.add({to}, x.at(term));
  });
  call.set_output(0, sums.finish());
}

void eval_cumprod(Call& call) {
  with_wide_type<kNumbers>(call.dtype(0), [&]<class T>(T) {
    const std::vector<T> x = to_vector<T>(call.input(0));
    std::vector<T> y(x.size(), T{1});
    std::vector<double> factors(x.size());
    for_each_scan_step(call, [&](std::int64_t to, std::int64_t previous, std::int64_t term) {
      y[to] = y[previous] * x[term];
      factors[to] = factors[previous] + 1;
    });
    Tensor products = Tensor::of<T>(call.shape(0), y);
    call.move(products,
              [&](std::int64_t i, double size) { return product_error(call, factors[i], size); });
    call.set_output(0, products);
  });
}

Shapes infer_add_n(const Operands& in) {
  require(in.input_count() > 0, "it needs at least one input");
  for (int i = 1; i < in.input_count(); ++i) {
    require(in.shape(i) == in.shape(0), "input {} has shape {}, but input 0 has {}", i, in.shape(i),
            in.shape(0));
  }
  return {in.shape(0)};
}

void eval_add_n(Call& call) {
  Sums sums(call, call.shape(0));
  for (int i = 0; i < call.input_count(); ++i) {
    sums.add({}, sums.operand(call.input(i)).at(0), call.input(i).size());
  }
  call.set_output(0, sums.finish());
}

void eval_l2_loss(Call& call) {
  Sums squares(call, {});
  const Sums::Operand x = squares.operand(call.input(0));
  squares.add_products({.stride = 0}, x.at(0), x.at(0), call.input(0).size());
  call.set_output(0, (Term(call, squares.finish(), call.dtype(0)) * 0.5).tensor());
}

constexpr OpDef reduction_row(
    std::string_view name, DTypeSet types, Rounding rounding, void (*eval)(Call&),
    std::string_view signature = "input: T, reduction_indices: Tidx -> output: T") {
  return {.name = name,
          .signature = signature,
          .attributes = "keep_dims: bool = false; Tidx: index = int32",
          .types = types,
          .rounding = rounding,
          .infer = infer_reduction,
          .eval = eval};
}

constexpr OpDef arg_extreme_row(std::string_view name, std::string_view attributes,
                                void (*eval)(Call&)) {
  return {.name = name,
          .signature = "input: T, dimension: Tidx -> output: output_type",
          .attributes = attributes,
          .types = kReals | DType::kBool,
          .infer = infer_arg_extreme,
          .eval = eval};
}

constexpr OpDef scan_row(std::string_view name, void (*eval)(Call&)) {
  return {.name = name,
          .signature = "x: T, axis: Tidx -> out: T",
          .attributes = "exclusive: bool = false; reverse: bool = false; Tidx: index = int32",
          .types = kNumbers,
          .rounding = kComposed,
          .infer = infer_scan,
          .eval = eval};
}

}  // namespace

Family reduction_ops() {
  constexpr std::string_view kLogical = "input: bool, reduction_indices: Tidx -> output: bool";
  static constexpr OpDef kOps[] = {
      reduction_row("Sum", kNumbers, kComposed, eval_sum),
      reduction_row("Mean", kNumbers, kComposed, eval_mean),
      reduction_row("Prod", kNumbers, kComposed, eval_prod),
      reduction_row("Max", kReals, kExact, eval_max),
      reduction_row("Min", kReals, kExact, eval_min),
      reduction_row("All", {}, kExact, eval_all, kLogical),
      reduction_row("Any", {}, kExact, eval_any, kLogical),
      arg_extreme_row(
          "ArgMax",
          "Tidx: {int16|int32|int64} = int32; output_type: {int16|uint16|int32|int64} = int64",
          eval_arg_extreme<std::greater<>>),
      arg_extreme_row("ArgMin", "Tidx: index = int32; output_type: index = int64",
                      eval_arg_extreme<std::less<>>),
      scan_row("Cumsum", eval_cumsum),
      scan_row("Cumprod", eval_cumprod),
      {.name = "AddN",
       .signature = "inputs: N*T -> sum: T",
       .types = kNumbers,
       .rounding = kComposed,
       .infer = infer_add_n,
       .eval = eval_add_n},
      {.name = "L2Loss",
       .signature = "t: T -> output: T",
       .types = kFloats,
       .rounding = kComposed,
       .infer = [](const Operands&) -> Shapes { return {Shape()}; },
       .eval = eval_l2_loss},
  };
  return kOps;
}

}  // namespace assay::reference
