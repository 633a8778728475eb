#pragma once

#include <string_view>

#include "harness/run/runner.h"

namespace assay::cli {

inline constexpr const char* kClearLine = "\r\x1b[K";

/// Writes to standard output. Throws if that fails, as on a full disk.
void print(std::string_view text);
/// "assay: KIND: message" on standard error.
void print_message(std::string_view kind, std::string_view message);

bool output_takes_color();

/// A line on standard error that shows how far a run is, if that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();

  void show(const harness::Progress& progress) const;

 private:
  bool visible_;
};

}  // namespace assay::cli
