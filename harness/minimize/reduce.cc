#include "harness/minimize/reduce.h"

#include <set>

#include "formats/tflite/builtin_node.h"
#include "harness/minimize/graph_dissection.h"
#include "harness/minimize/tflite_dissection.h"

namespace assay::harness {
namespace {

using Selection = Dissection::Selection;

bool fail_alike(const reports::Result& a, const reports::Result& b) {
  return a.status == b.status && a.time_ns.has_value() == b.time_ns.has_value();
}

/// Searches a case that fails for a small piece of it. Each step keeps `best_` a selection that was
/// seen to fail.
class PieceSearch {
 public:
  PieceSearch(const Case& whole, const reports::Result& failure, Dissection& dissection,
              const Subject& subject)
      : whole_(whole),
        dissection_(dissection),
        subject_(subject),
        reduction_{.piece = whole, .result = failure, .actual = subject.last_outputs()} {}

  /// `nodes` are those of the whole. The ones that turn out to be wrong are taken from them.
  Reduction run(Selection& nodes, bool looks_for_alike) {
    if (!try_wrong_layer(nodes) && !try_windows(nodes) && !try_selection(nodes)) {
      reduction_.why_whole = "the failure goes away when the graph is pruned and written again";
      return std::move(reduction_);
    }
    drop_tail();
    drop_head();
    drop_runs();
    int wrong = best_.back();
    for (const int position : best_) {
      if (!dissection_.name_in_piece(position).empty()) wrong = position;
    }
    reduction_.first_wrong_node = dissection_.name_in_piece(wrong);
    std::erase(nodes, wrong);
    if (looks_for_alike && reduction_.result.status != reports::Status::kTimeout) {
      take_wrong_alike(dissection_.op_at(wrong), nodes);
    }
    return std::move(reduction_);
  }

 private:
  /// One faulty kernel spoils many nodes of a network, and they are one fault.
  void take_wrong_alike(std::string_view op, Selection& nodes) {
    Selection others;
    for (const int position : nodes) {
      const std::optional<Case> alone =
          dissection_.op_at(position) == op ? dissection_.cut({position}) : std::nullopt;
      if (alone && fail_alike(subject_.trial(*alone), reduction_.result)) {
        reduction_.wrong_alike.push_back(dissection_.name_in_piece(position));
      } else {
        others.push_back(position);
      }
    }
    nodes = std::move(others);
  }

  /// Starts from the layer that the judge blames, if there is one. The earlier layers' rounding may
  /// be what brings out its fault, and so may being fused with them.
  bool try_wrong_layer(const Selection& nodes) {
    const std::optional<int> layer = dissection_.find(reduction_.result.first_wrong_layer);
    if (!layer || !std::ranges::binary_search(nodes, *layer)) return false;
    if (try_selection({*layer})) return true;
    if (subject_.show_tensors) {
      dissection_.prefer(subject_.show_tensors(whole_));
      tried_.clear();
      if (try_selection({*layer})) return true;
    }
    return try_selection({nodes.begin(), std::ranges::upper_bound(nodes, *layer)});
  }

  /// A piece fails only after every perturbed run, which takes long if it is large. So short ones
  /// go first. They overlap, to keep fused groups whole.
  bool try_windows(const Selection& nodes) {
    constexpr std::ptrdiff_t kLength = 32;
    const std::ptrdiff_t count = std::ssize(nodes);
    for (std::ptrdiff_t start = 0; start + kLength / 2 < count; start += kLength / 2) {
      const auto end = nodes.begin() + std::min(start + kLength, count);
      if (try_selection({nodes.begin() + start, end})) return true;
    }
    return false;
  }

  bool try_selection(Selection selection) {
    if (!tried_.insert(selection).second) return false;
    std::optional<Case> piece = dissection_.cut(selection);
    if (!piece || !reduction_.try_piece(std::move(*piece), subject_)) return false;
    best_ = std::move(selection);
    return true;
  }

  /// Bisects for the shortest prefix that fails. One that ends inside a faulty fused group passes,
  /// so the prefix ends with the whole group.
  void drop_tail() {
    for (std::ptrdiff_t passing = 0; passing + 1 < std::ssize(best_);) {
      const std::ptrdiff_t middle = (passing + std::ssize(best_)) / 2;
      if (!try_selection({best_.begin(), best_.begin() + middle})) passing = middle;
    }
  }

