#pragma once

#include <functional>
#include <optional>

#include "harness/verdict/layer_map.h"
#include "harness/verdict/piece_rule.h"

namespace assay::harness {

/// Runs another job on the backend that is being judged.
using JobRunner = std::function<backends::Outcome(const backends::Job&)>;

/// A backend that has run a case.
struct Contender {
  /// They have the right dtypes.
  std::span<const Tensor> outputs;
  reference::Freedom freedom;
  JobRunner run_job;
};

struct LayerFindings {
  reports::Status status = reports::Status::kPass;
  /// It is inconclusive only since fused floats round differently, and those pieces are right too.
  bool only_floats_fuse = false;
  /// Why it is not a pass.
  std::string message;
  std::vector<reports::LayerResult> layers;
  /// The position of the first layer that is wrong, or that the doubt begins at.
  std::optional<std::size_t> suspect;
  std::optional<reports::OutputResult> wrong_output;
  /// What the backend gave, in the run that shows the suspect.
  TensorValues tensors;
  /// The case's outputs in each run whose layers all pass.
  std::vector<std::vector<Tensor>> right_outputs;
  /// Describes the first layer whose pass means little, if there is one.
  std::string vague_layer;
};

/// The largest share of its allowance that any of the layers used.
double largest_share(std::span<const reports::LayerResult> layers);

/// Between two finite elements. It is 0 for tensors of unlike types.
double largest_distance(const Tensor& a, const Tensor& b);

/// Judges each layer of a case on the inputs that a backend itself gave it.
class LayerJudge {
 public:
  /// The references must outlive it.
  LayerJudge(const Case& test, const reference::Interpreter& interpreter, JudgeOptions options);

  const LayerMap& map() const { return map_; }
  bool fetches_show_all() const { return map_.fetches_show_all(); }

  /// If the outputs change when the layers are shown, it searches for wrong fused layers, unless
  /// `is_explained_by` holds for the changed outputs.
  using OutputTest = std::function<bool(std::span<const Tensor>)>;
  LayerFindings judge(const Contender& backend, const OutputTest& is_explained_by = {});

  /// Only if the fetches show all layers. It never asks for exact bits.
  LayerFindings judge_by_bands(std::span<const Tensor> outputs) const;

 private:
  using Layers = std::vector<const LayerMap::Layer*>;

  /// The layers for whose position `is_wanted` holds, and those that make the case's outputs.
  Layers select(const std::function<bool(std::size_t)>& is_wanted) const;
  Layers all_layers() const {
    return select([](std::size_t) { return true; });
  }
  std::size_t position_of(const LayerMap::Layer* layer) const {
    return layer - map_.layers().data();
  }
  TensorValues values_of(std::span<const TensorName> names, std::span<const Tensor> outputs) const;
  /// Runs the job that shows `shown`. If that gives no outputs, it says why in `findings`.
  std::optional<TensorValues> expose(const Layers& shown, const JobRunner& run_job,
                                     LayerFindings& findings) const;
  std::vector<Tensor> outputs_in(const TensorValues& values) const;
  /// A backend that shows a float tensor may yet compute it again, inside a fused layer that reads
  /// it. So a layer that is wrong by itself is right if it is together with a few before it.
  PieceVerdict retry_as_fused(const LayerMap::Layer& layer, const TensorValues& values,
                              const reference::Freedom& freedom, PieceVerdict alone) const;
  LayerFindings judge_layers(const Layers& shown, TensorValues values, const JudgeOptions& options,
                             const reference::Freedom& freedom) const;

  // A backend fuses no layers while it shows them all, so its outputs may change. These judge
  // runs in which it can.

  /// Those before are known to be right.
  static Layers from_first_change(const Layers& shown, const TensorValues& values,
                                  const TensorValues& unfused);
  void search_fused_groups(const Contender& backend, LayerFindings& findings) const;

  void measure_drift(LayerFindings& findings);

  const Case& case_;
  JudgeOptions options_;
  LayerMap map_;
  bool is_quantized_;
  /// Each layer's outputs in the reference's own run, once they are needed.
  std::optional<TensorValues> reference_values_;
};

}  // namespace assay::harness
