#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace assay::harness {

inline constexpr std::string_view kNativeManifest = "manifest.json";
inline constexpr std::string_view kOpTestManifest = "manifest.txt";

/// The files of a suite, in a zip or in a folder. One thread uses it at a time.
class Archive {
 public:
  /// An empty path gives one with no file, for a suite that is made in memory.
  static std::unique_ptr<Archive> open(const std::filesystem::path& path);
  virtual ~Archive() = default;

  /// Names are relative to the manifest, and may not lead out of its folder.
  bool contains(std::string_view name) const;
  /// The errors name the file.
  std::string read(std::string_view name) const;
  /// Those of a zip, in its own order.
  virtual std::vector<std::string> names() const { return {}; }
  /// Of the contents of a zip's files, however they are packed. Empty for a folder.
  virtual std::string checksum() const { return ""; }

 private:
  virtual bool has_file(const std::string& normal_name) const = 0;
  virtual std::string read_whole(const std::string& normal_name) const = 0;
};

}  // namespace assay::harness
