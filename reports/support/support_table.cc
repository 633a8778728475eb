#include "reports/support/support_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/support/blame.h"
#include "reports/support/conditions.h"

namespace assay::reports {
namespace {

/// Any other comes after these.
constexpr std::string_view kDtypeOrder[] = {
    "float32", "float16", "bfloat16",  "float64",    "hybrid", "int8",
    "uint8",   "int16",   "uint16",    "int32",      "uint32", "int64",
    "uint64",  "bool",    "complex64", "complex128", "string"};

Shortfall first_shortfall(const Evidence& piece) {
  return {.outcome = piece.outcome,
          .example = fmt::format("{}/{}", piece.result->suite, piece.result->case_name)};
}

CaseValues values_in_cell(const Evidence& piece, const CellKey& cell) {
  CaseValues values{.parameters = piece.result->parameters};
  for (const OpUse& use : piece.uses) {
    if (use.op != cell.first || use.dtype != cell.second) continue;
    values.attributes.insert(values.attributes.end(), use.attributes.begin(), use.attributes.end());
  }
  return values;
}

SupportCell tabulate_cell(const CellKey& key, const std::vector<const Evidence*>& pieces) {
  std::map<Support, std::vector<CaseValues>> cases;
  for (const Evidence* piece : pieces) cases[piece->outcome].push_back(values_in_cell(*piece, key));
  const std::vector<CaseValues>& passes = cases[Support::kPass];

  SupportCell cell{.op = key.first, .dtype = key.second, .pass_count = std::ssize(passes)};
  for (const Support outcome : {Support::kFail, Support::kBorrowed, Support::kUnsupported}) {
    if (!cases.contains(outcome)) continue;
    Shortfall shortfall = first_shortfall(**std::ranges::find(pieces, outcome, &Evidence::outcome));
    shortfall.case_count = std::ssize(cases[outcome]);
    shortfall.conditions = find_conditions(cases[outcome], passes);
    cell.shortfalls.push_back(std::move(shortfall));
  }
  if (!cell.shortfalls.empty()) {
    cell.support = passes.empty() ? cell.shortfalls[0].outcome : Support::kPartly;
  }
  return cell;
}

std::vector<Combination> tabulate_combinations(const std::vector<const Evidence*>& pieces) {
  std::map<std::pair<std::set<std::string>, Support>, Shortfall> groups;
  for (const Evidence* piece : pieces) {
    std::set<std::string> ops;
    for (const OpUse& use : piece->uses) ops.insert(use.op);
    if (ops.size() > 1) ops.erase("Const");
    ++groups.try_emplace({ops, piece->outcome}, first_shortfall(*piece)).first->second.case_count;
  }
  std::vector<Combination> combinations;
  for (const auto& [key, shortfall] : groups) {
    combinations.push_back({{key.first.begin(), key.first.end()}, shortfall});
  }
  std::ranges::stable_sort(combinations, std::greater(), [](const Combination& combination) {
    return std::pair(combination.shortfall.outcome, combination.shortfall.case_count);
  });
  return combinations;
}

SupportTable tabulate_backend(const Report& report, const Backend& backend) {
  const std::vector<Evidence> evidence = gather_evidence(report, backend.name);
  const Blame blame = assign_blame(evidence);
  SupportTable table{.backend = backend.name,
                     .version = backend.version,
                     .combinations = tabulate_combinations(blame.shared)};
  std::set<std::string> dtypes, undecided;
  for (const Evidence& piece : evidence) {
    for (const CellKey& cell : piece.subjects()) undecided.insert(cell.first);
  }
  for (const auto& [key, pieces] : blame.by_cell) {
    table.cells.push_back(tabulate_cell(key, pieces));
    undecided.erase(key.first);
    dtypes.insert(key.second);
  }
  table.undecided.assign(undecided.begin(), undecided.end());
  table.dtypes.assign(dtypes.begin(), dtypes.end());
  std::ranges::stable_sort(table.dtypes, {}, [](std::string_view dtype) {
    return std::ranges::find(kDtypeOrder, dtype);
  });
  return table;
}

}  // namespace

std::string_view to_string(Support support) {
  constexpr std::string_view kNames[] = {"pass", "borrowed", "unsupported", "fail", "partly"};
  return kNames[static_cast<int>(support)];
}

std::vector<SupportTable> tabulate_support(const Report& report) {
  std::vector<SupportTable> tables;
  for (const Backend& backend : report.backends)
    tables.push_back(tabulate_backend(report, backend));
  std::stable_partition(tables.begin(), tables.end(),
                        [](const auto& table) { return table.backend != "reference"; });
  return tables;
}

std::string describe_conditions(const Shortfall& shortfall) {
  std::vector<std::string> parts;
  std::int64_t others = shortfall.case_count;
  for (const Condition& condition : shortfall.conditions) {
    std::vector<std::string> values;
    for (const auto& [name, value] : condition.values) {
      values.push_back(fmt::format("{}={}", name, value));
    }
    const bool is_all = condition.case_count == shortfall.case_count;
    parts.push_back(fmt::format("{} with {}", is_all ? "all" : fmt::to_string(condition.case_count),
                                fmt::join(values, " and ")));
    others -= condition.case_count;
  }
  if (!parts.empty() && others > 0) {
    parts.push_back(fmt::format("{} other{}", others, others == 1 ? "" : "s"));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace assay::reports
