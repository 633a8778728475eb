#pragma once

#include <filesystem>
#include <string>

#include "harness/minimize/reduce.h"

namespace assay::harness {

/// The result's status, its message and each output's worst element.
std::string describe_failure(const reports::Result& result);

/// The wrong node, the piece and its failure. `ordinal` is "first" or "next".
std::string describe_reduction(const Reduction& reduction, std::string_view ordinal);

std::string tell_how_to_run(const std::filesystem::path& suite, const Subject& subject,
                            const RunSettings& settings);

}  // namespace assay::harness
