#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "backends/protocol/protocol.h"

namespace assay::backends {

/// The worker's end of the protocol, moved off the standard descriptors and out of a backend's
/// reach. A thread of its own sends the pulses, and ends the process if the harness hangs up.
class Connection {
 public:
  Connection();

  /// Sends the greeting, or the reply to the last request.
  void send(const std::string& frame);
  /// The next request, or nullopt at the end of the input.
  std::optional<Request> receive();

 private:
  struct Output;

  std::string read(std::size_t count);

  std::FILE* input_;
  std::shared_ptr<Output> output_;
};

}  // namespace assay::backends
