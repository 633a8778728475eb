#include "harness/cli/file_uses.h"

#include <algorithm>

#include "base/fail.h"
#include "base/files.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;

fs::path resolve(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : resolved;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return resolve(a) == resolve(b) || fs::equivalent(a, b, ignored);
}

/// A report may lie in a suite's folder, but not take the place of what a suite or a model is made
/// of.
bool is_part_of(const fs::path& file, const fs::path& folder) {
  constexpr std::string_view kParts[] = {".npy", ".pb", ".pbtxt", ".tflite", ".bin", ".inputs"};
  const fs::path inner = resolve(file), outer = resolve(folder);
  std::error_code ignored;
  return std::ranges::mismatch(outer, inner).in1 == outer.end() && fs::exists(inner, ignored) &&
         (inner.stem() == "manifest" || std::ranges::count(kParts, inner.extension().string()) > 0);
}

}  // namespace

void FileUses::reads(std::string role, const fs::path& path, std::string updater) {
  if (!path.empty()) inputs_.push_back({std::move(role), path, std::move(updater)});
}

void FileUses::writes(std::string flag, const fs::path& path) {
  if (!path.empty() && !is_stream(path)) outputs_.push_back({std::move(flag), path});
}

void FileUses::check() const {
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    for (const Use& input : inputs_) {
      if (input.updater == output->role) continue;
      if (is_same_file(output->path, input.path) || is_part_of(output->path, input.path)) {
        bad_input("{} {} would overwrite {} {}", output->role, output->path.string(), input.role,
                  input.path.string());
      }
    }
    for (auto earlier = outputs_.begin(); earlier != output; ++earlier) {
      if (is_same_file(earlier->path, output->path)) {
        bad_input("{} and {} both name {}; give each its own file", earlier->role, output->role,
                  output->path.string());
      }
    }
  }
}

}  // namespace assay::cli
