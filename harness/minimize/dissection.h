#pragma once

#include <optional>
#include <vector>

#include "harness/suites/case.h"
#include "harness/verdict/layer_map.h"

namespace assay::harness {

/// A case with the reference's value on each edge, from which pieces of its own format can be cut.
class Dissection {
 public:
  /// Positions of nodes, ascending. Each node comes after its inputs.
  using Selection = std::vector<int>;

  virtual ~Dissection() = default;

  /// The nodes that a piece may take or leave.
  virtual const Selection& choices() const = 0;
  /// The position of the node of that name in the whole case, if it is a choice.
  virtual std::optional<int> find(std::string_view name) const = 0;
  virtual std::string_view op_at(int position) const = 0;
  /// The node's name in a piece. Empty if it has no output to be named for.
  virtual std::string name_in_piece(int position) const = 0;

  /// Later pieces are fed these in place of the reference's values, where the types agree.
  virtual void prefer(const TensorValues& values) = 0;

  /// A case of just these nodes. It fetches only what the rest of the graph reads, so a backend can
  /// fuse within it exactly as it could within the whole. Gives nothing if that makes no valid
  /// case.
  virtual std::optional<Case> cut(const Selection& selection) const = 0;

 protected:
  static void replace_if_alike(std::optional<Tensor>& value, const TensorName& name,
                               const TensorValues& others) {
    const auto other = others.find(name);
    if (value && other != others.end() && other->second.dtype() == value->dtype() &&
        other->second.shape() == value->shape()) {
      value = other->second;
    }
  }
};

}  // namespace assay::harness
