#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace assay::cli {

/// The files that one call reads and writes, so that a slip on the command line destroys none.
class FileUses {
 public:
  /// `role` names it in the error, as "the suite" or "--json". An empty path is no file.
  /// The flag `updater` may replace it.
  void reads(std::string role, const std::filesystem::path& path, std::string updater = "");
  void writes(std::string flag, const std::filesystem::path& path);

  /// Throws if an output would replace an input, a file in an input folder, or another output.
  void check() const;

 private:
  struct Use {
    std::string role;
    std::filesystem::path path;
    std::string updater;
  };

  std::vector<Use> inputs_;
  std::vector<Use> outputs_;
};

}  // namespace assay::cli
