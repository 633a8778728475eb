#include "harness/cli/shared_flags.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/files.h"
#include "base/resources.h"
#include "harness/cli/console.h"
#include "harness/run/installation.h"

namespace assay::cli {
namespace {

/// CLI11's own checks let NaN through, and NaN as a tolerance would pass everything.
CLI::Validator finite_number(bool may_be_zero) {
  const auto check = [=](const std::string& text) -> std::string {
    const double number = std::strtod(text.c_str(), nullptr);
    if (std::isfinite(number) && (number > 0 || (may_be_zero && number == 0))) return "";
    return fmt::format("{} is not a finite number {} 0", text, may_be_zero ? "from" : "above");
  };
  return {check, ""};
}

/// An option belongs to the delegate before it, so each flag is taken as it is met.
void add_delegate_flags(CLI::App& command, std::vector<harness::DelegateFlags>& delegates) {
  const auto add_delegate = [&](const std::string& text) { delegates.push_back({text}); };
  const auto add_option = [&](const std::string& option) {
    if (delegates.empty()) throw CLI::ValidationError("--delegate-option must follow a --delegate");
    delegates.back().options.push_back(option);
  };
  command
      .add_option_function<std::string>("--delegate", add_delegate,
                                        "A backend that is an external delegate, run in LiteRT")
      ->trigger_on_parse()
      ->option_text("[NAME=]FILE.so");
  command
      .add_option_function<std::string>("--delegate-option", add_option,
                                        "For the delegate before it")
      ->trigger_on_parse()
      ->option_text("KEY=VALUE");
}

void add_converted_flag(CLI::App& command, bool& converted) {
  command.add_flag("--converted", converted,
                   "In TensorFlow Lite's op tests, take the .tflite over the GraphDef");
}

}  // namespace

CLI::Validator above_zero() { return finite_number(false); }

CLI::Validator at_least_zero() { return CLI::Range(0, std::numeric_limits<int>::max()); }

void add_isa_flag(CLI::App& command, std::optional<optimized::Isa>& isa) {
  command
      .add_option_function<std::string>(
          "--isa", [&isa](const std::string& name) { isa = optimized::parse_isa(name); },
          "The optimized backend's instruction set (the fastest)")
      ->option_text("NAME");
}

void SuiteFlags::add_to(CLI::App& command, bool needs_path) {
  command
      .add_option("PATH", paths,
                  fmt::format("A zip, an unpacked suite, or a folder to search for both{}",
                              needs_path ? "" : " (Assay's own suite)"))
      ->required(needs_path)
      ->option_text("...");
  command
      .add_option("--filter", filter.includes,
                  "Only the cases whose SUITE/CASE matches one; * and ? are special")
      ->allow_extra_args(false)
      ->option_text("GLOB");
  command
      .add_option("--exclude", filter.excludes, "None of the cases that match; it may repeat too")
      ->allow_extra_args(false)
      ->option_text("GLOB");
  add_converted_flag(command, converted);
}

std::vector<harness::Suite> SuiteFlags::find_suites() const {
  std::vector<harness::Suite> suites = harness::find_suites(
      paths.empty() ? std::vector{harness::own_suite_path()} : paths, converted);
  for (const harness::Suite& suite : suites) {
    if (suite.cases.empty()) print_message("warning", suite.path.string() + " has no case");
  }
  return suites;
}

void CaseFlags::add_to(CLI::App& command) {
  command.add_option("SUITE", path, "A zip or an unpacked suite")->required()->option_text(" ");
  command.add_option("--case,--filter", name, "The case's name, or a glob that matches one case")
      ->option_text("NAME");
  add_converted_flag(command, converted);
}

harness::Selected CaseFlags::select() {
  suites = harness::find_suites(std::span(&path, 1), converted);
  return harness::select_one_case(suites, name);
}

void ContestFlags::add_to(CLI::App& command) {
  program = command.get_parent()->get_name();
  command
      .add_option("--backend", backend_flags.builtins,
                  "reference or optimized; both, if no backend is named")
      ->allow_extra_args(false)
      ->option_text("NAME");
  command.add_option("--worker", backend_flags.workers, "A backend that a shell command serves")
      ->allow_extra_args(false)
      ->option_text("NAME=COMMAND");
  command.add_option("--plugin", backend_flags.plugins, "A backend in a shared library")
      ->allow_extra_args(false)
      ->option_text("[NAME=]FILE.so");
  add_delegate_flags(command, backend_flags.delegates);
  add_isa_flag(command, backend_flags.isa);
  command.add_option("--threads", threads, "Threads for each backend (1)")
      ->check(above_zero())
      ->check(CLI::Range(1, kMaxThreads))
      ->option_text("N");
  command.add_option("--timeout", timeout_seconds, "For each case and backend (300)")
      ->check(above_zero())
      ->option_text("SECONDS");
  command
      .add_option("--atol", atol,
                  "Judge by |z - e| <= atol + rtol * |e|, not by the derived allowance")
      ->check(finite_number(true))
      ->option_text("A");
  command.add_option("--rtol", rtol, "Likewise; whichever of the two is not given is 1e-4")
      ->check(finite_number(true))
      ->option_text("R");
  command
      .add_option("--exact", exact, "Demand the bits of that runtime's quantized reference kernels")
      ->check(CLI::IsMember({"litert", "micro"}))
      ->option_text("litert|micro");
}

void ContestFlags::add_scope_flag(CLI::App& command) {
  command
      .add_option("--scope", scope_file, "The ops and dtypes to keep to (what each backend says)")
      ->option_text("FILE");
}

std::vector<harness::BackendSpec> ContestFlags::backends() const {
  std::vector<harness::BackendSpec> specs = harness::resolve_backends(backend_flags);
  const auto is_optimized = [](const auto& spec) {
    return spec.flag.starts_with("--backend optimized");
  };
  if (backend_flags.isa && std::ranges::none_of(specs, is_optimized)) {
    print_message("warning", "--isa applies only to --backend optimized; give a worker its own");
  }
  if (!scope_file.empty()) {
    const std::string file = read_file(scope_file);
    const harness::Scope scope =
        with_context([&] { return scope_file.string(); }, [&] { return harness::Scope(file); });
    for (harness::BackendSpec& spec : specs) spec.scope = scope;
  }
  return specs;
}

harness::RunSettings ContestFlags::settings() const {
  harness::RunSettings settings{.judge = {.timeout = backends::Seconds(timeout_seconds)},
                                .threads = threads,
                                .program = program,
                                .scope_file = scope_file};
  if (atol || rtol) {
    const harness::Tolerance defaults;
    settings.judge.tolerance = {atol.value_or(defaults.atol), rtol.value_or(defaults.rtol)};
  }
  if (!exact.empty()) {
    settings.judge.exact =
        exact == "micro" ? reference::ExactRuntime::kMicro : reference::ExactRuntime::kLiteRt;
  }
  return settings;
}

FileUses ContestFlags::inputs(std::span<const harness::Suite> suites) const {
  FileUses uses;
  for (const harness::Suite& suite : suites) uses.reads("the suite", suite.path);
  for (const std::string& plugin : backend_flags.plugins) {
    uses.reads("the plug-in", harness::NamedLibrary::parse(plugin).path);
  }
  for (const harness::DelegateFlags& delegate : backend_flags.delegates) {
    uses.reads("the delegate", harness::NamedLibrary::parse(delegate.library).path);
  }
  uses.reads("the scope", scope_file);
  return uses;
}

void warn_of_unknown_ops(const std::vector<std::string>& scope) {
  if (scope.empty()) return;
  const auto unknown = harness::Scope(fmt::to_string(fmt::join(scope, "\n"))).unknown_ops();
  if (unknown.empty()) return;
  print_message("warning", fmt::format("the scope names ops that Assay does not know: {}",
                                       fmt::join(unknown, ", ")));
}

}  // namespace assay::cli