  /// The cause is most often just before the first wrong node, and short pieces run fast.
  void drop_head() {
    for (std::ptrdiff_t kept = 1; kept < std::ssize(best_); kept *= 2) {
      if (try_selection({best_.end() - kept, best_.end()})) return;
    }
  }

  /// Delta debugging: leaves out ever shorter runs of nodes, until no single one can go.
  void drop_runs() {
    for (std::ptrdiff_t length = std::ssize(best_) / 2; length > 0;) {
      const std::size_t size_before = best_.size();
      for (std::ptrdiff_t start = 0; start + length <= std::ssize(best_);) {
        Selection rest = best_;
        rest.erase(rest.begin() + start, rest.begin() + start + length);
        if (!try_selection(std::move(rest))) start += length;
      }
      if (length > 1 || best_.size() == size_before) length /= 2;
    }
  }

  const Case& whole_;
  Dissection& dissection_;
  const Subject& subject_;
  Reduction reduction_;
  Selection best_;
  std::set<Selection> tried_;
};

std::unique_ptr<Dissection> dissect(const Case& test, const JudgeOptions& options) {
  if (test.job.model.format == Format::kTfLite) {
    return std::make_unique<TfLiteDissection>(test, options);
  }
  return std::make_unique<GraphDissection>(test, options.timeout);
}

/// A refusal that only the cuts bring about is no fault of the case.
bool is_further_fault(reports::Status status, reports::Status first) {
  return is_reducible(status) && (status != reports::Status::kUnsupported || status == first);
}

void search_case(const Case& test, const reports::Result& failure, const Subject& subject,
                 const JudgeOptions& options, bool looks_for_alike,
                 const std::function<bool(Reduction)>& take) {
  std::unique_ptr<Dissection> dissection;
  try {
    dissection = dissect(test, options);
  } catch (const Error& error) {
    take({.piece = test,
          .result = failure,
          .actual = subject.last_outputs(),
          .why_whole = fmt::format("the reference cannot run it: {}", error.what())});
    return;
  }
  Selection nodes = dissection->choices();
  Reduction fault = PieceSearch(test, failure, *dissection, subject).run(nodes, looks_for_alike);
  const bool has_rest = fault.why_whole.empty() && !test.expect_error;
  while (take(std::move(fault)) && has_rest) {
    const std::optional<Case> rest = dissection->cut(nodes);
    if (!rest) return;
    const reports::Result result = subject.trial(*rest);
    if (!is_further_fault(result.status, failure.status)) return;
    fault = PieceSearch(*rest, result, *dissection, subject).run(nodes, looks_for_alike);
    if (!fault.why_whole.empty()) return;
  }
}

}  // namespace

bool Reduction::try_piece(Case candidate, const Subject& subject) {
  reports::Result outcome = subject.trial(candidate);
  if (!fail_alike(outcome, result)) return false;
  piece = std::move(candidate);
  result = std::move(outcome);
  actual = subject.last_outputs();
  return true;
}

bool is_reducible(reports::Status status) {
  using enum reports::Status;
  return status == kFail || status == kCrash || status == kTimeout || status == kUnsupported;
}

Reduction reduce(const Case& test, const reports::Result& failure, const Subject& subject,
                 const JudgeOptions& options) {
  Reduction first;
  search_case(test, failure, subject, options, /*looks_for_alike=*/false, [&](Reduction fault) {
    first = std::move(fault);
    return false;
  });
  return first;
}

void reduce_each(const Case& test, const reports::Result& failure, const Subject& subject,
                 const JudgeOptions& options, const std::function<bool(Reduction)>& take) {
  search_case(test, failure, subject, options, /*looks_for_alike=*/true, take);
}

std::vector<const Node*> working_nodes(const Case& test) {
  const auto works = [&](const Node& node) {
    if (test.job.model.format == Format::kTfLite) return tflite::is_builtin(node);
    return !reference::has_trait(node.op, reference::kConstant) && !is_placeholder(node);
  };
  std::vector<const Node*> nodes;
  for (const Node& node : test.graph.nodes) {
    if (works(node)) nodes.push_back(&node);
  }
  return nodes;
}

}  // namespace assay::harness
