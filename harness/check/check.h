#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "harness/record/recording.h"
#include "harness/run/runner.h"

namespace assay::harness {

struct CheckRequest {
  /// Its `graph` may be any kind of model.
  RecordRequest model;
  /// For read_input_files().
  std::vector<std::string> input_files;
  std::vector<BackendSpec> backends;
  RunSettings settings;
  /// Where the reduced case of the first backend that fails goes. The others' go beside it.
  std::filesystem::path reduced;
  /// Whether a report will show each layer's time.
  bool times_layers = false;
};

struct Checked {
  reports::Report report;
  /// For a person to read: how each backend's layers fared, and what was reduced.
  std::string summary;
};

/// Judges one model on each backend, as a whole and layer by layer, and times it. Timing and
/// reducing can take minutes, so `observe` sees the findings so far before each backend's turn.
Checked check_model(CheckRequest request, const std::function<void(const Checked&)>& observe);

}  // namespace assay::harness
