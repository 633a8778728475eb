#include "harness/cli/signals.h"

#include <atomic>
#include <csignal>

#include "harness/cli/console.h"

namespace assay::cli {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{100};

std::atomic<bool> interrupted = false;

void set_handler(int signal, void (*handler)(int), int flags = 0) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

/// Workers would inherit SIG_IGN, but not a handler.
void do_nothing_on(int signal) {
  set_handler(signal, [](int) {});
}

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

void survive_file_size_limit() { do_nothing_on(SIGXFSZ); }

void catch_interrupts() {
  const auto note = [](int) { interrupted = true; };
  set_handler(SIGINT, note, static_cast<int>(SA_RESETHAND));
  set_handler(SIGTERM, note, static_cast<int>(SA_RESETHAND));
  // A closed terminal sends it twice, and `nohup` asks that it be ignored.
  if (!is_ignored(SIGHUP)) set_handler(SIGHUP, note);
  // A reader of our output that has gone must not cost the files.
  do_nothing_on(SIGPIPE);
}

bool was_interrupted() { return interrupted; }

void save_and_exit(const std::function<void()>& save, ExitStatus status) {
  try {
    save();
  } catch (const std::exception& error) {
    print_message("error", error.what());
  }
  std::_Exit(status);
}

Rescue::Rescue(std::function<void()> save)
    : watcher_(kWatchInterval, [save = std::move(save)] {
        if (was_interrupted()) save_and_exit(save);
      }) {
  catch_interrupts();
}

}  // namespace assay::cli
