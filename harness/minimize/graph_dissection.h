#pragma once

#include <optional>
#include <span>
#include <vector>

#include "harness/minimize/dissection.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::harness {

/// Cuts a GraphDef between its nodes.
///
/// An edge can be cut if it holds one tensor. Those inside a loop or a branch that is not taken do
/// not, nor do lists and resources, so a piece takes in whatever lies behind such an edge.
class GraphDissection : public Dissection {
 public:
  /// Throws if the reference cannot run the case. `test` must outlive this.
  GraphDissection(const Case& test, backends::Seconds timeout);

  /// All but constants and those inside loops.
  const Selection& choices() const override { return choices_; }
  std::optional<int> find(std::string_view name) const override;
  std::string_view op_at(int position) const override { return node(position).op; }
  std::string name_in_piece(int position) const override { return node(position).name; }
  void prefer(const TensorValues& values) override;
  std::optional<Case> cut(const Selection& selection) const override;

 private:
  using Statement = reference::BoundGraph::Statement;

  struct Edge {
    TensorName name;
    int producer = -1;  ///< None for a feed.
    std::optional<Tensor> value;
    /// It follows from constants and shapes, so it is cut as a constant: a backend may need it to
    /// be one, as weights or as a shape.
    bool is_static = false;
    bool is_inside_loop = false;
  };

  const std::vector<Statement>& statements() const { return interpreter_.graph().statements; }
  const Node& node(int position) const { return statements()[position].bound.node; }
  bool is_constant(int position) const {
    return statements()[position].bound.has(reference::kConstant);
  }
  void find_edges(const std::vector<bool>& is_outermost);
  void record_values(const std::vector<bool>& is_outermost);

  /// The selection, with all that cannot be cut from it.
  std::vector<bool> enclose(const Selection& selection) const;
  std::vector<TensorName> fetches_of(const std::vector<bool>& members) const;
  Node copy_of(int position) const;
  /// Adds a constant or a fed placeholder that stands for the edge, and gives its name.
  TensorName add_source(const Edge& edge, Graph& graph, backends::Job& job) const;

  const Case& case_;
  backends::Seconds timeout_;
  reference::Interpreter interpreter_;
  std::map<std::string_view, const Node*> originals_;
  std::vector<Edge> edges_;  // By slot.
  /// By position: whether the node runs exactly once, in no loop and in no branch that is dead.
  std::vector<bool> runs_once_;
  Selection choices_;
};

}  // namespace assay::harness
