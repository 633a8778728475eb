#pragma once

#include <cstring>

#include "optimized_kernels/microkernels/q8/lanes.h"
#include "optimized_kernels/microkernels/q8/stage.h"

namespace assay::optimized::q8 {

/// Copies `kCount` elements at a time, or fewer if the rows are shorter. A row's last piece
/// overlaps the one before it.
template <class Simd, class Element, int kCount = Simd::kBytes / sizeof(Element)>
void stage(const StageArgs& given) {
  using Bytes = Lanes<std::uint8_t, kCount>;
  using Elements = Lanes<Element, kCount>;
  const StageArgs args = given;
  if (args.columns < kCount) {
    if constexpr (kCount > 1) stage<Simd, Element, kCount / 2>(given);
    return;
  }
  const std::uint8_t* from = args.from;
  std::uint8_t* to = args.to;
  const auto copy = [&](std::int64_t column) {
    Bytes bytes;
    std::memcpy(&bytes, from + column, sizeof bytes);
    const auto elements = __builtin_convertvector(bytes ^ args.flip, Elements);
    std::memcpy(to + column * sizeof(Element), &elements, sizeof elements);
  };
  const std::int64_t last = args.columns - kCount;
  for (std::int64_t row = 0; row < args.rows; ++row) {
#pragma GCC unroll 2
    for (std::int64_t column = 0; column < last; column += kCount) copy(column);
    copy(last);
    from += args.from_stride;
    to += args.to_stride;
  }
}

template <class Simd, class Element>
constexpr StagedForm kStagedForm = {Simd::kIsSigned, sizeof(Element), stage<Simd, Element>};

}  // namespace assay::optimized::q8
