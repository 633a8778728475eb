#pragma once

#include "optimized_kernels/operators/loop_nest.h"
#include "optimized_kernels/operators/operator.h"

namespace assay::optimized::plain {

/// A loop of this many turns, over arrays that nothing can alias, becomes vector instructions.
inline constexpr int kBatch = 16;

/// Consecutive elements of an output, and those of two inputs that broadcast to them.
struct Row {
  std::array<const std::byte*, 2> inputs;
  std::byte* output;
  Loop loop;

  template <class T>
  T input(int index, std::int64_t i) const {
    return reinterpret_cast<const T*>(inputs[index])[i * loop.strides[index]];
  }
  template <class T>
  T& result(std::int64_t i) const {
    return reinterpret_cast<T*>(output)[i];
  }
};

/// The only code that is compiled for each op and dtype.
using RowFunction = void (*)(Row);

/// An input of a step, under the shape that it broadcasts from.
struct RowInput {
  RowInput(const Step& step, int position) : index(position), shape(step.input(position).shape) {}

  int index;
  Shape shape;
};

/// Calls `function` on rows that cover the step's output.
Operator map_rows(const Step& step, const Target& target, const RowInput& first,
                  const RowInput& second, RowFunction function);

}  // namespace assay::optimized::plain
