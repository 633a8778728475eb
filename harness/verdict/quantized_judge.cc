#include "harness/verdict/quantized_judge.h"

#include <algorithm>
#include <cmath>

#include "formats/tflite/builtin_node.h"
#include "graph/convert.h"
#include "harness/verdict/grid.h"
#include "reference_kernels/quantized/builtin_calls.h"

namespace assay::harness {
namespace {

using reports::Result;
using reports::Status;

/// TensorFlow Lite's op tests allow a share of the stored value or, below that share, a distance.
reference::Band upstream_band(const Tensor& stored, bool is_fully_quantized) {
  const double share = is_fully_quantized ? 0.2 : 1e-2;
  const double near_zero = is_fully_quantized ? 0.1 : 1e-4;
  reference::Band band{stored.shape(), to_vector<double>(stored)};
  for (const double x : band.center) {
    const double allowed = std::abs(x) < share ? near_zero : share * std::abs(x);
    band.low.push_back(x - allowed);
    band.high.push_back(x + allowed);
  }
  return band;
}

}  // namespace

bool is_too_wide(const Case& test, const Allowance& allowance, const Allowance::Fit& fit) {
  for (std::size_t i = 0; i < fit.envelopes.size(); ++i) {
    const Tensor center = allowance.center(i);
    if (!kReals.has(center.dtype())) continue;
    const double zero = grid_of(test.graph, test.job.fetches[i]).zero;
    double largest = 0;
    for (const double x : to_vector<double>(center))
      largest = std::fmax(largest, std::abs(x - zero));
    if (fit.envelopes[i].widest_radius() > largest / 10) return true;
  }
  return false;
}

Tensor QuantizedJudge::expected(std::size_t output) const {
  return case_.stores_float_results ? allowance_.center(output) : case_.expected[output];
}

void QuantizedJudge::add_output(reports::OutputResult output, const Tensor& actual,
                                Result& result) const {
  const std::size_t i = result.outputs.size();
  output.name = case_.output_names[i];
  output.steps =
      measure_steps(actual, expected(i), grid_of(case_.graph, case_.job.fetches[i]).step);
  if (output.differing > 0) {
    result.add_sentence(fmt::format("output \"{}\": {} of {} elements differ", output.name,
                                    output.differing, actual.size()));
    result.worsen(Status::kFail);
  }
  result.outputs.push_back(std::move(output));
}

std::string QuantizedJudge::find_fault(std::span<const Tensor> outputs) {
  if (layers_.fetches_show_all()) {
    const LayerFindings findings = layers_.judge_by_bands(outputs);
    return findings.status == Status::kFail ? findings.message : "";
  }
  const Allowance::Fit fit = allowance_.fit_alone(outputs, {});
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (fit.envelopes[i].admits(Parts(outputs[i]))) continue;
    return fmt::format("output \"{}\" is outside its envelope", case_.output_names[i]);
  }
  return "";
}

bool QuantizedJudge::check_stored(std::span<const Tensor> outputs, Result& result) {
  if (!stored_fault_) stored_fault_ = case_.stores_float_results ? "" : find_fault(case_.expected);
  if (stored_fault_->empty()) return true;
  result.add_sentence("the reference rejects the stored outputs, where " + *stored_fault_);
  result.worsen(Status::kFail);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Envelope stored(Parts(case_.expected[i]), Tolerance{0, 0});
    add_output(compare(outputs[i], case_.expected[i], stored, std::nullopt).output, outputs[i],
               result);
  }
  return false;
}

void QuantizedJudge::hold_to_upstream(std::span<const Tensor> outputs, Result& result) const {
  const bool is_fully_quantized =
      std::any_of(case_.graph.nodes.begin(), case_.graph.nodes.end(),
                  [](const Node& node) { return node.op == "QUANTIZE"; });
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& stored = case_.expected[i];
    const Envelope envelope =
        kReals.has(stored.dtype())
            ? Envelope(upstream_band(stored, is_fully_quantized), stored.dtype())
            : Envelope(Parts(stored), Tolerance());
    add_output(compare(outputs[i], stored, envelope, std::nullopt).output, outputs[i], result);
  }
  result.rule = "fixed";
}

void QuantizedJudge::judge_reference(std::span<const Tensor> outputs, Result& result) {
  if (const std::string fault = find_fault(outputs); !fault.empty()) {
    result.add_sentence(fault);
    result.worsen(Status::kFail);
  }
  if (case_.stores_float_results) return hold_to_upstream(outputs, result);
  if (!check_stored(outputs, result)) return;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    add_output(measure(outputs[i], expected(i)), outputs[i], result);
  }
}

void QuantizedJudge::judge(const Contender& backend, const LayerFindings& layers, Result& result) {
  if (!check_stored(backend.outputs, result)) return;
  if (layers.status == Status::kInconclusive) {
    if (layers.only_floats_fuse) return hold_to_envelopes(backend, false, result);
    if (options_.exact && hold_to_bits(backend.outputs, result)) return;
    if (options_.exact) result.worsen(Status::kInconclusive);
    return hold_to_envelopes(backend, true, result);
  }
  result.worsen(layers.status);
  for (std::size_t i = 0; i < backend.outputs.size(); ++i) {
    add_output(measure(backend.outputs[i], expected(i)), backend.outputs[i], result);
    // An output is as right as the layers that led to it.
    result.outputs[i].allowance_used = largest_share(result.layers);
  }
}

bool QuantizedJudge::hold_to_bits(std::span<const Tensor> outputs, Result& result) const {
  bool is_exact = true;
  const auto watch = [&](const reference::BoundGraph::Statement& statement,
                         std::span<const reference::Value>) {
    // Floats that no recipe covers may differ in their last bits, and then so may all that follows.
    const std::vector<DType>& dtypes = statement.bound.output_dtypes;
    is_exact &=
        !tflite::is_builtin(statement.bound.node) || statement.bound.node.op == "DEQUANTIZE" ||
        std::none_of(dtypes.begin(), dtypes.end(), [](DType dtype) { return kInexact.has(dtype); });
  };
  const std::vector<Tensor> bits = interpreter_.run(
      case_.job.inputs, {.most_work = reference::kWorkOfALongRun,
                         .call_builtin = reference::call_exactly(*options_.exact, is_exact),
                         .watch = watch});
  for (std::size_t i = 0; is_exact && i < bits.size(); ++i) {
    const Envelope envelope(Parts(bits[i]), Tolerance{0, 1e-6});
    add_output(compare(outputs[i], bits[i], envelope, std::nullopt).output, outputs[i], result);
  }
  return is_exact;
}

void QuantizedJudge::hold_to_envelopes(const Contender& backend, bool must_be_narrow,
                                       Result& result) {
  // The width is what decides, so it must not depend on how soon the backend is admitted.
  const Allowance::Fit fit =
      allowance_.fit_alone(backend.outputs, backend.freedom, must_be_narrow ? kLeastRuns : 0);
  result.perturbed_runs = fit.runs;
  for (std::size_t i = 0; i < backend.outputs.size(); ++i) {
    const Tensor& actual = backend.outputs[i];
    add_output(compare(actual, expected(i), fit.envelopes[i], std::nullopt).output, actual, result);
  }
  if (result.status == Status::kFail || !must_be_narrow) return;
  const bool is_wide = is_too_wide(case_, allowance_, fit);
  if (is_wide) result.worsen(Status::kInconclusive);
  result.add_sentence(is_wide
                          ? "so the outputs have to decide, and their allowance is too wide to tell"
                          : "so only the outputs decide");
}

}  // namespace assay::harness
