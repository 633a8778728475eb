#include "backends/protocol/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>

#include "backends/protocol/run_stopped.h"
#include "backends/protocol/signals.h"
#include "base/fail.h"

namespace assay::backends {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kErrorTailSize = 2000;
constexpr std::size_t kLargestRead = 1 << 20;
constexpr int kNoStream = -1;

[[noreturn]] void throw_own_fault(std::string_view action, int error) {
  throw RunStopped(fmt::format("the harness cannot {}, which is no fault of the backend: {}",
                               action, std::strerror(error)));
}

/// Starts `sh -c command` on those standard streams, in process group `group` (0 for a new one).
pid_t spawn_shell(const std::string& command, std::array<int, 3> streams, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) {
    if (streams[i] == kNoStream) {
      posix_spawn_file_actions_addclose(&actions, i);
    } else {
      posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    }
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);

  const char* arguments[] = {"sh", "-c", command.c_str(), nullptr};
  pid_t child = -1;
  const int error = posix_spawn(&child, "/bin/sh", &actions, &attributes,
                                const_cast<char* const*>(arguments), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw_own_fault("start a shell", error);
  // Under an emulator, posix_spawn may return before the child has made its group.
  setpgid(child, group);
  return child;
}

std::string describe_exit(int status) {
  // A shell reports the signal that ended its command as 128 + the number.
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
  if (const auto described = describe_signal(signal)) return "was killed by " + *described;
  if (WIFSIGNALED(status)) return fmt::format("was killed by signal {}", signal);
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

void ChildProcess::Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

ChildProcess::ChildProcess(const std::string& command) {
  const auto open_pipe = [](Descriptor& reader, Descriptor& writer, bool as_socket = false) {
    int ends[2];
    const int failed = as_socket ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                                 : pipe2(ends, O_CLOEXEC);
    if (failed != 0) throw_own_fault("make a pipe", errno);
    reader.reset(ends[0]);
    writer.reset(ends[1]);
  };
  Descriptor watched, its_input, its_output, its_errors;
  open_pipe(watched, lifeline_);
  open_pipe(its_input, input_, true);  // Writing to a socket can be kept from raising SIGPIPE.
  open_pipe(output_, its_output);
  open_pipe(errors_, its_errors);

  // The lifeline closes however this process ends, and the watchdog then kills its whole group.
  watchdog_ = spawn_shell("read -r _; kill -KILL 0", {watched.get(), kNoStream, kNoStream}, 0);
  command_ = spawn_shell(command, {its_input.get(), its_output.get(), its_errors.get()}, watchdog_);
}

ChildProcess::~ChildProcess() { stop(std::chrono::seconds(2)); }

void ChildProcess::write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const ssize_t sent =
        send(input_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (errno != EAGAIN && errno != EINTR) {
      fail("it closed its input");
    } else {
      await(input_.get(), POLLOUT, deadline);
    }
  }
}

std::string ChildProcess::read(std::size_t count, Deadline deadline) {
  std::string bytes;
  std::size_t filled = 0;
  while (filled < count) {
    await(output_.get(), POLLIN, deadline);
    // The count may be garbage, so memory grows only as bytes arrive.
    bytes.resize(std::min(count, filled + kLargestRead));
    const ssize_t got = ::read(output_.get(), &bytes[filled], bytes.size() - filled);
    if (got == 0 || (got < 0 && errno != EINTR)) fail("it closed its output");
    filled += std::max<ssize_t>(got, 0);
  }
  return bytes;
}

bool ChildProcess::has_exited() {
  int status = 0;
  if (!exit_status_ && command_ >= 0 && waitpid(command_, &status, WNOHANG) == command_) {
    exit_status_ = status;
  }
  return exit_status_.has_value();
}

std::string ChildProcess::stop(std::chrono::milliseconds grace) {
  if (command_ < 0) return "";
  input_.reset();
  const Deadline deadline = Clock::now() + grace;
  do {
    wait_for(kNoStream, 0, Clock::now() + std::chrono::milliseconds(1));
  } while (!has_exited() && Clock::now() < deadline);

  kill(-watchdog_, SIGKILL);
  if (!exit_status_) {
    kill(command_, SIGKILL);  // In case it left the group.
    waitpid(command_, nullptr, 0);
  }
  waitpid(watchdog_, nullptr, 0);
  command_ = -1;
  wait_for(kNoStream, 0, Clock::now() + std::chrono::milliseconds(1));
  return exit_status_ ? describe_exit(*exit_status_) : "";
}

void ChildProcess::await(int descriptor, short events, Deadline deadline) {
  constexpr std::chrono::milliseconds kTimeBetweenLooks{100};
  if (longest_silence_) deadline = std::min(deadline, Clock::now() + *longest_silence_);
  bool has_failed = false;
  while (!wait_for(descriptor, events, std::min(deadline, Clock::now() + kTimeBetweenLooks))) {
    if (has_failed) fail("it ended");
    if (Clock::now() >= deadline) throw Error(Error::Kind::kTimeout, "no answer in time");
    // A child of its own may keep the pipe open. What it wrote last gets one more look, and a
    // command that succeeds may have left the work to that child.
    has_failed = has_exited() && exit_status_ != 0;
  }
}

bool ChildProcess::wait_for(int descriptor, short events, Deadline deadline) {
  do {
    pollfd watched[] = {{descriptor, events}, {errors_.get(), POLLIN}};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    poll(watched, 2, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 60'000)));
    if (watched[1].revents != 0) collect_errors();
    if (watched[0].revents != 0) return true;
  } while (Clock::now() < deadline);
  return false;
}

void ChildProcess::collect_errors() {
  char chunk[1 << 16];
  const ssize_t got = ::read(errors_.get(), chunk, sizeof chunk);
  if (got == 0) errors_.reset();
  if (got > 0) error_tail_.append(chunk, got);
  if (error_tail_.size() > kErrorTailSize)
    error_tail_.erase(0, error_tail_.size() - kErrorTailSize);
}

}  // namespace assay::backends
