#include "backends/protocol/start_log.h"

#include <algorithm>

namespace assay::backends {

StartLog::Entry StartLog::find(const std::string& command) {
  const std::lock_guard lock(mutex_);
  return entries_[command];
}

void StartLog::note_start(const std::string& command, std::chrono::duration<double> time) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[command];
  entry = {.slowest = std::max(entry.slowest.value_or(time), time)};
}

void StartLog::give_up(const std::string& command, std::string why) {
  const std::lock_guard lock(mutex_);
  entries_[command].given_up = std::move(why);
}

StartLog& start_log() {
  static StartLog log;
  return log;
}

}  // namespace assay::backends
