#include "harness/minimize/explain.h"

#include "harness/minimize/output_files.h"
#include "harness/minimize/reduction_text.h"
#include "harness/minimize/shrink.h"
#include "harness/record/recording.h"
#include "reports/render/text.h"

namespace assay::harness {
namespace {

/// A case that is kept whole keeps its own outputs.
std::string oracle_of(const Reduction& reduction) {
  return reduction.why_whole.empty() ? kReferenceOracle : "";
}

class Explainer {
 public:
  Explainer(const Subject& subject, const RunSettings& settings, const ExplainRequest& request,
            const ExplainObserver& observer)
      : subject_(subject),
        settings_(settings),
        request_(request),
        observer_(observer),
        faults_{suite_name_for(request.target)} {}

  void run(const NamedCase& failed, const reports::Result& failure) {
    observer_.begins("looking for the first wrong node");
    reduce_each(failed.test, failure, subject_, settings_.judge,
                [&](Reduction fault) { return take(std::move(fault), failed.name); });
    if (!is_zip()) write_suite(faults_, request_.target);
    observer_.report(tell_how_to_run(request_.target, subject_, settings_));
  }

 private:
  bool is_zip() const { return request_.target.extension() == ".zip"; }

  bool take(Reduction fault, const std::string& name) {
    const auto number = std::ssize(faults_.cases) + 1;
    observer_.begins(fmt::format("shrinking the shapes of fault {}", number));
    shrink_shapes(fault, subject_, settings_.judge);
    if (number == 1) faults_.oracle = oracle_of(fault);
    faults_.cases.push_back(
        {number == 1 ? name : fmt::format("{},fault={}", name, number), {}, fault.piece});
    // A zip can be replaced, so an interrupt loses no fault that was reported.
    if (is_zip()) write_suite(faults_, request_.target);
    observer_.report(describe_reduction(fault, number == 1 ? "first" : "next") + "\n");
    if (!request_.output_folder.empty()) {
      save_outputs(fault.piece, fault.actual,
                   request_.output_folder / fmt::format("fault{}", number));
    }
    if (number >= request_.most_faults) {
      observer_.report(fmt::format("There may be more: the search ends at --faults {}.\n", number));
      return false;
    }
    observer_.begins("looking for another wrong node");
    return true;
  }

  const Subject& subject_;
  const RunSettings& settings_;
  const ExplainRequest& request_;
  const ExplainObserver& observer_;
  SuiteContents faults_;
};

/// One of the sets of inputs of a case, with what came of it.
struct JudgedExample {
  NamedCase example;
  reports::Result result;
  std::vector<Tensor> actual;
};

JudgedExample find_worst_example(const Selected& selected, const Subject& subject) {
  std::optional<JudgedExample> worst;
  for (NamedCase& example : extract(selected).cases) {
    reports::Result result = with_context([&] { return describe(selected); },
                                          [&] { return subject.trial(example.test); });
    if (result.status == reports::Status::kError)
      bad_input("{}: {}", describe(selected), result.message);
    if (worst && result.status <= worst->result.status) continue;
    worst = {std::move(example), std::move(result), subject.last_outputs()};
    if (is_reducible(worst->result.status)) break;
  }
  if (!worst) bad_input("{}: it has no inputs to run", describe(selected));
  return std::move(*worst);
}

}  // namespace

bool explain(const Selected& selected, Subject subject, const RunSettings& settings,
             const ExplainRequest& request, const ExplainObserver& observer) {
  subject.check_reads(selected.entry->format);
  subject.trial = [&observer, trial = subject.trial](const Case& test) {
    observer.tries();
    return trial(test);
  };
  observer.begins("judging the whole case");
  const auto [example, result, actual] = find_worst_example(selected, subject);
  if (!request.output_folder.empty()) save_outputs(example.test, actual, request.output_folder);

  const std::string verdict = reports::printable(
      fmt::format("{} on {}: {}", selected.full_name(), subject.name, to_string(result.status)));
  if (!is_reducible(result.status)) {
    observer.report(verdict + ", so there is nothing to explain\n");
    if (result.status != reports::Status::kPass) observer.report(describe_failure(result));
    return false;
  }
  observer.report(verdict + "\n");
  Explainer(subject, settings, request, observer).run(example, result);
  return true;
}

std::string save_first_fault(const NamedCase& failed, const reports::Result& failure,
                             const Subject& subject, const RunSettings& settings,
                             const std::filesystem::path& target) {
  Reduction fault = reduce(failed.test, failure, subject, settings.judge);
  shrink_shapes(fault, subject, settings.judge);
  write_suite({suite_name_for(target), oracle_of(fault), {{failed.name, {}, fault.piece}}}, target);
  return describe_reduction(fault, "first") + tell_how_to_run(target, subject, settings);
}

}  // namespace assay::harness
