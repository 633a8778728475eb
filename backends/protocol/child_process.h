#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace assay::backends {

/// A shell command with pipes to its standard streams. Neither it nor anything that it starts
/// outlives this object, or this process.
class ChildProcess {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// How many it holds open.
  static constexpr int kDescriptors = 4;

  /// Throws RunStopped if this process is out of descriptors, memory or processes.
  explicit ChildProcess(const std::string& command);
  ChildProcess(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Both throw: kTimeout at the deadline, and kFailed if the command hangs up or fails.
  void write(std::string_view bytes, Deadline deadline);
  std::string read(std::size_t count, Deadline deadline);

  /// From now on, they also time out once no byte has moved for so long.
  void limit_silence(std::chrono::nanoseconds longest) { longest_silence_ = longest; }

  bool has_exited();

  /// Closes the command's input, gives it `grace` to exit, and kills what is left. Says how it
  /// ended, such as "exited with status 3", or nothing if it had to be killed.
  std::string stop(std::chrono::milliseconds grace);

  /// The end of what it wrote to standard error since the last call.
  std::string take_error_tail() { return std::exchange(error_tail_, {}); }

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    ~Descriptor() { reset(); }
    void reset(int number = -1);
    int get() const { return number_; }

   private:
    int number_ = -1;
  };

  /// Waits until `descriptor` is ready for `events`, or throws as read() does.
  void await(int descriptor, short events, Deadline deadline);
  /// Whether it is ready by the deadline. Standard error is collected meanwhile.
  bool wait_for(int descriptor, short events, Deadline deadline);
  void collect_errors();

  pid_t watchdog_ = -1;
  pid_t command_ = -1;
  std::optional<int> exit_status_;
  std::optional<std::chrono::nanoseconds> longest_silence_;
  Descriptor lifeline_;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  std::string error_tail_;
};

}  // namespace assay::backends
