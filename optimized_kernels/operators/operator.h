#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/cpu/memory.h"
#include "optimized_kernels/program/step.h"

namespace assay::optimized {

/// What a plan is made for.
struct Target {
  Isa isa;
  int threads = 1;
  /// What is left of a plan's allowance for filters that grow fourfold when they are transformed.
  mutable std::int64_t spare_bytes = 40 << 20;

  /// For rows of so few floats that AVX-512 would only ever have a part of a vector.
  Target narrowed_to(std::int64_t floats) const {
    return vector_isa(isa) == Isa::kAvx512 && floats < 16 ? Target{Isa::kAvx2, threads} : *this;
  }
};

/// Where a step's operands are in this run.
struct Buffers {
  std::span<std::byte* const> inputs;
  std::span<std::byte* const> outputs;
  std::byte* scratch;
  /// A hint: the `first_weights` of the next step that has any.
  std::span<const std::byte> next_weights;

  template <class T>
  const T* input(int index) const {
    return reinterpret_cast<const T*>(inputs[index]);
  }
  template <class T>
  T* output(int index = 0) const {
    return reinterpret_cast<T*>(outputs[index]);
  }
  template <class T>
  T* scratch_at(std::size_t offset) const {
    return reinterpret_cast<T*>(scratch + offset);
  }
};

/// A step, with all that its shapes and constants decide worked out.
struct Operator {
  /// Allocates nothing. If unset, each output is the input of the same index under a new shape.
  std::function<void(const Buffers&)> run;
  std::size_t scratch_bytes = 0;
  /// The inputs that the first output may overwrite, if they are of its size.
  std::vector<int> in_place;
  /// Constant inputs that the operator has its own form of, so that the plan need not keep them.
  std::vector<int> packed_inputs;
  /// What a run reads first of that form, for an earlier step to prefetch.
  std::span<const std::byte> first_weights;

  /// If set, each output is a stretch of one input, and the plan may leave it there and not run.
  struct Stretches {
    int input;
    std::vector<std::size_t> byte_offsets;
  };
  std::optional<Stretches> stretches;

  /// Returns the offset of room for `count` elements in the scratch memory.
  template <class T>
  std::size_t reserve(std::int64_t count) {
    const auto bytes = static_cast<std::int64_t>(checked_byte_size(kDTypeOf<T>, {count}));
    return std::exchange(scratch_bytes, scratch_bytes + round_up(bytes, kCacheLine));
  }
};

}  // namespace assay::optimized
