#include <map>

#include "base/limits.h"
#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/shared_flags.h"
#include "harness/cli/signals.h"
#include "harness/cli/suggestions.h"

namespace {

using namespace assay::cli;

struct Subcommand {
  const char* name;
  Action (*define)(CLI::App&);
};

constexpr Subcommand kSubcommands[] = {
    {"check", define_check}, {"run", define_run},       {"bench", define_bench},
    {"merge", define_merge}, {"report", define_report}, {"compare", define_compare},
    {"list", define_list},   {"show", define_show},     {"explain", define_explain},
    {"fuzz", define_fuzz},   {"record", define_record}, {"extract", define_extract},
    {"ops", define_ops},
};

void parse(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) reject_mistyped_words(app);
    throw;
  }
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("A conformance harness and reference runtime for TensorFlow and .tflite models.",
               argv[0]);
  app.set_version_flag("--version", "assay " ASSAY_VERSION);
  app.require_subcommand(1);
  app.footer(R"(Examples:
  assay check model.tflite --delegate libmy_delegate.so
  assay run
  assay run model.zip --plugin mine.so
  assay record --help)");

  std::int64_t size_limit = assay::kDefaultSizeLimit;
  std::map<const CLI::App*, Action> actions;
  for (const Subcommand& subcommand : kSubcommands) {
    CLI::App* command = app.add_subcommand(subcommand.name);
    actions[command] = subcommand.define(*command);
    command->add_option("--size-limit", size_limit, "The most bytes in one file or tensor (2GiB)")
        ->transform(CLI::AsSizeValue(true))
        ->check(above_zero())
        ->option_text("SIZE");
  }

  survive_file_size_limit();
  try {
    parse(app, argc, argv);
    assay::set_size_limit(size_limit);
    return actions.at(app.get_subcommands().front())();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kWrongCall;
  } catch (const std::exception& error) {
    print_message("error", error.what());
    return kWrongCall;
  }
}
