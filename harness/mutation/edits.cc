#include "harness/mutation/edits.h"

#include "graph/convert.h"
#include "reference_kernels/numerics/movement.h"
#include "reference_kernels/table/evaluate.h"

namespace assay::mutation {

Tensor op(std::string_view name, const std::vector<Tensor>& inputs, Attributes attributes) {
  std::vector<DType> dtypes;
  dtypes.reserve(inputs.size());
  for (const Tensor& input : inputs) dtypes.push_back(input.dtype());
  const reference::BoundNode node = reference::bind_node(
      {.name = "fault", .op = std::string(name), .attributes = std::move(attributes)}, dtypes);
  reference::RunState run;
  return reference::as_tensor(reference::evaluate(node, {inputs.begin(), inputs.end()}, run)[0]);
}

Tensor map(const Tensor& x, const std::function<double(double)>& function) {
  Tensor result = convert(x, DType::kFloat64).clone();
  for (double& value : result.data<double>()) value = function(value);
  return convert(result, x.dtype());
}

Tensor remap(const Tensor& x, const std::function<Index(const Index&)>& source) {
  Tensor result(x.dtype(), x.shape());
  reference::copy_elements(x, result, source);
  return result;
}

Tensor zero_range(const Tensor& x, int axis, std::int64_t first, std::int64_t last) {
  Tensor result = x.clone();
  if (first < 0 || first >= last || x.size() == 0) return result;
  const Tensor zeros(x.dtype(), x.shape().with(axis, last - first));
  const Index origin = Index::filled(x.rank(), 0);
  reference::copy_box(zeros.shape(), zeros, reference::box_at(zeros, origin), result,
                      reference::box_at(result, origin.with(axis, first)));
  return result;
}

Tensor stale(const Tensor& x, int axis, std::int64_t tile) {
  if (axis < 0) axis += x.rank();
  if (axis < 0 || axis >= x.rank() || x.shape()[axis] <= tile) return x;
  Tensor sources(DType::kInt64, {x.shape()[axis]});
  std::int64_t i = 0;
  for (std::int64_t& source : sources.data<std::int64_t>()) {
    source = i > 0 && i % tile == 0 ? i - 1 : i;
    ++i;
  }
  return op("GatherV2", {x, sources, Tensor::scalar(axis)});
}

Tensor flip(const Tensor& x, int first, int last) {
  return remap(x, [&](Index i) {
    for (int axis = first; axis < last; ++axis) i[axis] = x.shape()[axis] - 1 - i[axis];
    return i;
  });
}

Tensor interleave(const Tensor& x, std::int64_t rows) {
  if (x.size() == 0) return x;
  const std::int64_t length = x.shape().back();
  const Tensor blocks = x.reshaped({x.size() / length, rows, length / rows});
  return reference::transpose(blocks, {0, 2, 1}).reshaped(x.shape());
}

Tensor through(DType dtype, const Tensor& x) { return convert(convert(x, dtype), x.dtype()); }

}  // namespace assay::mutation
