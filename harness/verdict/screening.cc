#include "harness/verdict/screening.h"

#include <algorithm>

#include "harness/verdict/quantized_judge.h"

namespace assay::harness {

bool is_beyond_proof(const Case& test, const reference::BoundGraph& graph, Allowance& allowance,
                     const Contender& backend) {
  const LayerMap map(test, graph);
  if (map.fetches_show_all() || backend.outputs.size() != test.expected.size()) return false;
  std::vector<TensorName> inner;
  for (const LayerMap::Layer& layer : map.layers()) {
    inner.insert(inner.end(), layer.outputs.begin(), layer.outputs.end());
  }
  const backends::Job job = map.expose(inner);
  const std::vector<Tensor> shown = backend.run_job(job).outputs;
  if (shown.size() != job.fetches.size()) return false;
  if (std::equal(backend.outputs.begin(), backend.outputs.end(), shown.begin())) return false;
  // Floats may round differently when they are fused.
  if (std::ranges::any_of(shown, [](const Tensor& t) { return kInexact.has(t.dtype()); })) {
    return false;
  }

  // More runs only widen an envelope.
  for (int runs = 1; runs <= QuantizedJudge::kLeastRuns; ++runs) {
    const Allowance::Fit fit = allowance.fit_alone(test.expected, backend.freedom, runs);
    if (fit.runs > QuantizedJudge::kLeastRuns) break;
    if (is_too_wide(test, allowance, fit)) return true;
  }
  return false;
}

}  // namespace assay::harness
