#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "harness/suites/case.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::harness {

using TensorValues = std::map<TensorName, Tensor>;

/// The layers of a case's graph: the nodes whose outputs depend on the inputs, and that a backend
/// can be asked to show. What lies in or after a TensorFlow 1 loop or branch is one last layer.
class LayerMap {
 public:
  struct Layer {
    const Node* node;
    std::vector<TensorName> outputs;
    /// Its place among the operators of a .tflite, or else -1.
    int operator_index = -1;
  };

  /// Both references must outlive it.
  LayerMap(const Case& test, const reference::BoundGraph& graph);

  /// In the order in which they run.
  const std::vector<Layer>& layers() const { return layers_; }

  /// Whether the case's own fetches show every layer.
  bool fetches_show_all() const;

  /// Whether some layer is a whole function, loop or branch, whose own layers cannot be shown.
  bool has_blocks() const { return has_blocks_; }

  /// The case's job, with `tensors` fetched after its own outputs.
  backends::Job expose(std::span<const TensorName> tensors) const;

  /// The `known` tensors without those of the layers that lie up to `depth` before `layer`.
  TensorValues hide_before(const Layer& layer, TensorValues known, int depth) const;

  /// A case of the nodes that lead from the `known` tensors to the layer's outputs, whose known
  /// values are its stored ones.
  Case cut(const Layer& layer, const TensorValues& known) const;

 private:
  /// The nodes that lead to `outputs`, each once, and the known tensors that they read.
  void collect(const Layer& layer, const TensorValues& known, Case& piece) const;

  const Case& case_;
  std::unordered_map<std::string_view, const Node*> nodes_;
  /// Those in or after a loop or a branch, which their control inputs may have placed there.
  std::set<std::string_view> enclosed_;
  /// For a .tflite: each tensor's index.
  std::unordered_map<std::string, int> tensor_indices_;
  std::vector<Layer> layers_;
  bool has_blocks_ = false;
};

}  // namespace assay::harness
