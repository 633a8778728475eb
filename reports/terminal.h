#pragma once

#include <string>

#include "reports/results.h"

namespace assay::reports {

/// A table of suites and backends, each result that is not a pass, and a line for each backend.
std::string render_terminal(const Report& report, bool use_color);

}  // namespace assay::reports
