#include "harness/fuzz/fuzz.h"

#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/shared_flags.h"
#include "harness/cli/signals.h"
#include "harness/record/recording.h"

namespace assay::cli {
namespace {

struct FuzzFlags {
  ContestFlags contest;
  harness::fuzz::Campaign campaign;
  std::filesystem::path suite_path;
};

ExitStatus fuzz_backend(const FuzzFlags& flags) {
  const bool saves = !flags.suite_path.empty();
  if (saves) harness::check_suite_writable(flags.suite_path);
  const harness::RunSettings settings = flags.contest.settings();
  const harness::Subject subject = harness::start_subject(flags.contest.backends(), settings);
  warn_of_unknown_ops(subject.scope.lines());

  harness::fuzz::Findings findings;
  harness::SuiteContents suite{.oracle = harness::kReferenceOracle};
  const auto publish = [&] {
    if (!suite.cases.empty()) {
      suite.name = harness::suite_name_for(flags.suite_path);
      harness::write_suite(suite, flags.suite_path);
    }
    print(fmt::format("{}{}: {}\n", subject.name,
                      subject.scope.is_limited() ? ", within its scope" : "", findings.summary()));
  };
  {
    Rescue rescue([&] {
      publish();
      print("INCOMPLETE: the run was interrupted\n");
    });
    const auto judged = [&](harness::NamedCase named, reports::Status status) {
      const auto held = rescue.hold();
      ++findings.counts[status];
      if (saves) suite.cases.push_back(std::move(named));
    };
    run_campaign(flags.campaign, subject, settings, {judged, print});
  }
  publish();
  return findings.is_green() ? kSuccess : kFailures;
}

}  // namespace

Action define_fuzz(CLI::App& command) {
  command.description("Judge a backend on random graphs, and save each failure reduced");
  command.footer(R"(Examples:
  assay fuzz --seed 1 --count 20000
  assay fuzz --format tflite --exact micro --plugin ./libmine.so
  assay fuzz --seed 1 --first 417 --count 1 --worker 'board=ssh board ./assay-worker')");
  const auto flags = std::make_shared<FuzzFlags>();
  harness::fuzz::Campaign& campaign = flags->campaign;
  command.add_option("--seed", campaign.seed, "The same seed gives the same graphs (0)")
      ->option_text("S");
  command.add_option("--count", campaign.count, "How many graphs (1000)")
      ->check(above_zero())
      ->option_text("N");
  command.add_option("--first", campaign.first, "The number of the first graph (0)")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 60))
      ->option_text("I");
  command
      .add_option_function<std::string>(
          "--format",
          [&campaign](const std::string& name) { campaign.format = parse_format(name); },
          "Only graphs of that format (each that the backend reads)")
      ->check(CLI::IsMember({"graphdef", "tflite"}))
      ->option_text("graphdef|tflite");
  command.add_option("-o", campaign.failure_folder, "Where failures are saved (fuzz-failures)")
      ->option_text("FOLDER");
  command.add_option("--save", flags->suite_path, "Also write every graph, as one suite")
      ->option_text("PATH");
  flags->contest.add_to(command);
  flags->contest.add_scope_flag(command);
  return [flags] { return fuzz_backend(*flags); };
}

}  // namespace assay::cli
