#pragma once

#include <cstdint>

#include "graph/float_format.h"
#include "graph/tensor.h"

// Which results every correct backend computes exactly, so that no perturbed run may move them.
namespace assay::reference {

/// What the graph goes on to do with a result, in rising order of what a backend may regroup: it
/// may compute (a − b)·c as a·c − b·c, or (a − b) + c as a + (c − b), and round on the way.
enum class Reuse : std::uint8_t {
  kNone,        ///< It is only fetched, compared or cast.
  kRounded,     ///< It is added to a variable, or is a function's argument.
  kMultiplied,  ///< By a variable.
  kScaled,      ///< By a constant, or by who knows what.
  kFolded,      ///< A constant with a fraction is added to it, which a backend may add first.
};

bool is_whole(double x);
/// Zero counts too: a product with either is exact.
bool is_power_of_two(double x);

/// Whether x is a normal value of `format` with at most 24 bits, so that float64 holds its
/// products in full.
bool is_short(double x, const FloatFormat& format);

/// Whether `sum`, the float64 result of adding or subtracting x and y, is exact however it is used.
bool adds_exactly(double x, double y, double sum, const FloatFormat& format, Reuse reuse);

/// The same for a product or a remainder, whose use does not matter.
bool multiplies_exactly(double x, double y, double product, const FloatFormat& format);

/// The largest power of two, from 1 down to 2⁻¹², of which every element is a multiple; or else 0.
double common_step(const Tensor& reals);

}  // namespace assay::reference
