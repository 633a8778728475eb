#pragma once

#include <optional>
#include <string>
#include <string_view>

// How the harness learns which signal ended a worker.
namespace assay::backends {

/// "signal 11 (SIGSEGV, Segmentation fault)". Nothing unless it is one that ends a process.
std::optional<std::string> describe_signal(int number);

/// Has this process name the signal of a crash on standard error, since ssh and the like do not
/// pass it on. Any handler that is there already, such as a sanitizer's, stays.
void announce_crashes();

/// Takes such an announcement out of `errors`, and gives its signal.
std::optional<std::string> take_announced_signal(std::string& errors);

}  // namespace assay::backends
