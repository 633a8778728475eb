#include "optimized_kernels/rewrites/patch.h"

#include "graph/convert.h"
#include "optimized_kernels/program/semantics.h"

namespace assay::optimized {

EdgePtr Patch::add(std::string op, std::vector<EdgePtr> inputs, Attributes attributes) {
  Step step = make_step(name, std::move(op), std::move(attributes), std::move(inputs));
  EdgePtr output = step.outputs.at(0);
  if (!output->constant) steps.push_back(std::move(step));
  return output;
}

EdgePtr Patch::add(Step step) {
  for (EdgePtr& output : step.outputs) {
    output = std::make_shared<Edge>(Edge{output->name, output->dtype, output->shape});
  }
  return steps.emplace_back(std::move(step)).outputs.at(0);
}

EdgePtr Patch::add_own(std::string op, std::vector<EdgePtr> inputs, Shape shape,
                       Attributes attributes) {
  auto output = std::make_shared<Edge>(Edge{name, dtype, std::move(shape)});
  steps.push_back({name, std::move(op), std::move(attributes), std::move(inputs), {output}});
  return output;
}

EdgePtr Patch::reshape(const EdgePtr& x, const Shape& shape) {
  return x->shape == shape ? x : add("Reshape", {x, integers(shape)});
}

EdgePtr Patch::transpose(const EdgePtr& x, const Shape& order) {
  return add("Transpose", {x, integers(order)});
}

EdgePtr Patch::slice(const EdgePtr& x, const Index& begin, const Shape& size) {
  return add("Slice", {x, integers(begin), integers(size)});
}

EdgePtr Patch::pad(const EdgePtr& x, const Shape& before, const Shape& after) {
  Shape amounts;
  for (int axis = 0; axis < before.rank(); ++axis)
    amounts = join(amounts, {before[axis], after[axis]});
  return add("Pad", {x, constant(Tensor::of<std::int64_t>({before.rank(), 2}, amounts))});
}

EdgePtr Patch::constant(Tensor value) const { return make_constant(name, std::move(value)); }

EdgePtr Patch::integers(const Shape& values) const {
  return constant(convert(Tensor::of<std::int64_t>({values.rank()}, values), DType::kInt32));
}

Patch&& Patch::returning(std::vector<EdgePtr> edges) {
  results = std::move(edges);
  return std::move(*this);
}

Patch&& Patch::absorbing(const Step& replaced, Step producer) {
  producer.fusion.ops.push_back(replaced.op);
  return returning({reshape(add(std::move(producer)), replaced.output().shape)});
}

Step run_together(std::string op, const Step& first, const Step& second) {
  const Parts* earlier = std::get_if<Parts>(&first.detail);
  Parts parts = earlier != nullptr ? *earlier : Parts{{first}};
  parts.steps.push_back(second);
  Step both{.name = second.name,
            .op = std::move(op),
            .inputs = first.inputs,
            .outputs = second.outputs,
            .detail = std::move(parts)};
  both.inputs.insert(both.inputs.end(), second.inputs.begin() + 1, second.inputs.end());
  for (const Step& part : std::get<Parts>(both.detail).steps) {
    both.fusion.ops.push_back(part.op);
    both.fusion.ops.insert(both.fusion.ops.end(), part.fusion.ops.begin(), part.fusion.ops.end());
  }
  return both;
}

}  // namespace assay::optimized
