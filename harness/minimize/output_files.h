#pragma once

#include <filesystem>
#include <span>

#include "harness/suites/case.h"

namespace assay::harness {

/// Makes a folder with N-NAME.actual.npy and N-NAME.expected.npy for each output that has them.
void save_outputs(const Case& test, std::span<const Tensor> actual,
                  const std::filesystem::path& folder);

}  // namespace assay::harness
