#include "optimized_kernels/operators/table.h"

#include <algorithm>

#include "base/fail.h"
#include "optimized_kernels/operators/families.h"

namespace assay::optimized {

OperatorTable::OperatorTable(std::initializer_list<OperatorFamily> families) {
  for (const OperatorFamily family : families) {
    for (const OperatorDef& row : family) {
      for (const DType dtype : row.types.list()) {
        require(find(row.op, dtype) == nullptr, "{} has two operators for {}", row.op, dtype);
      }
      rows_.emplace(row.op, &row);
    }
  }
}

const OperatorDef* OperatorTable::find(std::string_view op, DTypeSet types) const {
  for (auto [row, end] = rows_.equal_range(op); row != end; ++row) {
    if (row->second->types.has(types)) return row->second;
  }
  return nullptr;
}

const OperatorTable& operator_table() {
  static const OperatorTable table = {
      gather_operators(),
      movement_operators(),
      nearest_operators(),
      f32::attention_operators(),
      f32::chain_operators(),
      f32::convolution_operators(),
      f32::elementwise_operators(),
      f32::matmul_operators(),
      f32::reduction_operators(),
      f32::resize_operators(),
      f32::sliding_operators(),
      q8::batch_matmul_operators(),
      q8::conversion_operators(),
      q8::convolution_layers_operators(),
      q8::depthwise_layers_operators(),
      q8::elementwise_operators(),
      q8::reduction_operators(),
      q8::resize_operators(),
      plain::arg_extreme_operators(),
      plain::binary_operators(),
      plain::cast_operators(),
      plain::crop_operators(),
      plain::folds_operators(),
      plain::fourier_operators(),
      plain::generators_operators(),
      plain::math_operators(),
      plain::select_operators(),
      plain::top_k_operators(),
  };
  return table;
}

const OperatorDef* find_operator(const Step& step) {
  return step.outputs.empty() ? nullptr : operator_table().find(step.op, step.output().dtype);
}

std::optional<Operator> make_operator(const Step& step, const Target& target) {
  const OperatorDef* row = find_operator(step);
  if (row == nullptr) return std::nullopt;
  const bool has_work =
      std::ranges::any_of(step.outputs, [](const EdgePtr& output) { return output->size() > 0; });
  if (has_work || row->runs_when_empty) return row->make(step, target);
  return Operator{.run = [](const Buffers&) {}};
}

}  // namespace assay::optimized
