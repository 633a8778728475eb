#pragma once

#include "graph/dtype.h"

// TensorFlow's quantized dtypes are integers under other names. Tensors hold them inside a graph,
// but none is fed or fetched: neither .npy nor the C ABI can name them.
namespace assay {

inline constexpr DType kQInt8{11};
inline constexpr DType kQUInt8{12};
inline constexpr DType kQInt32{13};
inline constexpr DType kQInt16{15};
inline constexpr DType kQUInt16{16};

inline constexpr DTypeSet kQuantized = kQInt8 | kQUInt8 | kQInt32 | kQInt16 | kQUInt16;
/// Every dtype that a tensor can hold.
inline constexpr DTypeSet kStorable = kAnyType | kQuantized;

/// The integer that a quantized dtype is stored as. Any other dtype is its own.
constexpr DType unquantized(DType dtype) {
  if (dtype == kQInt8) return DType::kInt8;
  if (dtype == kQUInt8) return DType::kUInt8;
  if (dtype == kQInt16) return DType::kInt16;
  if (dtype == kQUInt16) return DType::kUInt16;
  return dtype == kQInt32 ? DType::kInt32 : dtype;
}

}  // namespace assay
