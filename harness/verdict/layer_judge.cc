#include "harness/verdict/layer_judge.h"

#include <algorithm>
#include <cmath>

#include "harness/verdict/grid.h"
#include "reference_kernels/quantized/builtin_calls.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::harness {
namespace {

using backends::Outcome;
using reports::Status;

/// Each run of a search for fused layers shows one layer in this many.
constexpr std::size_t kLongestFusedGroup = 4;

reports::LayerResult summarize_layer(const Node& node, const PieceVerdict& verdict) {
  reports::LayerResult layer{.name = node.name, .op = node.op, .status = verdict.status};
  for (const auto& [status, output] : verdict.outputs) {
    layer.allowance_used = std::max(layer.allowance_used, output.allowance_used);
    layer.error = std::max(layer.error, output.steps ? output.steps->largest : output.max_abs);
    layer.in_steps |= output.steps.has_value();
  }
  return layer;
}

/// The longer piece may have a far wider allowance. But computing its inputs a second time moves a
/// layer's floats only about as far as the rounding of the first time did.
bool is_recomputed(const PieceVerdict& alone, const PieceVerdict& fused) {
  for (std::size_t i = 0; i < alone.outputs.size(); ++i) {
    const Tensor& center = alone.centers[i];
    if (!kInexact.has(center.dtype()) || center.size() == 0) continue;
    const double size = largest_distance(center, Tensor(center.dtype(), center.shape()));
    const double allowed = 8 * largest_distance(center, fused.centers[i]) +
                           16 * float_format(center.dtype()).epsilon * size;
    if (fused.is_vague || alone.outputs[i].output.max_abs > allowed) return false;
  }
  return true;
}

std::vector<TensorName> outputs_of(std::span<const LayerMap::Layer* const> layers) {
  std::vector<TensorName> names;
  for (const LayerMap::Layer* layer : layers) {
    names.insert(names.end(), layer->outputs.begin(), layer->outputs.end());
  }
  return names;
}

}  // namespace

double largest_share(std::span<const reports::LayerResult> layers) {
  double share = 0;
  for (const reports::LayerResult& layer : layers) share = std::max(share, layer.allowance_used);
  return share;
}

double largest_distance(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape() || !kNumbers.has(a.dtype())) return 0;
  const Parts x(a), y(b);
  double largest = 0;
  for (std::int64_t i = 0; i < x.size(); ++i) {
    if (std::isfinite(x[i] - y[i])) largest = std::max(largest, std::abs(x[i] - y[i]));
  }
  return largest;
}

LayerJudge::LayerJudge(const Case& test, const reference::Interpreter& interpreter,
                       JudgeOptions options)
    : case_(test),
      options_(options),
      map_(test, interpreter.graph()),
      is_quantized_(reference::is_quantized(interpreter.graph())) {}

LayerJudge::Layers LayerJudge::select(const std::function<bool(std::size_t)>& is_wanted) const {
  const std::vector<TensorName>& fetches = case_.job.fetches;
  Layers selected;
  for (std::size_t i = 0; i < map_.layers().size(); ++i) {
    const std::vector<TensorName>& outputs = map_.layers()[i].outputs;
    if (is_wanted(i) || std::find_first_of(outputs.begin(), outputs.end(), fetches.begin(),
                                           fetches.end()) != outputs.end()) {
      selected.push_back(&map_.layers()[i]);
    }
  }
  return selected;
}

TensorValues LayerJudge::values_of(std::span<const TensorName> names,
                                   std::span<const Tensor> outputs) const {
  TensorValues values;
  for (std::size_t i = 0; i < case_.job.feeds.size(); ++i)
    values[case_.job.feeds[i]] = case_.job.inputs[i];
  for (std::size_t i = 0; i < names.size(); ++i) values.emplace(names[i], outputs[i]);
  return values;
}

