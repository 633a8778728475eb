#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace assay::harness {

/// Only `*` and `?` are special, and `*` crosses `/`.
bool matches_glob(std::string_view glob, std::string_view text);

/// Each is "SUITE/CASE".
using CaseNames = std::set<std::string, std::less<>>;

/// Globs of cases, indexed so that a name is tried against few of them.
class GlobSet {
 public:
  /// A glob that is one of the `names` means that case alone, even if it holds a `*` or `?`.
  GlobSet(std::vector<std::string> globs, const CaseNames& names);

  /// The positions of the globs that match, in order.
  std::vector<std::size_t> matching(std::string_view name) const;

 private:
  using Index = std::map<std::string, std::vector<std::size_t>, std::less<>>;

  std::vector<std::string> globs_;
  Index by_name_;
  /// Each other glob, under one piece of text that all of its matches hold.
  Index by_piece_;
};

}  // namespace assay::harness
