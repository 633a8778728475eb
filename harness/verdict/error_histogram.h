#pragma once

#include <cstdint>
#include <vector>

#include "harness/verdict/envelope.h"

namespace assay::harness {

/// The bins of reports::OutputResult::histogram. A complex element counts by its worse part.
std::vector<std::int64_t> error_histogram(const Parts& actual, const Envelope& envelope);

}  // namespace assay::harness
