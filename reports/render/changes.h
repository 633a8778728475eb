#pragma once

#include <string>
#include <vector>

#include "reports/results/results.h"

namespace assay::reports {

/// One case on one backend in two runs. A side is null if that run lacks it.
struct Change {
  const Result* before = nullptr;
  const Result* after = nullptr;
};

/// An output whose largest error has grown, though its result has kept its status.
struct Growth {
  const Result* result;
  std::string output;
  double before;
  double after;
};

/// What differs between two runs. It points into their reports.
struct Changes {
  /// Whether a result fails the new run and did not fail the old, or borrows more. Those that have
  /// vanished are the caller's to weigh.
  bool has_regression() const;

  std::vector<Change> new_failures;
  /// Another runtime runs nodes that the backend ran itself.
  std::vector<Change> newly_borrowed;
  std::vector<Change> fixes;
  /// Any other change of status, such as from `fail` to `crash`.
  std::vector<Change> other_statuses;
  std::vector<Change> appeared;
  std::vector<Change> vanished;
  /// The largest factor first.
  std::vector<Growth> grown;
};

/// An error has grown if its `max_abs` is more than `growth_factor` times what it was.
Changes find_changes(const Report& before, const Report& after, double growth_factor);

/// For a terminal, with at most `most_listed` changes of each kind.
std::string render_changes(const Changes& changes, std::size_t most_listed);

}  // namespace assay::reports
