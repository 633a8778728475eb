#pragma once

#include <optional>
#include <string>

#include "harness/verdict/envelope.h"
#include "reports/results/results.h"

namespace assay::harness {

struct Comparison {
  /// Pass, fail or inconclusive.
  reports::Status status;
  reports::OutputResult output;
};

/// How far `actual` is from the stored output, whose dtype and shape it has.
reports::OutputResult measure(const Tensor& actual, const Tensor& stored);

/// Holds one output to its envelope, and measures it against the stored one, whose dtype and shape
/// it has. With a `doubt_floor`, an output inside its envelope is inconclusive if an element
/// that is unchecked or jumps, as an integer does, differs from the stored one, or any differs by
/// more than a tenth of the stored values' RMS plus that floor.
Comparison compare(const Tensor& actual, const Tensor& stored, const Envelope& envelope,
                   std::optional<double> doubt_floor);

/// Nothing unless there is a `step`, which is in the units of the elements.
std::optional<reports::StepErrors> measure_steps(const Tensor& actual, const Tensor& expected,
                                                 double step);

}  // namespace assay::harness
