#include "base/fail.h"
#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/shared_flags.h"
#include "harness/record/recording.h"

namespace assay::cli {
namespace {

void add_target_flag(CLI::App& command, std::filesystem::path& target) {
  command.add_option("-o", target, "The suite to write: a .zip, or else a new folder")
      ->required()
      ->option_text("PATH");
}

void write_and_announce(const harness::SuiteContents& suite, const std::filesystem::path& target) {
  harness::write_suite(suite, target);
  print(fmt::format("Wrote {}\n", target.string()));
}

[[noreturn]] void ask_for_outputs(const std::filesystem::path& graph) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> candidates = harness::list_output_candidates(graph);
  if (candidates.empty()) bad_input("--output is required for a GraphDef");
  if (candidates.size() > kMostListed) {
    candidates[kMostListed] = fmt::format("and {} more", candidates.size() - kMostListed);
    candidates.resize(kMostListed + 1);
  }
  bad_input("--output is required for a GraphDef. The nodes that nothing reads are:\n{}",
            fmt::join(candidates, "\n"));
}

}  // namespace

Action define_record(CLI::App& command) {
  command.description("Make a test suite from a .tflite or a frozen graph");
  command.footer(R"(Examples:
  assay record model.tflite -o model.zip
  assay record model.pb --output logits -o model.zip
  assay record model.pb --input x=x.npy --output y=y.npy -o model.zip)");
  struct Flags {
    harness::RecordRequest request;
    std::filesystem::path target;
  };
  const auto flags = std::make_shared<Flags>();
  harness::RecordRequest& request = flags->request;
  command
      .add_option("GRAPH", request.graph,
                  "A .tflite, or a GraphDef: text if it ends in .pbtxt, else binary")
      ->required()
      ->option_text(" ");
  command
      .add_option("--input", request.inputs,
                  "A tensor to feed; other placeholders get random values")
      ->allow_extra_args(false)
      ->option_text("NAME=FILE.npy");
  command.add_option("--shape", request.shapes, "The shape of a random input")
      ->allow_extra_args(false)
      ->option_text("NAME=SIZE,...");
  command
      .add_option("--output", request.outputs,
                  "A tensor to check, against the file or else the reference (a .tflite's outputs)")
      ->allow_extra_args(false)
      ->option_text("NAME[=FILE.npy]");
  command.add_option("--seed", request.seed, "For the random inputs (0)")->option_text("S");
  command.add_option("--case", request.case_name, "The case's name (that of the graph's file)")
      ->option_text("NAME");
  add_target_flag(command, flags->target);
  return [flags] {
    if (flags->request.outputs.empty() &&
        harness::format_of_file(flags->request.graph.string()) == Format::kGraphDef) {
      ask_for_outputs(flags->request.graph);
    }
    harness::check_suite_writable(flags->target);
    flags->request.suite_name = harness::suite_name_for(flags->target);
    const harness::Recording recording = harness::record(flags->request);
    for (const std::string& warning : recording.warnings) print_message("warning", warning);
    write_and_announce(recording.suite, flags->target);
    return kSuccess;
  };
}

Action define_extract(CLI::App& command) {
  command.description("Unpack one case, from any kind of suite, as a suite of its own");
  command.footer(
      "Example:\n  assay extract testdata/softmax.zip --case 'op=Softmax,shape=[3,7]' -o softmax");
  struct Flags {
    CaseFlags source;
    std::filesystem::path target;
  };
  const auto flags = std::make_shared<Flags>();
  flags->source.add_to(command);
  add_target_flag(command, flags->target);
  return [flags] {
    FileUses uses;
    uses.reads("the suite", flags->source.path);
    uses.writes("-o", flags->target);
    uses.check();
    write_and_announce(harness::extract(flags->source.select()), flags->target);
    return kSuccess;
  };
}

}  // namespace assay::cli
