#include "harness/minimize/output_files.h"

#include <algorithm>
#include <cctype>

#include "base/fail.h"
#include "base/files.h"
#include "formats/npy/npy.h"

namespace assay::harness {
namespace {

/// A tensor's name may hold anything, so its number is what keeps two files apart.
std::string file_stem(std::size_t position, std::string name) {
  constexpr std::size_t kLongest = 80;
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > '~' || !std::isalnum(c); }, '_');
  return fmt::format("{}-{}", position, name.substr(0, kLongest));
}

}  // namespace

void save_outputs(const Case& test, std::span<const Tensor> actual,
                  const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  for (std::size_t i = 0; i < test.output_names.size(); ++i) {
    const std::string stem = file_stem(i, test.output_names[i]);
    if (i < actual.size()) files[stem + ".actual.npy"] = serialize_npy(actual[i]);
    if (i < test.expected.size()) files[stem + ".expected.npy"] = serialize_npy(test.expected[i]);
  }
  write_folder(folder, files);
}

}  // namespace assay::harness
