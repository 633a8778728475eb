#include "harness/suites/archive.h"

#include <zip.h>

#include <algorithm>
#include <fstream>
#include <unordered_map>
#include <vector>

#include "base/fail.h"
#include "base/files.h"
#include "formats/near_misses.h"
#include "formats/tflite/file.h"

namespace assay::harness {
namespace {

namespace fs = std::filesystem;

/// With forward slashes, and without "." or a ".." that can be resolved.
std::string normal_name(std::string_view name) {
  std::string normal(name);
  std::replace(normal.begin(), normal.end(), '\\', '/');
  const bool is_normal =
      normal.find("./") == std::string::npos && normal.find("//") == std::string::npos;
  return is_normal ? normal : fs::path(normal).lexically_normal().string();
}

bool leads_outside(std::string_view relative) {
  return relative.starts_with('/') || relative.starts_with("../") || relative == "..";
}

class EmptyArchive : public Archive {
  bool has_file(const std::string&) const override { return false; }
  std::string read_whole(const std::string&) const override { return {}; }
};

class FolderArchive : public Archive {
 public:
  explicit FolderArchive(const fs::path& root) : root_(fs::canonical(root)) {}

 private:
  bool has_file(const std::string& name) const override {
    std::error_code ignored;
    return fs::is_regular_file(root_ / name, ignored);
  }

  std::string read_whole(const std::string& name) const override {
    const fs::path target = fs::canonical(root_ / name);
    if (leads_outside(target.lexically_relative(root_).string())) {
      bad_input("it is a link to outside the suite");
    }
    return read_file(target);
  }

  fs::path root_;
};

class ZipArchive : public Archive {
 public:
  explicit ZipArchive(const fs::path& path) : zip_(open_zip(path), zip_discard) {
    const zip_int64_t count = zip_get_num_entries(zip_.get(), 0);
    for (zip_int64_t i = 0; i < count; ++i) {
      if (const char* name = zip_get_name(zip_.get(), i, 0)) entries_[normal_name(name)] = i;
    }
    root_ = find_root();
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> ordered(zip_get_num_entries(zip_.get(), 0));
    for (const auto& [name, index] : entries_) ordered[index] = name;
    return ordered;
  }

  std::string checksum() const override {
    std::uint64_t sum = 0;
    for (const auto& [name, index] : entries_) {
      zip_stat_t stat;
      if (name.starts_with(root_) && zip_stat_index(zip_.get(), index, 0, &stat) == 0) {
        sum += stat.crc * (stat.size + 1);
      }
    }
    return fmt::format("{:016x}", sum);
  }

 private:
  static zip_t* open_zip(const fs::path& path) {
    std::string start(kTellingBytes, '\0');
    std::ifstream(path).read(start.data(), std::ssize(start));
    // A model with its labels appended would open as a zip.
    if (tflite::is_tflite(start)) {
      bad_input("this is a TensorFlow Lite model; `assay record` makes a suite from it");
    }
    int code = 0;
    if (zip_t* zip = zip_open(path.c_str(), ZIP_RDONLY, &code)) return zip;
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string reason = zip_error_strerror(&error);
    zip_error_fini(&error);

    reject_lfs_pointer(start);
    if (start.starts_with("PK")) bad_input("cannot open it as a zip: it is truncated or corrupt");
    reject_other_models(start);
    const bool is_graph = path.extension() == ".pb" || path.extension() == ".pbtxt";
    bad_input("cannot open it as a zip: {}{}", reason,
              is_graph ? "; `assay record` makes a suite from a graph" : "");
  }

  /// The folder of the shallowest manifest, since zipping a folder again puts everything inside
  /// one.
  std::string find_root() const {
    std::vector<std::string> roots;
    for (const auto& entry : entries_) {
      const std::string& name = entry.first;
      const std::size_t folder_size = name.rfind('/') + 1;
      const std::string_view file = std::string_view(name).substr(folder_size);
      if (file == kNativeManifest || file == kOpTestManifest)
        roots.push_back(name.substr(0, folder_size));
    }
    std::sort(roots.begin(), roots.end());
    for (const std::string& root : roots) {
      if (!root.starts_with(roots[0])) {
        bad_input("it holds several suites, in {} and {}; unpack it and run the folder", roots[0],
                  root);
      }
    }
    return roots.empty() ? "" : roots[0];
  }

  bool has_file(const std::string& name) const override { return entries_.contains(root_ + name); }

  std::string read_whole(const std::string& name) const override {
    const zip_int64_t index = entries_.at(root_ + name);
    zip_stat_t stat;
    if (zip_stat_index(zip_.get(), index, 0, &stat) != 0) bad_input("{}", zip_strerror(zip_.get()));
    check_file_size(stat.size);
    // Deflate shrinks nothing further than this, so a larger size is a lie and is not allocated.
    constexpr zip_uint64_t kBestDeflation = 1032;
    if (stat.comp_method <= ZIP_CM_DEFLATE && stat.size / kBestDeflation > stat.comp_size) {
      bad_input("the entry is corrupt: its size is wrong");
    }
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(zip_.get(), index, 0), zip_fclose);
    if (!file) bad_input("{}", zip_strerror(zip_.get()));

    // Reading one byte more reaches the end, where libzip checks the CRC.
    std::string contents(stat.size, '\0');
    char extra = 0;
    if (zip_fread(file.get(), contents.data(), stat.size) != std::ssize(contents) ||
        zip_fread(file.get(), &extra, 1) != 0) {
      const bool has_reason = zip_error_code_zip(zip_file_get_error(file.get())) != ZIP_ER_OK;
      bad_input("the entry is corrupt: {}",
                has_reason ? zip_file_strerror(file.get()) : "its size is wrong");
    }
    return contents;
  }

  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_;
  std::unordered_map<std::string, zip_int64_t> entries_;
  std::string root_;
};

}  // namespace

std::unique_ptr<Archive> Archive::open(const fs::path& path) {
  if (path.empty()) return std::make_unique<EmptyArchive>();
  if (fs::is_directory(path)) return std::make_unique<FolderArchive>(path);
  return std::make_unique<ZipArchive>(path);
}

bool Archive::contains(std::string_view name) const {
  const std::string normal = normal_name(name);
  return !leads_outside(normal) && has_file(normal);
}

std::string Archive::read(std::string_view name) const {
  return with_context([&] { return name; },
                      [&] {
                        const std::string normal = normal_name(name);
                        if (leads_outside(normal)) bad_input("the path leads outside the suite");
                        if (!has_file(normal)) bad_input("the suite has no such file");
                        std::string contents = read_whole(normal);
                        reject_lfs_pointer(contents);
                        return contents;
                      });
}

}  // namespace assay::harness
