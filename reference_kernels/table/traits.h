#pragma once

#include <cstdint>

namespace assay::reference {

/// Facts about an op that code outside its family needs. Ask for one of these, and never compare
/// the op's name with a list.
enum Traits : std::uint32_t {
  kNoTraits = 0,
  /// Its result depends on more than its inputs, so it must never be folded or merged.
  kStateful = 1 << 0,
  /// Its result follows from its inputs' shapes alone.
  kShapeOnly = 1 << 1,
  /// Its value is its attribute `value`.
  kConstant = 1 << 2,
  /// A feed takes its place, and must have its attribute `dtype`.
  kFeedable = 1 << 3,
  /// Each output is the input of the same index.
  kIdentity = 1 << 4,
  /// Its output is its first input under another shape.
  kReshape = 1 << 5,
  /// It only checks its operands, and any backend may drop it.
  kAssertion = 1 << 6,
  /// It converts each element to another dtype.
  kConversion = 1 << 7,
  /// Each output element follows from the operands' elements at its own, broadcast, position.
  kElementwise = 1 << 8,
  /// It is linear in input 0, an image, and in input 1, a filter.
  kConvolution = 1 << 9,
  /// It is linear in input 0 and in input 1, which are matrices or batches of them.
  kMatrixProduct = 1 << 10,
  /// It takes the largest or the mean of each window of an image.
  kPool = 1 << 11,
  /// Its window may lie along the channels instead.
  kPoolsChannels = 1 << 12,
  /// Only its first output is defined in full: TensorFlow keeps scratch space in the others.
  kBatchNorm = 1 << 13,
  /// Correct backends may differ in it on the same values, as in the bits of a NaN.
  kShowsBits = 1 << 14,
  /// The sign of a zero in input 0, or in input 1, changes more than the sign of a zero result.
  kShowsZeroSign0 = 1 << 15,
  kShowsZeroSign1 = 1 << 16,
  /// It has a meaning only inside a loop.
  kLoopOnly = 1 << 17,
  /// It rounds x / `scale` + `zero_point` to its integer `dtype`: to nearest, and saturating.
  kQuantize = 1 << 18,
  /// It gives (x - `zero_point`) * `scale`.
  kDequantize = 1 << 19,
  /// It is linear in input 1, a filter, and in input 2, an image.
  kTransposedConvolution = 1 << 20,
  /// It holds input 0 to a lower bound, an upper one or both.
  kClamps = 1 << 21,
  /// Unless its attribute `sorted` is set, its outputs share any one order along their last axis.
  kMayBeUnsorted = 1 << 22,
  /// It adds input 1 to each channel of input 0.
  kAddsBias = 1 << 23,
  /// Each output element is one of input 1 or of input 2, as input 0 says.
  kSelects = 1 << 24,
};

constexpr Traits operator|(Traits a, Traits b) { return Traits{std::uint32_t{a} | b}; }

}  // namespace assay::reference
