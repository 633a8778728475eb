#pragma once

#include <cstdint>

namespace assay {

/// The most bytes that one tensor or one file of a suite may take, for this process.
std::int64_t size_limit();
void set_size_limit(std::int64_t bytes);
inline constexpr std::int64_t kDefaultSizeLimit = std::int64_t{2} << 30;

/// TensorFlow's own limit.
inline constexpr int kMaxRank = 254;
/// How deeply function calls, or loops, may nest.
inline constexpr int kMaxNesting = 100;

}  // namespace assay