std::optional<TensorValues> LayerJudge::expose(const Layers& shown, const JobRunner& run_job,
                                               LayerFindings& findings) const {
  const backends::Job job = map_.expose(outputs_of(shown));
  Outcome outcome = run_job ? run_job(job) : Outcome{.kind = Outcome::Kind::kUnsupported};
  if (outcome.kind == Outcome::Kind::kRan) {
    if (outcome.outputs.size() == job.fetches.size())
      return values_of(job.fetches, outcome.outputs);
    outcome.message =
        fmt::format("it gave {} outputs, not {}", outcome.outputs.size(), job.fetches.size());
  }
  findings.status =
      outcome.kind == Outcome::Kind::kCrashed ? Status::kCrash : Status::kInconclusive;
  findings.message =
      fmt::format("the backend does not run the model with its inner tensors as outputs{}{}",
                  outcome.message.empty() ? "" : ": ", outcome.message);
  return std::nullopt;
}

std::vector<Tensor> LayerJudge::outputs_in(const TensorValues& values) const {
  std::vector<Tensor> outputs;
  for (const TensorName& name : case_.job.fetches) outputs.push_back(values.at(name));
  return outputs;
}

PieceVerdict LayerJudge::retry_as_fused(const LayerMap::Layer& layer, const TensorValues& values,
                                        const reference::Freedom& freedom,
                                        PieceVerdict alone) const {
  if (is_quantized_ || alone.outputs.empty()) return alone;
  const TensorValues earlier = map_.hide_before(layer, values, kLongestFusedGroup);
  if (earlier.size() == values.size()) return alone;
  PieceVerdict fused = judge_piece(map_.cut(layer, earlier), options_, freedom);
  if (fused.status == Status::kPass && is_recomputed(alone, fused)) return fused;
  return alone;
}

LayerFindings LayerJudge::judge_layers(const Layers& shown, TensorValues values,
                                       const JudgeOptions& options,
                                       const reference::Freedom& freedom) const {
  LayerFindings findings;
  const bool hides_layers = shown.size() < map_.layers().size();
  for (const LayerMap::Layer* layer : shown) {
    PieceVerdict verdict = judge_piece(map_.cut(*layer, values), options, freedom);
    if (verdict.status == Status::kFail && findings.status != Status::kFail) {
      verdict = retry_as_fused(*layer, values, freedom, std::move(verdict));
    }
    if (verdict.may_be_a_tie && hides_layers) {
      verdict = {.status = Status::kInconclusive, .reason = "its inputs nearly tie"};
    }
    findings.layers.push_back(summarize_layer(*layer->node, verdict));
    findings.layers.back().operator_index = layer->operator_index;
    if (verdict.is_vague && findings.vague_layer.empty())
      findings.vague_layer = describe(*layer->node);
    if (verdict.status <= findings.status) continue;
    findings.status = verdict.status;
    findings.suspect = position_of(layer);
    findings.message = fmt::format(
        "{} is {}: {}",
        verdict.status == Status::kFail ? "the first wrong layer" : "the first layer in doubt",
        describe(*layer->node), verdict.reason);
    for (Comparison& comparison : verdict.outputs) {
      if (comparison.status == Status::kFail && !findings.wrong_output) {
        findings.wrong_output = std::move(comparison.output);
      }
    }
  }
  if (findings.status == Status::kPass) findings.right_outputs.push_back(outputs_in(values));
  findings.tensors = std::move(values);
  return findings;
}

LayerFindings LayerJudge::judge_by_bands(std::span<const Tensor> outputs) const {
  JudgeOptions by_bands = options_;
  by_bands.exact.reset();
  return judge_layers(all_layers(), values_of(case_.job.fetches, outputs), by_bands, {});
}

LayerFindings LayerJudge::judge(const Contender& backend, const OutputTest& is_explained_by) {
  LayerFindings findings;
  std::optional<TensorValues> values = fetches_show_all()
                                           ? values_of(case_.job.fetches, backend.outputs)
                                           : expose(all_layers(), backend.run_job, findings);
  if (!values) return findings;
  findings = judge_layers(all_layers(), std::move(*values), options_, backend.freedom);
  const std::vector<Tensor> shown = outputs_in(findings.tensors);
  if (findings.status != Status::kFail && !std::ranges::equal(shown, backend.outputs) &&
      !(is_explained_by && is_explained_by(shown))) {
    search_fused_groups(backend, findings);
  }
  const bool is_reported = findings.status != Status::kPass && !findings.only_floats_fuse;
  if (is_reported || options_.all_layers) measure_drift(findings);
  return findings;
}

