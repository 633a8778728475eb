#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/minimize/trial.h"

namespace assay::harness {

struct Reduction {
  /// Runs the candidate. If it fails as the piece does, it becomes the piece.
  bool try_piece(Case candidate, const Subject& subject);

  /// The smallest case that was seen to fail as the whole did. It may be the whole.
  Case piece;
  reports::Result result;
  /// What the backend gave for the piece, if it ran.
  std::vector<Tensor> actual;
  /// The node at whose output the backend first goes wrong; empty if no piece failed.
  std::string first_wrong_node;
  /// The other nodes of its op that fail by themselves. Only reduce_each() looks for them.
  std::vector<std::string> wrong_alike;
  /// Why the piece is the whole, if it is.
  std::string why_whole;
};

/// Whether the status blames the backend, so that there is something to reduce.
bool is_reducible(reports::Status status);

/// Cuts down a case on which the subject gave `failure`. A piece counts only if it fails in the
/// same way: a crash stays a crash, an error an error, and a wrong value a wrong value.
Reduction reduce(const Case& test, const reports::Result& failure, const Subject& subject,
                 const JudgeOptions& options);

/// As reduce(), but then it takes the wrong nodes out, feeds their readers the right values, and
/// reduces what is left, for as long as that fails and `take` returns true.
void reduce_each(const Case& test, const reports::Result& failure, const Subject& subject,
                 const JudgeOptions& options, const std::function<bool(Reduction)>& take);

/// The nodes that are neither constants nor placeholders; of a .tflite, its operators.
std::vector<const Node*> working_nodes(const Case& test);

}  // namespace assay::harness
