#pragma once

#include <climits>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "backends/protocol/backend.h"

// The messages of assay_worker.proto, to and from our own types. Each encode_ function gives a
// whole frame, and each decode_ function takes a frame's body and throws kBadInput if it is
// malformed, before it allocates for any size that the body only claims.
namespace assay::backends {

inline constexpr std::string_view kFrameMagic = "ASY1";
inline constexpr std::size_t kFrameHeaderSize = 8;
/// Protobuf's own limit.
inline constexpr std::size_t kLongestMessage = INT_MAX;

/// The length of the body that follows `header`.
std::size_t decode_frame_header(std::string_view header, std::size_t longest = kLongestMessage);

struct RunCount {
  int runs = 1;
  bool omit_outputs = false;
  bool profile = false;
  bool without_backend = false;
  int pulse_ms = 0;
};

struct Request {
  /// If absent, the job before runs again.
  std::optional<Job> job;
  RunCount count;
};

std::string encode_hello(const BackendInfo& info);
BackendInfo decode_hello(std::string_view body);

/// `job` may be null.
std::string encode_request(const Job* job, RunCount count);
/// It also adopts the size limit that the job carries.
Request decode_request(std::string_view body);

std::string encode_reply(const Outcome& outcome);
Outcome decode_reply(std::string_view body);

std::string encode_pulse();
bool is_pulse(std::string_view body);

}  // namespace assay::backends