LayerJudge::Layers LayerJudge::from_first_change(const Layers& shown, const TensorValues& values,
                                                 const TensorValues& unfused) {
  const auto changes = [&](const LayerMap::Layer* layer) {
    return std::any_of(layer->outputs.begin(), layer->outputs.end(),
                       [&](const TensorName& name) { return values.at(name) != unfused.at(name); });
  };
  return {std::find_if(shown.begin(), shown.end(), changes), shown.end()};
}

void LayerJudge::search_fused_groups(const Contender& backend, LayerFindings& findings) const {
  const std::size_t none = map_.layers().size();
  std::size_t first_changed = none;
  LayerFindings first_wrong{.suspect = none};
  // An index is always shown, so that what it picks is judged on the backend's own choice.
  const auto gives_indices = [&](std::size_t i) {
    return !is_quantized_ && std::ranges::any_of(map_.layers()[i].outputs, [&](const auto& name) {
      return kIntegers.has(findings.tensors.at(name).dtype());
    });
  };
  for (std::size_t phase = 0; phase < kLongestFusedGroup; ++phase) {
    const Layers shown =
        select([&](std::size_t i) { return i % kLongestFusedGroup == phase || gives_indices(i); });
    LayerFindings unused;
    const std::optional<TensorValues> values = expose(shown, backend.run_job, unused);
    const Layers changed = values ? from_first_change(shown, *values, findings.tensors) : Layers();
    if (changed.empty()) continue;
    first_changed = std::min(first_changed, position_of(changed[0]));
    LayerFindings fused = judge_layers(changed, *values, options_, backend.freedom);
    if (fused.status == Status::kPass && fused.vague_layer.empty() &&
        !findings.right_outputs.empty()) {
      findings.right_outputs.push_back(outputs_in(fused.tensors));
    }
    if (fused.status == Status::kFail && fused.suspect < first_wrong.suspect)
      first_wrong = std::move(fused);
  }

  if (first_wrong.status == Status::kFail) {
    first_wrong.layers = std::move(findings.layers);
    first_wrong.layers[*first_wrong.suspect].status = Status::kFail;
    first_wrong.message +=
        ". It is right by itself, and wrong when the layers before it are hidden";
    findings = std::move(first_wrong);
    return;
  }
  const auto gives_floats = [&](const LayerMap::Layer& layer) {
    // What DEQUANTIZE gives changes only if integers have.
    return kInexact.has(findings.tensors.at(layer.outputs[0]).dtype()) &&
           layer.node->op != "DEQUANTIZE";
  };
  findings.only_floats_fuse =
      findings.status == Status::kPass &&
      (first_changed == none ? std::ranges::any_of(map_.layers(), gives_floats)
                             : gives_floats(map_.layers()[first_changed]));
  findings.status = Status::kInconclusive;
  if (findings.only_floats_fuse) return;
  findings.message =
      "each layer is right by itself, but the outputs change when they are all shown";
  if (first_changed == none) return;
  findings.suspect = first_changed;
  findings.layers[first_changed].status = Status::kInconclusive;
  findings.message += ", first at " + describe(*map_.layers()[first_changed].node);
}

void LayerJudge::measure_drift(LayerFindings& findings) {
  if (!reference_values_) {
    const std::vector<TensorName> names = outputs_of(all_layers());
    const reference::Interpreter all(
        case_.graph, reference::make_feeds(case_.job.feeds, case_.job.inputs), names);
    reference_values_ =
        values_of(names, all.run(case_.job.inputs, {.most_work = reference::kWorkOfALongRun,
                                                    .call_builtin = reference::call_within_band}));
  }
  for (std::size_t i = 0; i < findings.layers.size(); ++i) {
    for (const TensorName& name : map_.layers()[i].outputs) {
      const auto actual = findings.tensors.find(name);
      if (actual == findings.tensors.end()) continue;
      const double step = findings.layers[i].in_steps ? grid_of(case_.graph, name).step : 0;
      const double distance = largest_distance(actual->second, reference_values_->at(name));
      findings.layers[i].drift =
          std::max(findings.layers[i].drift, step > 0 ? std::round(distance / step) : distance);
    }
  }
}

}  // namespace assay::harness
