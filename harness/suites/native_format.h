#pragma once

#include <string_view>

#include "harness/suites/suite.h"

namespace assay::harness {

inline constexpr int kSuiteFormat = 1;

/// Fills in `suite` from the manifest.json of format 1. A case that is described wrongly throws
/// only when it is loaded, so the others still run.
void read_native_manifest(std::string_view file, Suite& suite);

}  // namespace assay::harness
