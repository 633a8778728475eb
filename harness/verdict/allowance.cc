#include "harness/verdict/allowance.h"

#include "graph/convert.h"
#include "harness/verdict/grid.h"
#include "reference_kernels/quantized/builtin_calls.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::harness {
namespace {

using reference::Arithmetic;
using reference::Freedom;

constexpr std::int64_t kSpareWork = 1 << 22;

std::vector<Parts> parts_of_each(std::span<const Tensor> tensors) {
  std::vector<Parts> parts;
  for (const Tensor& tensor : tensors) parts.emplace_back(tensor);
  return parts;
}

bool admit_all(std::span<const Envelope> envelopes, const std::vector<Parts>& outputs) {
  return std::equal(
      envelopes.begin(), envelopes.end(), outputs.begin(),
      [](const Envelope& envelope, const Parts& output) { return envelope.admits(output); });
}

}  // namespace

Allowance::Allowance(const reference::Interpreter& interpreter, const Case& test)
    : interpreter_(interpreter),
      case_(test),
      free_order_(interpreter.graph()),
      is_quantized_(reference::is_quantized(interpreter.graph())),
      stored_(parts_of_each(in_order(test.expected))),
      float64_(run_reference({.arithmetic = Arithmetic::float64(&sum_bounds_),
                              .most_work = reference::kWorkOfALongRun,
                              .work_done = &float64_work_})) {}

Allowance::Fit Allowance::fit(std::span<const Tensor> actual, const Freedom& freedom) {
  const Outputs candidates[] = {stored_, parts_of_each(in_order(actual))};
  Fit fit;
  if (widen_until_admitted(fit, float64_, candidates, freedom) ||
      admit_all(fit.envelopes, stored_)) {
    return fit;
  }
  fit = {.rejects_stored = true};
  widen_until_admitted(fit, stored_, candidates, freedom);
  return fit;
}

Allowance::Fit Allowance::fit_alone(std::span<const Tensor> actual, const Freedom& freedom,
                                    int least_runs) {
  const Outputs candidates[] = {parts_of_each(in_order(actual))};
  Fit fit;
  widen_until_admitted(fit, float64_, candidates, freedom, least_runs);
  return fit;
}

std::int64_t Allowance::most_work_after(std::int64_t float64_work) {
  return 8 * float64_work + kSpareWork;
}

Tensor Allowance::center(std::size_t output) const {
  return convert(float64_[output].tensor(), case_.expected[output].dtype());
}

double Allowance::floor(std::size_t output, const Freedom& freedom) const {
  const DType dtype = case_.expected[output].dtype();
  if (!kInexact.has(dtype)) return 0;
  return 4 * reference::storage_format(dtype, freedom).smallest_normal + case_.uncertainty;
}

bool Allowance::widen_until_admitted(Fit& fit, const Outputs& centers,
                                     std::span<const Outputs> candidates, const Freedom& freedom,
                                     int least_runs) {
  for (std::size_t i = 0; i < centers.size(); ++i) {
    Envelope& envelope = fit.envelopes.emplace_back(centers[i], float64_[i], floor(i, freedom));
    // A hair more, since a step of a dequantized tensor is rounded too.
    if (is_quantized_) {
      envelope.pool_distances(grid_of(case_.graph, case_.job.fetches[i]).step * 1.01);
    } else {
      envelope.keep_jumps(case_.expected[i].dtype());
    }
  }
  while (fit.runs < least_runs ||
         !std::all_of(candidates.begin(), candidates.end(),
                      [&](const Outputs& outputs) { return admit_all(fit.envelopes, outputs); })) {
    if (fit.runs == kMostRuns) return false;
    if (const Outputs* run = perturbed_run(fit.runs++, freedom)) {
      for (std::size_t i = 0; i < run->size(); ++i) fit.envelopes[i].widen((*run)[i]);
    }
    if (fit.runs == kMostRuns) std::ranges::for_each(fit.envelopes, &Envelope::conclude);
  }
  return true;
}

const Allowance::Outputs* Allowance::perturbed_run(int run, const Freedom& freedom) {
  // Without a 3×3 convolution, a backend that declares winograd can share the others' runs.
  Freedom effective = freedom;
  effective.winograd &= std::any_of(sum_bounds_.begin(), sum_bounds_.end(),
                                    [](const auto& sums) { return !sums.second.winograd.empty(); });
  std::vector<std::optional<Outputs>>& runs = perturbed_[effective];
  if (run == std::ssize(runs)) {
    try {
      // Rounding may add iterations to a loop, or keep it from ever ending.
      runs.emplace_back(run_reference(
          {.arithmetic = Arithmetic::perturbed({run, effective, case_.uncertainty}, &sum_bounds_),
           .most_work = most_work_after(float64_work_)}));
    } catch (const Error&) {
      runs.emplace_back();
    }
  }
  return runs[run] ? &*runs[run] : nullptr;
}

Allowance::Outputs Allowance::run_reference(reference::RunOptions options) const {
  options.call_builtin = reference::call_within_band;
  const std::vector<Tensor> outputs = interpreter_.run(case_.job.inputs, options);
  const std::vector<DType> dtypes = interpreter_.output_dtypes();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& stored = case_.expected[i];
    require(dtypes[i] == stored.dtype() && outputs[i].shape() == stored.shape(),
            "it makes output \"{}\" {}", case_.output_names[i],
            describe_type(dtypes[i], outputs[i].shape()));
  }
  return parts_of_each(in_order(outputs));
}

}  // namespace assay::harness
