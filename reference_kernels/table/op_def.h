#pragma once

#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "graph/dtype.h"
#include "graph/shape.h"
#include "reference_kernels/table/traits.h"

namespace assay::reference {

class Call;
class Operands;

/// How far a correct implementation's result y may lie from the true one, in terms of the machine
/// epsilon ε of the node's dtype. See docs/verdicts.md.
enum class Rounding {
  kExact,             ///< Not at all.
  kAddition,          ///< ε(|x₁| + |x₂|).
  kProduct,           ///< ε|y|.
  kQuotient,          ///< 2ε|y|.
  kRelativeFunction,  ///< 4ε|y|, and the inputs move by a relative ε.
  kBoundedFunction,   ///< 4ε·max(|y|, 1), and the inputs move by a relative ε.
  kPower,             ///< As kRelativeFunction, but a negative base's exponent stays.
  kComposed,          ///< What its parts allow: eval works through Sums, Term or Call::move().
  kNative,            ///< Not at all, and it sees and makes its own dtypes even in a float64 run.
};
using enum Rounding;

/// What the interpreter does with a node, where that is not to call its row's eval.
enum class Control {
  kNone,
  kPlaceholder,
  kSwitch,
  kMerge,
  kEnter,
  kExit,
  kNextIteration,
  kCall,
  kIf,
  kCase,
  kWhile,
};

/// A shape for each output. One that is missing or nullopt is unknown, and eval decides it.
using Shapes = std::vector<std::optional<Shape>>;

/// The bounds of an op's real results, which no rounding crosses.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  bool operator==(const Range&) const = default;
};

/// All that Assay knows of an op: one row of a family's table.
struct OpDef {
  std::string_view name;
  /// TensorFlow's arguments: "values: N*T, axis: Tidx -> output: T". A type is a dtype, a type
  /// attribute, `N*` one of those for a list of N, or `*` and an attribute that lists types.
  std::string_view signature;
  /// "keep_dims: bool = false; padding: {SAME|VALID}; dilations: list(int) = [1,1,1,1]". Braces
  /// list the strings or dtypes that are implemented, and `index` is {int32|int64}. An attribute
  /// of the signature needs an entry only for its choices or its default.
  std::string_view attributes;
  /// The choices for the signature's first type attribute that lists none of its own.
  DTypeSet types;
  Rounding rounding = kExact;
  /// Checks the operands and gives the output shapes. It runs before each eval. May be null.
  Shapes (*infer)(const Operands&) = nullptr;
  void (*eval)(Call&) = nullptr;
  Traits traits = kNoTraits;
  Control control = Control::kNone;
  Range range = {};

  /// Whether it has any of them.
  constexpr bool has(Traits wanted) const { return (traits & wanted) != 0; }
  constexpr OpDef with(Traits more) const {
    OpDef row = *this;
    row.traits = traits | more;
    return row;
  }
  constexpr OpDef within(Range bounds) const {
    OpDef row = *this;
    row.range = bounds;
    return row;
  }
};

/// Tensors, and also the tensor lists and resource handles that some ops pass along.
inline constexpr DTypeSet kAnyValue = kAnyType | DType::kVariant | DType::kResource;

}  // namespace assay::reference
