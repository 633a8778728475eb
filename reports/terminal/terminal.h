#pragma once

#include <optional>
#include <string>

#include "reports/results/results.h"

namespace assay::reports {

inline constexpr std::size_t kDefaultDetails = 40;

struct TerminalOptions {
  bool use_color = false;
  /// Adds the table of suites, and kDefaultDetails results in full.
  bool verbose = false;
  /// How many results are printed in full.
  std::optional<std::size_t> most_details;
};

/// What did not pass, by op, then each backend's totals and the verdict. Unless the options ask
/// for more, it fits one screen.
std::string render_terminal(const Report& report, const TerminalOptions& options);

}  // namespace assay::reports
