#pragma once

#include <functional>

#include "harness/cli/commands.h"
#include "harness/cli/ticker.h"

namespace assay::cli {

/// Makes a write beyond `ulimit -f` fail with an error, where it would kill the process.
void survive_file_size_limit();

/// From now on, the first SIGINT or SIGTERM, and any SIGHUP, only makes was_interrupted() true.
void catch_interrupts();
bool was_interrupted();

/// Runs `save`, reports its error if it throws, and exits with `status`. No destructor runs, so
/// other threads may be in the middle of their work.
[[noreturn]] void save_and_exit(const std::function<void()>& save,
                                ExitStatus status = kInterrupted);

/// While one exists, an interrupt calls save_and_exit() at once, on another thread.
class Rescue {
 public:
  explicit Rescue(std::function<void()> save);

  /// Hold this to change what `save` reads.
  [[nodiscard]] std::unique_lock<std::mutex> hold() { return watcher_.hold(); }

 private:
  Ticker watcher_;
};

}  // namespace assay::cli
