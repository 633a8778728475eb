#include "harness/cli/status_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "harness/cli/console.h"

namespace assay::cli {

StatusLine::StatusLine()
    : is_terminal_(isatty(STDERR_FILENO) != 0),
      ticker_(std::chrono::milliseconds(is_terminal_ ? 250 : 10'000), [this] { draw(); }) {}

StatusLine::~StatusLine() {
  ticker_.stop();
  erase();
}

void StatusLine::begin(std::string stage) {
  const auto held = ticker_.hold();
  stage_ = std::move(stage);
  draw();
}

void StatusLine::count_trial() {
  const auto held = ticker_.hold();
  ++trials_;
}

void StatusLine::print_above(std::string_view text) {
  const auto held = ticker_.hold();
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
