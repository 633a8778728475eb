#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace assay {

/// The whole file. Throws, naming it, if it cannot be read, is above the size limit, or is only a
/// Git LFS pointer.
std::string read_file(const std::filesystem::path& path);
/// Throws if the contents are only a Git LFS pointer.
void reject_lfs_pointer(std::string_view file);

/// Throws unless `size` bytes are within the size limit.
void check_file_size(std::uintmax_t size);

/// Whether it is a device, a pipe or an open descriptor such as /dev/stdout, which are added to and
/// not replaced.
bool is_stream(const std::filesystem::path& path);

/// Throws if write_file() could not create `path`, so that a long run is not wasted.
void check_writable(const std::filesystem::path& path);
/// Likewise for write_folder().
void check_folder_writable(const std::filesystem::path& path);

/// Writes the file whole or not at all: on any error, what was there stays. A file that is
/// replaced keeps its permissions.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Makes a folder of `files`, whose keys are relative paths, whole or not at all. Throws if `path`
/// exists and is not an empty folder.
void write_folder(const std::filesystem::path& path,
                  const std::map<std::string, std::string>& files);

}  // namespace assay
