#include "backends/protocol/signals.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace assay::backends {
namespace {

struct SignalRow {
  int number;
  std::string_view name;
  std::string_view meaning;
  bool is_crash = false;
};

// Only glibc has a function that names a signal.
constexpr SignalRow kSignals[] = {
    {SIGABRT, "SIGABRT", "Aborted", true},
    {SIGBUS, "SIGBUS", "Bus error", true},
    {SIGFPE, "SIGFPE", "Floating point exception", true},
    {SIGILL, "SIGILL", "Illegal instruction", true},
    {SIGSEGV, "SIGSEGV", "Segmentation fault", true},
    {SIGSYS, "SIGSYS", "Bad system call", true},
    {SIGTRAP, "SIGTRAP", "Trace/breakpoint trap", true},
    {SIGXCPU, "SIGXCPU", "CPU time limit exceeded", true},
    {SIGXFSZ, "SIGXFSZ", "File size limit exceeded", true},
    {SIGALRM, "SIGALRM", "Alarm clock"},
    {SIGHUP, "SIGHUP", "Hangup"},
    {SIGINT, "SIGINT", "Interrupt"},
    {SIGKILL, "SIGKILL", "Killed"},
    {SIGPIPE, "SIGPIPE", "Broken pipe"},
    {SIGQUIT, "SIGQUIT", "Quit"},
    {SIGTERM, "SIGTERM", "Terminated"},
    {SIGUSR1, "SIGUSR1", "User defined signal 1"},
    {SIGUSR2, "SIGUSR2", "User defined signal 2"},
};

constexpr std::string_view kAnnouncement = "assay-worker: dying of ";

pid_t announcing_process = 0;

void announce_and_die(int number) {
  for (const SignalRow& row : kSignals) {
    // A child that a backend forks has this handler too, and its crash is not the worker's.
    if (row.number != number || getpid() != announcing_process) continue;
    char line[64];
    std::size_t size = kAnnouncement.copy(line, kAnnouncement.size());
    size += row.name.copy(line + size, row.name.size());
    line[size++] = '\n';
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line, size);
  }
  signal(number, SIG_DFL);
  raise(number);
}

}  // namespace

std::optional<std::string> describe_signal(int number) {
  for (const SignalRow& row : kSignals) {
    if (row.number != number) continue;
    return fmt::format("signal {} ({}, {})", number, row.name, row.meaning);
  }
  return std::nullopt;
}

void announce_crashes() {
  announcing_process = getpid();
  // After a stack overflow, the handler needs a stack of its own.
  alignas(16) static char spare_stack[1 << 16];
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {};
    stack.ss_sp = spare_stack;
    stack.ss_size = sizeof spare_stack;
    sigaltstack(&stack, nullptr);
  }
  for (const SignalRow& row : kSignals) {
    struct sigaction action {};
    sigaction(row.number, nullptr, &action);
    if (!row.is_crash || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = announce_and_die;
    action.sa_flags = SA_ONSTACK;
    sigaction(row.number, &action, nullptr);
  }
}

std::optional<std::string> take_announced_signal(std::string& errors) {
  for (const SignalRow& row : kSignals) {
    const std::string line = fmt::format("{}{}\n", kAnnouncement, row.name);
    if (const std::size_t start = errors.rfind(line); start != std::string::npos) {
      errors.erase(start, line.size());
      return describe_signal(row.number);
    }
  }
  return std::nullopt;
}

}  // namespace assay::backends
