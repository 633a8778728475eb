#pragma once

#include <cstdint>

namespace assay::optimized::q8 {

/// to[i,j] = from[i,j] ^ flip. The strides count bytes, and the two arrays do not overlap.
struct StageArgs {
  std::int64_t rows;
  std::int64_t columns;
  const std::uint8_t* from;
  std::int64_t from_stride;
  std::uint8_t* to;
  std::int64_t to_stride;
  std::uint8_t flip;
};

/// The form in which a kernel reads activations, which is the one that its instructions multiply.
struct StagedForm {
  bool is_signed;
  int element_size;  ///< With 2, a byte is extended with zeros.
  void (*stage)(const StageArgs&);
};

}  // namespace assay::optimized::q8
