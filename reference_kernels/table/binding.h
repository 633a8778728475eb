#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "reference_kernels/numerics/exactness.h"
#include "reference_kernels/table/op_table.h"

namespace assay::reference {

/// A node that has been checked against its op's signature.
struct BoundNode {
  /// An input from which a backend may start another node's sum of products.
  struct Bias {
    const BoundNode* sum = nullptr;
    int input = 1;
  };

  /// Every attribute of the signature is present, with the right type.
  Node node;
  const Op* op = nullptr;
  std::vector<DType> input_dtypes;
  std::vector<DType> output_dtypes;
  /// Float arithmetic on shapes and constants that ends in a Cast to an integer. No run may move
  /// it, or shapes and indices would change.
  bool decides_shape = false;
  /// What is done with its result. The steps of a formula keep this default.
  Reuse reuse = Reuse::kFolded;
  /// Whether inputs 0 and 1 are results of other ops, whose zeros may have either sign.
  std::array<bool, 2> reads_computed = {};
  Bias bias;

  bool has(Traits traits) const { return op->row.has(traits); }
  Rounding rounding() const { return decides_shape ? kNative : op->row.rounding; }

  /// Whether the op's signature has the attribute. A node may carry others, which mean nothing.
  bool declares(std::string_view attribute) const;
  /// The position among all outputs of the one that `name` refers to. Throws if there is none.
  int output_position(const TensorName& name) const;
};

/// Fills in default attributes and those that the inputs' dtypes imply, and checks the rest. The
/// errors name the node.
BoundNode bind_node(Node node, std::vector<DType> input_dtypes);

}  // namespace assay::reference
