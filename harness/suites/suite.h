#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "harness/suites/archive.h"
#include "harness/suites/case.h"
#include "reports/results/results.h"

namespace assay::harness {

/// A case as its manifest lists it. Its files are read only when it runs.
struct CaseEntry {
  std::string name;
  reports::Parameters parameters;
  Format format = Format::kGraphDef;
  /// Gives one Case, or one for each set of inputs if TensorFlow Lite stored several. Throws if the
  /// case is broken.
  std::function<std::vector<Case>(const Archive&)> load;
};

struct Suite {
  std::filesystem::path path;
  std::string name;
  std::string oracle;
  std::vector<CaseEntry> cases;
  /// An op test of TensorFlow Lite's that has both models runs the .tflite, not the GraphDef.
  bool prefers_converted = false;
  /// That of its archive.
  std::string checksum;
};

/// Whether the name ends in ".zip", in either case.
bool is_named_zip(const std::filesystem::path& path);

/// Reads the manifest of a zip or an unpacked suite, of either format.
Suite read_suite(const std::filesystem::path& path, bool prefers_converted = false);

/// The suites that the paths are, or hold at any depth, sorted by name.
std::vector<Suite> find_suites(std::span<const std::filesystem::path> paths,
                               bool prefers_converted = false);

}  // namespace assay::harness
