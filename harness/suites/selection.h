#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/suites/globs.h"
#include "harness/suites/suite.h"

namespace assay::harness {

/// Reads "I/N".
reports::Shard parse_shard(std::string_view text);

struct Selected {
  /// "SUITE/CASE".
  std::string full_name() const { return suite->name + "/" + entry->name; }

  const Suite* suite;
  const CaseEntry* entry;
};

/// Globs of SUITE/CASE. A case must match one of `includes`, if there are any, and none of
/// `excludes`.
struct CaseFilter {
  /// Whether it would, whatever the cases.
  bool takes_all() const;

  std::vector<std::string> includes;
  std::vector<std::string> excludes;
};

CaseNames list_names(std::span<const Suite> suites);

/// Throws if the filter leaves no case.
std::vector<Selected> select_cases(std::span<const Suite> suites, const CaseFilter& filter = {});

/// The same for two selections that have the same cases in the same order, on any machine.
std::string digest_selection(std::span<const Selected> cases);

/// The cases are dealt out to the shards in turn. Throws if this one gets none.
std::vector<Selected> take_shard(std::span<const Selected> cases, const reports::Shard& shard);

/// The one case that `name` picks: by its own name, or else as a glob of CASE or SUITE/CASE.
Selected select_one_case(std::span<const Suite> suites, std::string_view name);

/// `conv.zip: case "stride=2"`, as errors name it.
std::string describe(const Selected& selected);

/// The selected case, with its first set of inputs.
Case load_case(const Selected& selected);

}  // namespace assay::harness
