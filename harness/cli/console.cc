#include "harness/cli/console.h"

#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "base/fail.h"
#include "base/foreign_text.h"
#include "base/text.h"
#include "reports/render/text.h"

namespace assay::cli {

void print(std::string_view text) {
  const std::string safe = defuse_log_commands(text);
  if (std::fwrite(safe.data(), 1, safe.size(), stdout) != safe.size() || std::fflush(stdout) != 0) {
    bad_input("cannot write to standard output: {}", std::strerror(errno));
  }
}

void print_message(std::string_view kind, std::string_view message) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(message, '\n'))
    lines.push_back(reports::printable(line));
  const std::string text = fmt::format("assay: {}: {}\n", kind, fmt::join(lines, "\n  "));
  std::fputs(defuse_log_commands(text).c_str(), stderr);
}

bool output_takes_color() {
  return isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
}

ProgressBar::ProgressBar() : visible_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs(kClearLine, stderr);
}

void ProgressBar::show(const harness::Progress& progress) const {
  if (!visible_) return;
  constexpr std::size_t kWidth = 30;
  const std::string done(kWidth * progress.cases_done / progress.case_count, '#');
  const std::string line =
      fmt::format("{}[{:.<{}}] {}/{} cases, {} failing", kClearLine, done, kWidth,
                  progress.cases_done, progress.case_count, progress.failures);
  std::fputs(line.c_str(), stderr);
}

}  // namespace assay::cli
