#pragma once

#include <set>

#include "formats/tflite/file.h"
#include "harness/minimize/dissection.h"
#include "harness/verdict/options.h"

namespace assay::harness {

/// Cuts a .tflite between the operators of its subgraph 0, which are the nodes.
///
/// An operator that changes state is a choice like any other. The reference runs each piece anew,
/// so one that leaves it out is merely another valid model, or none.
class TfLiteDissection : public Dissection {
 public:
  /// Throws if the reference cannot run the case. `test` must outlive this.
  TfLiteDissection(const Case& test, JudgeOptions options);

  const Selection& choices() const override { return choices_; }
  std::optional<int> find(std::string_view name) const override;
  std::string_view op_at(int position) const override { return main().operators[position].op; }
  std::string name_in_piece(int position) const override;
  void prefer(const TensorValues& values) override;
  std::optional<Case> cut(const Selection& selection) const override;

 private:
  struct Edge {
    std::string key;
    int producer = -1;
    /// None for a resource, for what the fetches do not need, and past an expected error.
    std::optional<Tensor> value;
    /// It follows from constants and shapes, so it is cut as a constant.
    bool is_static = false;
    bool is_fetched = false;
  };

  const tflite::Subgraph& main() const { return file_.subgraphs[0]; }
  void record_values();
  void find_choices();

  /// The selection, with the operators behind each edge that cannot be cut.
  std::set<int> enclose(const Selection& selection) const;
  std::vector<int> outputs_of(const std::set<int>& members) const;
  /// Makes the tensor a constant of the piece, or one of its inputs.
  void add_source(int tensor, tflite::Subgraph& piece, std::vector<Tensor>& inputs) const;

  const Case& case_;
  JudgeOptions options_;
  /// Each tensor of subgraph 0 has a name of its own, which outlasts a change of its index.
  tflite::File file_;
  std::vector<Edge> edges_;  // By tensor.
  Selection choices_;
};

}  // namespace assay::harness
