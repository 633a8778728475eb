#include "reports/terminal/op_groups.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "reports/support/blame.h"

namespace assay::reports {
namespace {

using Results = std::vector<const Result*>;
using Culprits = std::map<const Result*, std::string>;

/// As the support table has it, so that a graph of many ops counts for the one that fails alone.
Culprits find_culprits(const Report& report, std::string_view backend) {
  const std::vector<Evidence> evidence = gather_evidence(report, backend);
  Culprits culprits;
  for (const auto& [cell, pieces] : assign_blame(evidence).by_cell) {
    for (const Evidence* piece : pieces) {
      const bool fell_short =
          piece->outcome == Support::kFail || piece->outcome == Support::kUnsupported;
      if (fell_short) culprits.emplace(piece->result, cell.first);
    }
  }
  return culprits;
}

std::optional<std::string> op_to_blame(const Result& result, const Culprits& culprits) {
  const auto layer = std::ranges::find(result.layers, result.first_wrong_layer, &LayerResult::name);
  if (layer != result.layers.end()) return layer->op;
  if (const auto found = culprits.find(&result); found != culprits.end()) return found->second;
  if (result.ops.size() == 1) return result.ops[0];
  return std::nullopt;
}

std::string suite_label(const Result& result) { return "suite " + result.suite; }

void add_groups(const Report& report, std::string_view backend, std::vector<OpGroup>& groups) {
  Results failures;
  std::map<std::string, Results> cases_by_label;
  for (const Result& result : report.results) {
    if (result.backend != backend) continue;
    if (result.status != Status::kPass && !result.expected) failures.push_back(&result);
    cases_by_label[suite_label(result)].push_back(&result);
    for (const std::string& op : result.ops) cases_by_label[op].push_back(&result);
  }
  if (failures.empty()) return;

  const Culprits culprits = find_culprits(report, backend);
  std::map<std::pair<std::string, Status>, Results> sorted;
  for (const Result* result : failures) {
    const std::string label = op_to_blame(*result, culprits).value_or(suite_label(*result));
    const bool is_listed = label == suite_label(*result) || std::ranges::count(result->ops, label);
    if (!is_listed) cases_by_label[label].push_back(result);
    sorted[{label, result->status}].push_back(result);
  }
  for (auto& [key, results] : sorted) {
    const std::string& label = key.first;
    FailureGroup group = make_group(std::move(results), cases_by_label[label]);
    const bool only_repeats_label = group.shared.size() == 1 && group.shared[0].second == label;
    if (only_repeats_label) group.shared.clear();
    groups.push_back({label, std::move(group)});
  }
}

}  // namespace

std::vector<OpGroup> group_by_op(const Report& report) {
  std::vector<OpGroup> groups;
  for (const Backend& backend : report.backends) add_groups(report, backend.name, groups);
  std::ranges::stable_sort(groups, {}, [](const OpGroup& group) {
    const Result& first = group.failures.first();
    return std::tuple(first.is_acceptable(), first.status == Status::kInconclusive,
                      first.status == Status::kUnsupported, -std::ssize(group.failures.results));
  });
  return groups;
}

}  // namespace assay::reports
