#include "optimized_kernels/program/step.h"

#include <algorithm>
#include <cmath>

namespace assay::optimized {

bool is_finite_constant(const Edge& edge) {
  if (!edge.constant) return false;
  const std::span<const float> values = edge.constant->data<float>();
  return std::all_of(values.begin(), values.end(), [](float x) { return std::isfinite(x); });
}

EdgePtr make_constant(std::string name, Tensor value) {
  return std::make_shared<Edge>(Edge{std::move(name), value.dtype(), value.shape(), value});
}

std::string describe(const Step& step) {
  return assay::describe(Node{.name = step.name, .op = step.op});
}

bool has_float_operands(const Step& step) {
  return std::all_of(step.inputs.begin(), step.inputs.end(), [](const EdgePtr& input) {
    return input->dtype == DType::kFloat32 && input->size() > 0;
  });
}

bool is_channels_first(const Step& step) {
  return step.attributes.find("data_format") != nullptr &&
         step.attribute<std::string>("data_format").starts_with("NC");
}

}  // namespace assay::optimized
