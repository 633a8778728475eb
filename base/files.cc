#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

#include "base/fail.h"
#include "base/limits.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void throw_unwritable(const fs::path& path, int error) {
  bad_input("cannot write {}: {}", path.string(), std::strerror(error));
}

/// N, if the path is /proc/self/fd/N by any name of that folder.
std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  const std::string name = path.filename();
  int descriptor = -1;
  std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return descriptor;
}

/// Stops at the name of a descriptor, as /dev/stdout leads to one.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int links = 0; links < kMostLinks && !descriptor_named(path); ++links) {
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / next;
  }
  return path;
}

/// Where the contents are gathered before they take the place of `target`.
fs::path draft_of(const fs::path& target) {
  static std::atomic<int> drafts = 0;
  return target.parent_path() / fmt::format(".assay-{}-{}.tmp", getpid(), drafts++);
}

/// The file behind `path`, so that a symbolic link stays one.
fs::path target_of(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(follow_links(path), error);
  if (error) throw_unwritable(path, error.value());
  return target;
}

/// Gives `draft` the owner and permissions of `target`, if there is one, as far as we may.
void inherit_access(const fs::path& target, const fs::path& draft) {
  struct stat old {};
  if (stat(target.c_str(), &old) != 0) return;
  const bool has_group = chown(draft.c_str(), old.st_uid, old.st_gid) == 0 ||
                         chown(draft.c_str(), geteuid(), old.st_gid) == 0;
  // What the old group was allowed must not pass to another.
  const mode_t lost = has_group ? 0 : S_IRWXG & ~(old.st_mode << 3);
  chmod(draft.c_str(), old.st_mode & 07777 & ~lost);
}

/// These two give errno, or 0.
int write_to(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) contents.remove_prefix(written);
  }
  return 0;
}

int write_all(const fs::path& path, std::string_view contents, bool sync, mode_t mode = 0666) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  if (descriptor < 0) return errno;
  int error = write_to(descriptor, contents);
  if (error == 0 && sync && fsync(descriptor) != 0) error = errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  return error;
}

fs::path target_folder_of(const fs::path& path) {
  const fs::path slashed = target_of(fs::absolute(path));
  return slashed.has_filename() ? slashed : slashed.parent_path();
}

void try_draft(const fs::path& path, const fs::path& target) {
  const fs::path draft = draft_of(target);
  if (const int error = write_all(draft, "", false)) throw_unwritable(path, error);
  std::remove(draft.c_str());
}

}  // namespace

void check_file_size(std::uintmax_t size) {
  if (size > static_cast<std::uintmax_t>(size_limit())) {
    bad_input("its {} bytes are above the size limit of {}", size, size_limit());
  }
}

std::string read_file(const fs::path& path) {
  const auto throw_unreadable = [&] {
    bad_input("cannot read {}: {}", path.string(), std::strerror(errno));
  };
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw_unreadable();
  std::error_code has_no_size;
  const std::uintmax_t size = fs::file_size(path, has_no_size);
  std::string contents;
  const auto name = [&] { return path.string(); };
  if (!has_no_size) {
    with_context(name, [&] {
      check_file_size(size);
      contents.reserve(size);
    });
  }
  char chunk[1 << 16];
  while (const std::size_t got = std::fread(chunk, 1, sizeof chunk, file.get())) {
    with_context(name, [&] { check_file_size(contents.append(chunk, got).size()); });
  }
  if (std::ferror(file.get()) != 0) throw_unreadable();
  with_context(name, [&] { reject_lfs_pointer(contents); });
  return contents;
}

void reject_lfs_pointer(std::string_view file) {
  if (file.starts_with("version https://git-lfs")) {
    bad_input("this is a Git LFS pointer; fetch the file itself with `git lfs pull`");
  }
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return descriptor_named(follow_links(path)) || fs::is_other(path, ignored);
}

void check_writable(const fs::path& path) {
  if (const std::optional<int> descriptor = descriptor_named(follow_links(path))) {
    const int flags = fcntl(*descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) throw_unwritable(path, EBADF);
  }
  if (is_stream(path)) return;
  const fs::path target = target_of(path);
  if (fs::is_directory(target)) throw_unwritable(path, EISDIR);
  try_draft(path, target);
}

void write_file(const fs::path& path, std::string_view contents) {
  if (is_stream(path)) {
    // To open a descriptor's name anew would empty the file behind it.
    const std::optional<int> descriptor = descriptor_named(follow_links(path));
    const int error =
        descriptor ? write_to(*descriptor, contents) : write_all(path, contents, false);
    if (error != 0) throw_unwritable(path, error);
    return;
  }
  const fs::path target = target_of(path);
  const fs::path draft = draft_of(target);
  int error = write_all(draft, contents, true, fs::exists(target) ? 0600 : 0666);
  if (error == 0) inherit_access(target, draft);
  if (error == 0 && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) {
    std::remove(draft.c_str());
    throw_unwritable(path, error);
  }
}

void check_folder_writable(const fs::path& path) {
  const fs::path target = target_folder_of(path);
  if (fs::exists(target) && !fs::is_directory(target)) throw_unwritable(path, ENOTDIR);
  if (fs::exists(target) && !fs::is_empty(target)) throw_unwritable(path, ENOTEMPTY);
  try_draft(path, target);
}

void write_folder(const fs::path& path, const std::map<std::string, std::string>& files) {
  const fs::path target = target_folder_of(path);
  const fs::path draft = draft_of(target);
  if (mkdir(draft.c_str(), 0777) != 0) throw_unwritable(path, errno);
  std::error_code error;
  for (auto file = files.begin(); file != files.end() && !error; ++file) {
    fs::create_directories((draft / file->first).parent_path(), error);
    if (error) break;
    error.assign(write_all(draft / file->first, file->second, true), std::generic_category());
  }
  if (!error) inherit_access(target, draft);
  if (!error) fs::rename(draft, target, error);
  if (error) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    throw_unwritable(path, error.value());
  }
}

}  // namespace assay
