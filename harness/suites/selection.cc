#include "harness/suites/selection.h"

#include <algorithm>
#include <charconv>

#include "base/fail.h"

namespace assay::harness {
reports::Shard parse_shard(std::string_view text) {
  reports::Shard shard{.index = -1, .count = 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, shard.index).ptr;
  const bool parsed =
      slash != end && *slash == '/' && std::from_chars(slash + 1, end, shard.count).ptr == end;
  if (!parsed || shard.index < 0 || shard.index >= shard.count) {
    bad_input("{:?} is not a shard, which is I/N with I from 0 to N-1", text);
  }
  return shard;
}

bool CaseFilter::takes_all() const {
  return excludes.empty() && (includes.empty() || std::ranges::count(includes, "*") > 0);
}

CaseNames list_names(std::span<const Suite> suites) {
  CaseNames names;
  for (const Suite& suite : suites) {
    for (const CaseEntry& entry : suite.cases) names.insert(Selected{&suite, &entry}.full_name());
  }
  return names;
}

std::vector<Selected> select_cases(std::span<const Suite> suites, const CaseFilter& filter) {
  const CaseNames names = list_names(suites);
  if (names.empty()) bad_input("no case is selected: the paths hold no suite with a case");
  const GlobSet includes(filter.includes, names), excludes(filter.excludes, names);
  std::vector<Selected> selection;
  for (const Suite& suite : suites) {
    for (const CaseEntry& entry : suite.cases) {
      const Selected candidate{&suite, &entry};
      if (filter.includes.empty() || !includes.matching(candidate.full_name()).empty()) {
        selection.push_back(candidate);
      }
    }
  }
  if (selection.empty()) {
    bad_input("no case is selected: {:?} matches no SUITE/CASE of {}",
              fmt::join(filter.includes, " or "), names.size());
  }
  const std::size_t excluded = std::erase_if(selection, [&](const Selected& selected) {
    return !excludes.matching(selected.full_name()).empty();
  });
  if (selection.empty()) bad_input("no case is selected: --exclude leaves none of {}", excluded);
  return selection;
}

// FNV-1a, since std::hash differs from one library to the next.
std::string digest_selection(std::span<const Selected> cases) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const Selected& selected : cases) {
    const std::string line =
        fmt::format("{} {}\n", selected.full_name(), to_string(selected.entry->format));
    for (const unsigned char byte : line) hash = (hash ^ byte) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

std::vector<Selected> take_shard(std::span<const Selected> cases, const reports::Shard& shard) {
  std::vector<Selected> taken;
  for (std::size_t i = shard.index; i < cases.size(); i += shard.count) taken.push_back(cases[i]);
  if (taken.empty())
    bad_input("no case is selected: {} cases leave this shard empty", cases.size());
  return taken;
}

Selected select_one_case(std::span<const Suite> suites, std::string_view name) {
  std::vector<Selected> exact;
  std::vector<Selected> matching;
  for (const Selected& candidate : select_cases(suites)) {
    const std::string full_name = candidate.full_name();
    if (candidate.entry->name == name || full_name == name) exact.push_back(candidate);
    if (matches_glob(name, candidate.entry->name) || matches_glob(name, full_name))
      matching.push_back(candidate);
  }
  const std::vector<Selected>& found = exact.empty() ? matching : exact;
  if (found.empty()) bad_input("no case is named {:?}; `assay list` shows the names", name);
  if (found.size() > 1) {
    bad_input("{} cases match, among them {:?} and {:?}; pick one with --case", found.size(),
              found[0].full_name(), found[1].full_name());
  }
  return found[0];
}

std::string describe(const Selected& selected) {
  return fmt::format("{}: case \"{}\"", selected.suite->path.string(), selected.entry->name);
}

Case load_case(const Selected& selected) {
  return with_context(
      [&] { return describe(selected); },
      [&] { return selected.entry->load(*Archive::open(selected.suite->path)).at(0); });
}

}  // namespace assay::harness
