#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimized_kernels/operators/operator.h"
#include "optimized_kernels/program/program.h"
#include "optimized_kernels/rewrites/match.h"
#include "optimized_kernels/rewrites/patch.h"

namespace assay::optimized {

/// Each stage sweeps the whole program before the next starts, so that a later stage's small
/// patterns cannot break up an earlier stage's large ones.
enum class Stage {
  kPacked,     ///< Takes constants as they are stored. What it leaves is then unpacked.
  kExpand,     ///< Spells an op in terms of those that have operators.
  kRecognize,  ///< Finds a function that is spelt in several ops.
  kFuse,       ///< Merges neighbours into a layer.
  kChain,      ///< Joins the elementwise ops that are left.
  kChoose,     ///< Picks an algorithm for a step that is complete.
};

struct Rewrite {
  std::string_view name;
  Stage stage;
  /// Looks at a step and at those that it reads, and edits nothing. It must not match the steps
  /// of its own patch for ever.
  std::optional<Patch> (*match)(const Step&, const Target&);
  /// The ops that need no operator, as it spells them in others: by name, or all with a trait.
  struct {
    std::array<std::string_view, 8> ops;
    reference::Traits traits = reference::kNoTraits;
  } expands;
  /// In place of `match`, for a pattern that spans the program. It runs first in its stage.
  void (*edit)(Program&) = nullptr;
};

std::span<const Rewrite> activation_rewrites();
std::span<const Rewrite> algorithm_rewrites();
std::span<const Rewrite> attention_rewrites();
std::span<const Rewrite> chain_rewrites();
std::span<const Rewrite> channelwise_rewrites();
std::span<const Rewrite> dilation_rewrites();
std::span<const Rewrite> epilogue_rewrites();
std::span<const Rewrite> expansion_rewrites();
std::span<const Rewrite> folding_rewrites();
std::span<const Rewrite> formula_rewrites();
std::span<const Rewrite> layout_rewrites();
std::span<const Rewrite> normalization_rewrites();
std::span<const Rewrite> recurrence_rewrites();
std::span<const Rewrite> row_update_rewrites();
std::span<const Rewrite> quantized_op_rewrites();
std::span<const Rewrite> quantized_table_rewrites();
std::span<const Rewrite> quantized_fusion_rewrites();
std::span<const Rewrite> quantized_layer_rewrites();

/// For an `edit`: inserts the patch before the first of `steps`, and empties those. The one output
/// of each becomes an output of the patch's last step.
void replace_steps(Program& program, std::span<const std::list<Step>::iterator> steps, Patch patch);

/// Whether a rewrite `expands` the op.
bool is_expanded(std::string_view op);

/// Every rewrite but those named. Throws for a name that none has.
std::vector<Rewrite> rewrites_except(std::span<const std::string> disabled);

/// Patches the program until no rewrite matches. Within a stage, the first that matches wins.
void apply_rewrites(Program& program, std::span<const Rewrite> rewrites, const Target& target);

}  // namespace assay::optimized
