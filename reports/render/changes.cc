#include "reports/render/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "reports/render/phrases.h"
#include "reports/render/text.h"

namespace assay::reports {
namespace {

using ResultKey = std::tuple<std::string_view, std::string_view, std::string_view>;

ResultKey key_of(const Result& result) { return {result.suite, result.case_name, result.backend}; }

bool is_failure(const Result& result) {
  return result.status > Status::kInconclusive || result.strict;
}

void find_growth(const Result& before, const Result& after, double factor, Changes& changes) {
  for (const OutputResult& now : after.outputs) {
    for (const OutputResult& then : before.outputs) {
      if (then.name == now.name && now.max_abs > factor * then.max_abs) {
        changes.grown.push_back({&after, now.name, then.max_abs, now.max_abs});
      }
    }
  }
}

/// The name of the first layer that the backend ran itself before, and leaves to another now.
std::string find_lost_layer(const Result& before, const Result& after) {
  std::set<std::string_view> own;
  for (const LayerResult& layer : before.layers) {
    if (layer.borrowed == false) own.insert(layer.name);
  }
  for (const LayerResult& layer : after.layers) {
    if (layer.borrowed == true && own.contains(layer.name)) return layer.name;
  }
  return "";
}

bool borrows_more(const Result& before, const Result& after) {
  return !is_failure(before) && !is_failure(after) &&
         (after.fallback_nodes > before.fallback_nodes || !find_lost_layer(before, after).empty());
}

void classify_change(const Result& before, const Result& after, double factor, Changes& changes) {
  if (borrows_more(before, after)) changes.newly_borrowed.push_back({&before, &after});
  if (before.status == after.status) {
    find_growth(before, after, factor, changes);
  } else if (is_failure(after) && !is_failure(before)) {
    changes.new_failures.push_back({&before, &after});
  } else if (is_failure(before) && after.status == Status::kPass) {
    changes.fixes.push_back({&before, &after});
  } else {
    changes.other_statuses.push_back({&before, &after});
  }
}

std::string describe_change(const Change& change) {
  const Result& latest = change.after ? *change.after : *change.before;
  std::string text = fmt::format("  {}: ", name_result(latest));
  if (change.before && change.after)
    text += fmt::format("{} -> ", to_string(change.before->status));
  text += fmt::format("{}{}\n", to_string(latest.status), latest.expected ? ", as expected" : "");
  if (change.after && !latest.is_acceptable()) text += describe_result(latest, "    ");
  return text;
}

std::string describe_growth(const Growth& growth) {
  return fmt::format("  {}: \"{}\" {:.2g} -> {:.2g}\n", name_result(*growth.result),
                     printable(growth.output), growth.before, growth.after);
}

std::string describe_borrowing(const Change& change) {
  const std::string layer = find_lost_layer(*change.before, *change.after);
  return fmt::format("  {}: {} -> {} borrowed nodes{}\n", name_result(*change.after),
                     change.before->fallback_nodes, change.after->fallback_nodes,
                     layer.empty() ? "" : fmt::format(", among them \"{}\"", printable(layer)));
}

}  // namespace

bool Changes::has_regression() const {
  const auto is_red = [](const Change& change) { return !change.after->is_acceptable(); };
  const auto turned_red = [&](const Change& change) {
    return change.before->is_acceptable() && is_red(change);
  };
  return std::ranges::any_of(new_failures, is_red) || std::ranges::any_of(appeared, is_red) ||
         std::ranges::any_of(other_statuses, turned_red) || !newly_borrowed.empty();
}

Changes find_changes(const Report& before, const Report& after, double growth_factor) {
  // Cases of the same name pair up in their order.
  std::multimap<ResultKey, const Result*> unmatched;
  for (const Result& result : before.results) unmatched.emplace(key_of(result), &result);

  Changes changes;
  for (const Result& result : after.results) {
    const auto [match, end] = unmatched.equal_range(key_of(result));
    if (match == end) {
      changes.appeared.push_back({.after = &result});
    } else {
      classify_change(*match->second, result, growth_factor, changes);
      unmatched.erase(match);
    }
  }
  for (const auto& [key, result] : unmatched) changes.vanished.push_back({.before = result});
  std::stable_partition(changes.appeared.begin(), changes.appeared.end(),
                        [](const Change& change) { return is_failure(*change.after); });
  // An error that was 0 has no factor, and is most often one rounding, so it goes last.
  const auto factor = [](const Growth& g) { return g.before > 0 ? g.after / g.before : 0; };
  std::stable_sort(changes.grown.begin(), changes.grown.end(),
                   [&](const Growth& a, const Growth& b) {
                     return std::pair(factor(a), a.after) > std::pair(factor(b), b.after);
                   });
  return changes;
}

std::string render_changes(const Changes& changes, std::size_t most_listed) {
  std::string text;
  const auto add_section = [&](std::string_view title, const auto& list, auto describe) {
    if (list.empty()) return;
    text += fmt::format("{}{} ({})\n", text.empty() ? "" : "\n", title, list.size());
    for (std::size_t i = 0; i < std::min(list.size(), most_listed); ++i) {
      text += describe(list[i]);
    }
    if (list.size() > most_listed) {
      text += fmt::format("  and {} more; --details {} shows all\n", list.size() - most_listed,
                          list.size());
    }
  };
  add_section("New failures", changes.new_failures, describe_change);
  add_section("Newly borrowed", changes.newly_borrowed, describe_borrowing);
  add_section("Fixed", changes.fixes, describe_change);
  add_section("Other changes of status", changes.other_statuses, describe_change);
  add_section("Appeared", changes.appeared, describe_change);
  add_section("Vanished", changes.vanished, describe_change);
  add_section("Errors that have grown", changes.grown, describe_growth);
  return text.empty() ? "No result has changed.\n" : text;
}

}  // namespace assay::reports
