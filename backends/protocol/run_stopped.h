#pragma once

#include <stdexcept>

namespace assay::backends {

/// No further job can run: a worker no longer starts, or the harness lacks the means to start one.
/// It is no Error, so that nothing takes it for the outcome of the job at hand.
class RunStopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace assay::backends
