#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "harness/suites/case.h"
#include "harness/verdict/envelope.h"
#include "harness/verdict/free_order.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::harness {

/// Derives what one case's outputs may be from runs of the reference: one in float64, and up to 32
/// perturbed ones. Each is made when a backend first needs it, and is shared with the others.
/// None has a deadline, so that no verdict depends on the host's speed.
class Allowance {
 public:
  static constexpr int kMostRuns = reference::Perturbation::kRuns;

  struct Fit {
    /// One for each output.
    std::vector<Envelope> envelopes;
    int runs = 0;
    /// If so, the envelopes lie around the stored outputs, not around the reference's.
    bool rejects_stored = false;
  };

  /// Makes the float64 run. Throws if that fails, or is not shaped like the stored outputs. Both
  /// references must outlive this.
  Allowance(const reference::Interpreter& interpreter, const Case& test);

  /// The outputs as the envelopes take them, which is sorted where their order is free.
  std::vector<Tensor> in_order(std::span<const Tensor> outputs) const {
    return free_order_.sorted(outputs);
  }

  /// The envelopes of the shortest prefix of runs that admits both `actual` and the stored outputs,
  /// or of all runs. So a verdict never depends on which other backends ran.
  Fit fit(std::span<const Tensor> actual, const reference::Freedom& freedom);

  /// The same, but it need not admit the stored outputs, and takes at least `least_runs`.
  Fit fit_alone(std::span<const Tensor> actual, const reference::Freedom& freedom,
                int least_runs = 0);

  /// An output of the float64 run, in its own dtype.
  Tensor center(std::size_t output) const;

  /// The part of an output's allowance that no run accounts for.
  double floor(std::size_t output, const reference::Freedom& freedom) const;

  /// How much work a perturbed run may do, given that of the float64 run.
  static std::int64_t most_work_after(std::int64_t float64_work);

  using Outputs = std::vector<Parts>;

  /// Null if the run is left out, because it failed or changed a shape. Ask for them in order.
  const Outputs* perturbed_run(int run, const reference::Freedom& freedom);

 private:
  Outputs run_reference(reference::RunOptions options) const;
  /// Widens envelopes around `centers` until they admit each of `candidates`, if they ever do.
  bool widen_until_admitted(Fit& fit, const Outputs& centers, std::span<const Outputs> candidates,
                            const reference::Freedom& freedom, int least_runs = 0);

  const reference::Interpreter& interpreter_;
  const Case& case_;
  FreeOrder free_order_;
  bool is_quantized_;
  reference::SumBounds sum_bounds_;
  std::int64_t float64_work_ = 0;
  Outputs stored_;
  Outputs float64_;
  std::map<reference::Freedom, std::vector<std::optional<Outputs>>> perturbed_;
};

}  // namespace assay::harness
