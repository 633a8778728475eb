#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "harness/cli/ticker.h"

namespace assay::cli {

/// Says on standard error what a search is doing, and for how long. A terminal gets one line that
/// changes. A log gets a line for each stage, and one every ten seconds.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine();

  void begin(std::string stage);
  void count_trial();
  /// Writes to standard output, clear of the line.
  void print_above(std::string_view text);

 private:
  using Clock = std::chrono::steady_clock;

  void draw() const;
  void erase() const;

  const bool is_terminal_;
  const Clock::time_point start_ = Clock::now();
  std::string stage_;
  int trials_ = 0;
  Ticker ticker_;  ///< Last, since its thread reads the others.
};

}  // namespace assay::cli
