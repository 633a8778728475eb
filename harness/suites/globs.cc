#include "harness/suites/globs.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace assay::harness {
namespace {

/// How many bytes the first UTF-8 character of `text` takes.
std::size_t first_character_size(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  return size;
}

/// The text between the wildcards.
std::vector<std::string_view> literal_pieces(std::string_view glob) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < glob.size();) {
    const std::size_t end = std::min(glob.find_first_of("*?", start), glob.size());
    if (end > start) pieces.push_back(glob.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

/// Adds the values of each key that `text` starts with.
void collect_prefixes(const auto& index, std::string_view text, std::set<std::size_t>& found) {
  for (auto after = index.upper_bound(text); after != index.begin();) {
    const auto& [key, values] = *std::prev(after);
    if (text.starts_with(key)) {
      found.insert(values.begin(), values.end());
      --after;
    } else {
      text = text.substr(0, std::ranges::mismatch(text, key).in1 - text.begin());
      after = index.upper_bound(text);
    }
  }
}

}  // namespace

// fnmatch() would treat the brackets in case names as special, and its `?` depends on the locale.
bool matches_glob(std::string_view glob, std::string_view text) {
  // Where to resume if the text after the last `*` turns out not to match here.
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!text.empty()) {
    if (glob.starts_with('*')) {
      glob.remove_prefix(1);
      retry = {glob, text};
    } else if (glob.starts_with('?') || glob.starts_with(text[0])) {
      text.remove_prefix(glob[0] == '?' ? first_character_size(text) : 1);
      glob.remove_prefix(1);
    } else if (retry) {
      retry->second.remove_prefix(1);
      std::tie(glob, text) = *retry;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*') == std::string_view::npos;
}

GlobSet::GlobSet(std::vector<std::string> globs, const CaseNames& names)
    : globs_(std::move(globs)) {
  std::map<std::string_view, int> sharers;
  for (const std::string& glob : globs_) {
    for (const std::string_view piece : literal_pieces(glob)) ++sharers[piece];
  }
  const auto rarest_then_longest = [&](std::string_view piece) {
    return std::pair(sharers.at(piece), -std::ssize(piece));
  };
  for (std::size_t i = 0; i < globs_.size(); ++i) {
    const std::string& glob = globs_[i];
    if (names.contains(glob) || glob.find_first_of("*?") == std::string::npos) {
      by_name_[glob].push_back(i);
      continue;
    }
    const std::vector<std::string_view> pieces = literal_pieces(glob);
    const auto key = std::ranges::min_element(pieces, {}, rarest_then_longest);
    by_piece_[std::string(key == pieces.end() ? "" : *key)].push_back(i);
  }
}

std::vector<std::size_t> GlobSet::matching(std::string_view name) const {
  std::set<std::size_t> found;
  for (std::size_t start = 0; start <= name.size(); ++start) {
    collect_prefixes(by_piece_, name.substr(start), found);
  }
  std::erase_if(found, [&](std::size_t i) { return !matches_glob(globs_[i], name); });
  if (const auto named = by_name_.find(name); named != by_name_.end()) {
    found.insert(named->second.begin(), named->second.end());
  }
  return {found.begin(), found.end()};
}

}  // namespace assay::harness
