#pragma once

#include <span>
#include <string_view>

#include "harness/run/roster.h"

namespace assay::harness {

struct JobLimit {
  int jobs;
  /// What there is too little of for more.
  std::string_view resource;
};

/// The most jobs on these backends that this process has room for. At least 1.
JobLimit find_job_limit(std::span<const BackendSpec> backends);

}  // namespace assay::harness
