// Ops on booleans and on the bits of integers.

#include <algorithm>
#include <functional>

#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/families.h"

namespace assay::reference {
namespace {

/// TensorFlow clamps a shift to the width of the dtype, but promises nothing for one outside it.
template <class Shift>
void eval_shift(Call& call, Shift shift) {
  const std::size_t widest = 8 * element_size(call.dtype(0)) - 1;
  map_binary<kIntegers>(call, [&]<class T>(T x, T y) -> T {
    const T clamped = std::clamp<T>(y, 0, static_cast<T>(widest));
    const bool is_open = clamped != y && call.arithmetic().is_perturbed();
    return is_open ? static_cast<T>(call.arithmetic().next_bits()) : shift(x, clamped);
  });
}

constexpr OpDef shift_row(std::string_view name, void (*eval)(Call&)) {
  return {name, kBinarySignature, "", kIntegers, kExact, broadcast_shapes, eval};
}

}  // namespace

Family logic_ops() {
  constexpr DTypeSet kBools = DType::kBool;
  constexpr std::string_view kConnective = "x: bool, y: bool -> z: bool";
  static constexpr OpDef kOps[] = {
      binary<kBools>("LogicalAnd", kExact, std::logical_and(), kConnective),
      binary<kBools>("LogicalOr", kExact, std::logical_or(), kConnective),
      unary<kBools>("LogicalNot", kExact, std::logical_not(), "x: bool -> y: bool"),
      binary<kIntegers>("BitwiseAnd", kExact, std::bit_and()),
      binary<kIntegers>("BitwiseOr", kExact, std::bit_or()),
      binary<kIntegers>("BitwiseXor", kExact, std::bit_xor()),
      unary<kIntegers>("Invert", kExact, std::bit_not()),
      shift_row("LeftShift",
                [](Call& call) { eval_shift(call, [](auto x, auto n) { return x << n; }); }),
      shift_row("RightShift",
                [](Call& call) { eval_shift(call, [](auto x, auto n) { return x >> n; }); }),
  };
  return kOps;
}

}  // namespace assay::reference
