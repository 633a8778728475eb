#include "harness/cli/status_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "harness/cli/console.h"

namespace assay::cli {

StatusLine::StatusLine() : is_terminal_(isatty(STDERR_FILENO) != 0) {
  ticker_ = std::thread([this] {
    const std::chrono::milliseconds period(is_terminal_ ? 250 : 10'000);
    std::unique_lock lock(mutex_);
    while (!ended_.wait_for(lock, period, [this] { return has_ended_; })) draw();
  });
}

StatusLine::~StatusLine() {
  {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
  }
  ended_.notify_one();
  ticker_.join();
  erase();
}

void StatusLine::begin(std::string stage) {
  const std::scoped_lock lock(mutex_);
  stage_ = std::move(stage);
  draw();
}

void StatusLine::count_trial() {
  const std::scoped_lock lock(mutex_);
  ++trials_;
}

void StatusLine::print_above(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase();
  print(text);
}

void StatusLine::draw() const {
  if (stage_.empty()) return;
  erase();
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start_);
  const std::string line = fmt::format("[{} s, {} trials] {}{}", seconds.count(), trials_, stage_,
                                       is_terminal_ ? "" : "\n");
  std::fputs(line.c_str(), stderr);
}

void StatusLine::erase() const {
  if (is_terminal_) std::fputs(kClearLine, stderr);
}

}  // namespace assay::cli
