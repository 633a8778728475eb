#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/fuzz/odd_shapes.h"
#include "harness/run/scope.h"
#include "harness/suites/case.h"

namespace assay::harness::fuzz {

/// A tensor of a draft.
struct Wire {
  enum class Source { kConstant, kInput, kComputed };

  DType dtype() const { return value.dtype(); }
  const Shape& shape() const { return value.shape(); }
  int rank() const { return value.rank(); }

  TensorName name;
  /// The reference's.
  Tensor value;
  Source source = Source::kComputed;
};

/// A random graph in the making. Each node is evaluated as it is added, so it is always valid.
class Draft {
 public:
  explicit Draft(Random& random, Scope scope = {});

  std::int64_t odd_size() { return fuzz::odd_size(random); }
  /// Now and then it is empty.
  Shape odd_shape(int rank);

  /// Random values, which in some drafts include zeros, infinities, NaN and extremes.
  Wire input(DType dtype, const Shape& shape);
  /// Likewise, but mostly as a constant and with fewer special values.
  Wire weights(const Shape& shape, double low = -1, double high = 1, DType dtype = DType::kFloat32);
  Wire constant(Tensor value);
  Wire scalar(float value) { return constant(Tensor::scalar(value)); }
  /// An int32 vector.
  Wire integers(const Shape& values);
  /// An earlier result or input that is like `x`, or else a new input.
  Wire peer_of(const Wire& x);

  /// Gives the outputs. Throws if the node is not valid, is too large, is out of scope, or has a
  /// result that correct backends may disagree on.
  std::vector<Wire> add_all(std::string op, const std::vector<Wire>& inputs,
                            Attributes attributes = {});
  Wire add(std::string op, const std::vector<Wire>& inputs, Attributes attributes = {}) {
    return add_all(std::move(op), inputs, std::move(attributes)).at(0);
  }

  void fetch(const Wire& wire);
  /// Fetches some inner result, which no rewrite may then fuse away.
  void fetch_any();

  /// The nodes that the fetches need, with the reference's outputs.
  Case finish() &&;

  Random& random;
  const Scope scope;

 private:
  Wire add_placeholder(Tensor value);
  Tensor random_values(DType dtype, const Shape& shape, double low, double high, bool special);

  bool has_special_values_;
  std::vector<Node> nodes_;
  std::vector<Wire> inputs_;
  std::vector<Wire> results_;
  std::set<TensorName> fetches_;
};

}  // namespace assay::harness::fuzz
