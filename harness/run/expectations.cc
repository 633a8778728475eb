#include "harness/run/expectations.h"

#include <algorithm>

#include "base/fail.h"

namespace assay::harness {
namespace {

using reports::Report;
using reports::Result;
using reports::Status;

std::string full_name_of(const Result& result) { return result.suite + "/" + result.case_name; }

/// What a run says of one entry.
struct Standing {
  /// Some result has its status.
  bool holds = false;
  /// Some result has another.
  bool is_contradicted = false;
  /// A `pass` line below it takes some result out.
  bool is_lifted = false;
  /// It lists a case that is outside the backend's scope.
  bool is_dormant = false;
  /// The results that it lists although they pass.
  std::vector<const Result*> passes;
};

/// The entries of a file, held against the results of a run.
class Audit {
 public:
  Audit(const std::vector<Expectation>& entries, CaseNames names, const Report& report)
      : entries_(entries), report_(report), names_(std::move(names)), standings_(entries.size()) {
    for (const Result& result : report.results) names_.insert(full_name_of(result));
    std::vector<std::string> globs;
    for (const Expectation& entry : entries) globs.push_back(entry.glob);
    const GlobSet glob_set(std::move(globs), names_);
    for (const Result& result : report.results) weigh(result, glob_set);
    for (const reports::Backend& backend : report.backends) {
      if (!backend.out_of_scope.empty()) find_dormant(backend.name, glob_set);
    }
  }

  const Standing& standing(std::size_t entry) const { return standings_[entry]; }
  /// The entry that expects that result, or null.
  const Expectation* listing(std::size_t result) const { return listings_[result]; }

  /// Whether it is for a backend that ran, and lists nothing.
  bool is_idle(std::size_t i) const {
    const Standing& standing = standings_[i];
    return !standing.holds && !standing.is_lifted && !standing.is_dormant &&
           standing.passes.empty() && std::ranges::any_of(report_.backends, [&](const auto& each) {
             return is_for(entries_[i], each.name);
           });
  }

  /// Whether it holds for no result, and could not for a case that did not run.
  bool is_disproved(std::size_t i) const {
    const Expectation& entry = entries_[i];
    const Standing& standing = standings_[i];
    if (standing.holds) return false;
    if (names_.contains(entry.glob) && standing.is_contradicted) return true;
    const reports::Backend* named = find_backend(entry.backend);
    if (named == nullptr && !standing.is_contradicted) return false;
    const auto left_some_out = [&](const reports::Backend& backend) {
      return is_for(entry, backend.name) && !backend.out_of_scope.empty();
    };
    const auto is_its_suite = [&](const reports::SuiteInfo& suite) {
      return entry.glob.starts_with(suite.name + "/");
    };
    return ran_everything(report_) && std::ranges::none_of(report_.backends, left_some_out) &&
           std::ranges::any_of(report_.suites, is_its_suite);
  }

 private:
  const reports::Backend* find_backend(const std::string& name) const {
    const auto found = std::ranges::find(report_.backends, name, &reports::Backend::name);
    return found == report_.backends.end() ? nullptr : &*found;
  }

  bool is_for(const Expectation& entry, const std::string& backend) const {
    return entry.backend == backend ||
           (find_backend(entry.backend) == nullptr && matches_glob(entry.backend, backend));
  }

  void weigh(const Result& result, const GlobSet& globs) {
    const Expectation* listing = nullptr;
    bool is_lifted = false;
    std::vector<std::size_t> last_first = globs.matching(full_name_of(result));
    std::ranges::reverse(last_first);
    for (const std::size_t i : last_first) {
      const Expectation& entry = entries_[i];
      if (!is_for(entry, result.backend)) continue;
      Standing& standing = standings_[i];
      if (is_lifted) {
        standing.is_lifted = true;
      } else if (entry.status == result.status) {
        standing.holds = true;
        if (listing == nullptr && result.status != Status::kPass) listing = &entry;
      } else {
        standing.is_contradicted = true;
        if (result.status == Status::kPass) standing.passes.push_back(&result);
      }
      is_lifted |= entry.status == Status::kPass;
    }
    listings_.push_back(listing);
  }

  void find_dormant(const std::string& backend, const GlobSet& globs) {
    CaseNames left_out = names_;
    for (const Result& result : report_.results) {
      if (result.backend == backend) left_out.erase(full_name_of(result));
    }
    for (const std::string& name : left_out) {
      for (const std::size_t i : globs.matching(name)) {
        standings_[i].is_dormant |= is_for(entries_[i], backend);
      }
    }
  }

  const std::vector<Expectation>& entries_;
  const Report& report_;
  CaseNames names_;
  std::vector<Standing> standings_;
  std::vector<const Expectation*> listings_;
};

std::string describe_stale(const Expectation& entry, std::string_view why) {
  return fmt::format("line {} ({} {} {}) {}", entry.line, entry.backend, entry.glob,
                     to_string(entry.status), why);
}

std::string without_disproved(std::string_view file, const CaseNames& names, const Report& report) {
  const std::vector<Expectation> entries = parse_expectations(file);
  const Audit audit(entries, names, report);
  std::set<int> disproved;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (audit.is_disproved(i)) disproved.insert(entries[i].line);
  }
  std::string kept;
  for (int line = 1; !file.empty(); ++line) {
    const std::string_view text = file.substr(0, std::min(file.find('\n'), file.size() - 1) + 1);
    if (!disproved.contains(line)) kept += text;
    file.remove_prefix(text.size());
  }
  return kept;
}

}  // namespace

bool ran_everything(const Report& report) {
  return report.complete && !report.filtered && !report.shard;
}

void apply_expectations(const std::vector<Expectation>& expectations, const CaseNames& names,
                        Report& report) {
  const Audit audit(expectations, names, report);
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (const Expectation* entry = audit.listing(i)) report.results[i].expected = entry->reason;
  }
  for (std::size_t i = 0; i < expectations.size(); ++i) {
    for (const Result* result : audit.standing(i).passes) {
      report.stale_expectations.push_back(describe_stale(
          expectations[i],
          fmt::format("lists {}, which passes on {}", full_name_of(*result), result->backend)));
    }
    if (!report.complete || report.filtered || !audit.is_idle(i)) continue;
    (report.shard ? report.shard->unmatched_expectations : report.stale_expectations)
        .push_back(describe_stale(expectations[i], "matches no result"));
  }
}

std::string revise_expectations(std::string_view file, const CaseNames& names,
                                const Report& report) {
  const std::string_view newline = file.find("\r\n") == std::string_view::npos ? "\n" : "\r\n";
  std::string revised = file.empty() ? "# BACKEND SUITE/CASE STATUS REASON\n"
                                     : without_disproved(file, names, report);
  const std::vector<Expectation> kept = parse_expectations(revised);
  const Audit audit(kept, names, report);
  std::set<const Result*> exceptions;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    exceptions.insert(audit.standing(i).passes.begin(), audit.standing(i).passes.end());
  }
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const Result& result = report.results[i];
    const bool needs_listing = !result.is_acceptable() || result.expected;
    if ((needs_listing && audit.listing(i) == nullptr) || exceptions.contains(&result)) {
      if (!revised.empty() && !revised.ends_with('\n')) revised += newline;
      revised.append(format_expectation(result)).append(newline);
    }
  }
  return revised;
}

}  // namespace assay::harness
