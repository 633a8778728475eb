#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/suites/globs.h"
#include "reports/results/results.h"

namespace assay::harness {

/// One line of an expectations file: BACKEND GLOB STATUS REASON. One whose status is `pass` takes
/// its cases out of the lines above it.
struct Expectation {
  int line = 0;
  std::string backend;
  std::string glob;
  reports::Status status;
  std::string reason;
};

/// Blank lines and lines that start with # are skipped. A field with spaces goes in double quotes.
std::vector<Expectation> parse_expectations(std::string_view file);

/// The line that lists this result, and no other.
std::string format_expectation(const reports::Result& result);

/// Marks the results that are listed, and records the entries that are stale. `names` are those of
/// all the suites' cases, whether or not they ran.
void apply_expectations(const std::vector<Expectation>& expectations, const CaseNames& names,
                        reports::Report& report);

/// `file` without the lines that the report disproves, and with a line for each result that it
/// would not expect. All else stays as it is.
std::string revise_expectations(std::string_view file, const CaseNames& names,
                                const reports::Report& report);

/// Whether the run was neither interrupted, filtered nor a shard.
bool ran_everything(const reports::Report& report);

}  // namespace assay::harness
