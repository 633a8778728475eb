#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace assay::backends {

/// How each command has fared at starting a worker. Threads may share it.
class StartLog {
 public:
  struct Entry {
    /// Of the starts that succeeded.
    std::optional<std::chrono::duration<double>> slowest;
    /// Why it is not to be tried again.
    std::optional<std::string> given_up;
  };

  Entry find(const std::string& command);
  void note_start(const std::string& command, std::chrono::duration<double> time);
  void give_up(const std::string& command, std::string why);

 private:
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

/// This process's. A command has many clients, and each would wait for a lost board by itself.
StartLog& start_log();

}  // namespace assay::backends
