#include "harness/suites/suite.h"

#include <strings.h>

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "formats/near_misses.h"
#include "harness/suites/native_format.h"
#include "harness/suites/op_test_format.h"

namespace assay::harness {
namespace {

namespace fs = std::filesystem;

bool is_unpacked_suite(const fs::path& folder) {
  return fs::exists(folder / kNativeManifest) || fs::exists(folder / kOpTestManifest);
}

/// Hidden files and what Finder leaves beside a zip's real contents.
bool is_clutter(const fs::path& path) {
  return path.filename().string().starts_with('.') || path.filename() == "__MACOSX";
}

/// `seen` holds canonical paths, so that neither a repeated PATH nor a link finds a suite twice.
void collect_suite_paths(const fs::path& path, std::set<fs::path>& seen,
                         std::vector<fs::path>& found) {
  if (!fs::exists(path)) bad_input("{}: there is no such file or folder", path.string());
  if (!seen.insert(fs::canonical(path)).second) return;
  if (!fs::is_directory(path) || is_unpacked_suite(path)) return found.push_back(path);
  for (const fs::path& child : std::set<fs::path>(fs::directory_iterator(path), {})) {
    if (!is_clutter(child) && (is_named_zip(child) || fs::is_directory(child))) {
      collect_suite_paths(child, seen, found);
    }
  }
}

std::string default_suite_name(const fs::path& path) {
  return fs::is_directory(path) ? fs::canonical(path).filename() : path.stem();
}

Suite read_manifest(const fs::path& path, bool prefers_converted) {
  const std::unique_ptr<Archive> archive = Archive::open(path);
  Suite suite{.path = path,
              .name = default_suite_name(path),
              .prefers_converted = prefers_converted,
              .checksum = archive->checksum()};
  if (archive->contains(kNativeManifest)) {
    read_native_manifest(archive->read(kNativeManifest), suite);
  } else if (archive->contains(kOpTestManifest)) {
    read_op_test_manifest(archive->read(kOpTestManifest), *archive, suite);
  } else {
    bad_input("this is not a test suite: it has neither {} nor {}", kNativeManifest,
              kOpTestManifest);
  }

  if (suite.name.empty() || suite.name.find('/') != std::string::npos) {
    bad_input("{:?} cannot name a suite: it must not be empty or hold a /", suite.name);
  }
  std::set<std::string_view> names;
  for (const CaseEntry& entry : suite.cases) {
    if (!names.insert(entry.name).second)
      bad_input("two cases are named {:?}; rename one", entry.name);
  }
  return suite;
}

}  // namespace

bool is_named_zip(const fs::path& path) {
  return strcasecmp(path.extension().c_str(), ".zip") == 0;
}

Suite read_suite(const fs::path& path, bool prefers_converted) {
  return with_context([&] { return path.string(); },
                      [&] { return read_manifest(path, prefers_converted); });
}

std::vector<Suite> find_suites(std::span<const fs::path> paths, bool prefers_converted) {
  std::set<fs::path> seen;
  std::vector<fs::path> found;
  for (const fs::path& path : paths) {
    collect_suite_paths(path, seen, found);
    // No suite, but reading it gives the error that says so best.
    if (found.empty() && model_file(path) != path) found.push_back(model_file(path));
  }

  std::vector<Suite> suites;
  suites.reserve(found.size());
  for (const fs::path& path : found) suites.push_back(read_suite(path, prefers_converted));
  std::stable_sort(suites.begin(), suites.end(),
                   [](const Suite& a, const Suite& b) { return a.name < b.name; });
  const auto twin =
      std::adjacent_find(suites.begin(), suites.end(),
                         [](const Suite& a, const Suite& b) { return a.name == b.name; });
  if (twin != suites.end()) {
    bad_input("two suites are named {:?}: {} and {}; rename one, or run them apart", twin->name,
              twin[0].path.string(), twin[1].path.string());
  }
  return suites;
}

}  // namespace assay::harness
