#pragma once

#include <string>
#include <string_view>

// For text that others wrote, on its way into a report or a log.
namespace assay {

/// `text`, or if it has over `most_bytes`, its two ends and a count of what lay between.
std::string shorten(std::string_view text, std::size_t most_bytes);

/// `text` with a space put into whatever a CI system would obey in a job's log: `::` at the start
/// of a line, and `##[`, `##vso[` or `##teamcity[` anywhere.
std::string defuse_log_commands(std::string_view text);

}  // namespace assay
