#include "reference_kernels/numerics/formula.h"

#include "graph/convert.h"

namespace assay::reference {

Term Term::constant(double value) const { return {*call_, Tensor::scalar(value), dtype_}; }

Term Term::integers(const Shape& values) const {
  return {*call_, Tensor::of<std::int64_t>({values.rank()}, values), DType::kInt64};
}

Term Term::rounded() const { return {*call_, convert(tensor_, dtype_), dtype_}; }

Term Term::plus_bias(const Term& bias) const {
  return run_step("AddV2", {*this, bias}, {}, call_->node().bias);
}

Term apply_op(std::string_view op, const std::vector<Term>& inputs, Attributes attributes) {
  return Term::run_step(op, inputs, std::move(attributes), {});
}

Term Term::run_step(std::string_view op, const std::vector<Term>& inputs, Attributes attributes,
                    BoundNode::Bias bias) {
  Call& outer = *inputs.at(0).call_;
  std::vector<DType> dtypes;
  std::vector<Value> values;
  for (const Term& input : inputs) {
    dtypes.push_back(input.dtype());
    values.emplace_back(input.tensor());
  }
  BoundNode step = bind_node(
      {.name = outer.node().node.name, .op = std::string(op), .attributes = std::move(attributes)},
      std::move(dtypes));
  step.bias = bias;
  step.decides_shape = outer.node().decides_shape;
  if (outer.node().has(kShowsZeroSign0 | kShowsZeroSign1)) {
    step.reads_computed = outer.node().reads_computed;
  }

  const Arithmetic::Intermediate intermediate(outer.arithmetic());
  const std::vector<Value> outputs =
      Call(step, std::move(values), outer.run(), outer.owner()).evaluate();
  return {outer, as_tensor(outputs.at(0)), step.output_dtypes[0]};
}

Term conjugate(const Term& x) { return kComplexes.has(x.dtype()) ? apply_op("Conj", {x}) : x; }

Term operator+(const Term& x, const Term& y) { return apply_op("AddV2", {x, y}); }
Term operator-(const Term& x, const Term& y) { return apply_op("Sub", {x, y}); }
Term operator*(const Term& x, const Term& y) { return apply_op("Mul", {x, y}); }
Term operator/(const Term& x, const Term& y) { return apply_op("Div", {x, y}); }

}  // namespace assay::reference
