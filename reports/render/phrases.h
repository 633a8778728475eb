#pragma once

#include <set>
#include <string>
#include <vector>

#include "reports/results/results.h"

// The wording that the reports in text share. All of it is printable().
namespace assay::reports {

/// "conv2d/stride=2 on neon".
std::string name_result(const Result& result);

/// Lines that give the message, each output's worst element and pattern, and the commands.
std::string describe_result(const Result& result, std::string_view indent);

/// "neon, emulated: its times are not speed, declares fp16". It may be empty.
std::string describe_traits(const Backend& backend);

/// "mine was not given 12 cases, whose format it does not read", and the like for its scope.
std::vector<std::string> describe_left_out(const Backend& backend);

/// "SUITE/CASE: WARNING", once for each case that has one.
std::set<std::string> list_warnings(const Report& report);

}  // namespace assay::reports
