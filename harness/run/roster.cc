#include "harness/run/roster.h"

#include <set>

#include "base/fail.h"
#include "harness/run/installation.h"
#include "harness/verdict/judge.h"
#include "reports/render/text.h"

namespace assay::harness {
namespace {

using reports::shell_word;

std::string own_worker_command() { return shell_word(own_worker_path().string()); }

BackendSpec builtin_spec(const std::string& name, std::optional<optimized::Isa> isa) {
  if (name != "reference" && name != "optimized") {
    bad_input(
        "--backend takes reference or optimized, not {:?}; name any other with --worker "
        "NAME=COMMAND",
        name);
  }
  if (name == "reference") return {name, "", "--backend reference"};
  const std::string isa_flag = isa ? fmt::format(" --isa {}", isa_name(*isa)) : "";
  return {name, own_worker_command() + isa_flag, "--backend optimized" + isa_flag};
}

BackendSpec worker_spec(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
    bad_input("--worker takes NAME=COMMAND, not {:?}", text);
  }
  return {text.substr(0, equals), text.substr(equals + 1), "--worker " + shell_word(text)};
}

BackendSpec plugin_spec(const std::string& text) {
  const NamedLibrary library = NamedLibrary::parse(text);
  return {library.name, own_worker_command() + " --plugin " + shell_word(library.path),
          "--plugin " + shell_word(text)};
}

BackendSpec delegate_spec(const DelegateFlags& delegate) {
  std::string options;
  for (const std::string& option : delegate.options) {
    if (option.starts_with('=') || option.find('=') == std::string::npos) {
      bad_input("--delegate-option takes KEY=VALUE, not {:?}", option);
    }
    options += " --delegate-option=" + shell_word(option);
  }
  const NamedLibrary library = NamedLibrary::parse(delegate.library);
  return {library.name,
          fmt::format("{} litert --delegate={}{}", shell_word(own_python_worker_path().string()),
                      shell_word(find_library(library.path).string()), options),
          "--delegate " + shell_word(delegate.library) + options};
}

reports::Backend introduce(const BackendSpec& spec, backends::WorkerClient& worker) {
  if (spec.is_reference()) return {.name = spec.name, .version = ASSAY_VERSION, .isa = "portable"};
  const backends::BackendInfo& info = worker.start();
  parse_freedom(info.declares);
  reports::Backend backend{spec.name.empty() ? info.name : spec.name, info.version, info.isa,
                           info.emulated, info.declares};
  if (backend.name.empty() || backend.name == "reference" ||
      backend.name.find('/') != std::string::npos) {
    bad_input("{:?} cannot name a worker: it must not be empty, be \"reference\" or hold a /",
              backend.name);
  }
  return backend;
}

/// Adds to `taken` the first of NAME, NAME-2, ... that it lacks, and gives that.
std::string take_free_name(const std::string& name, std::set<std::string>& taken) {
  std::string free = name;
  for (int copy = 2; !taken.insert(free).second; ++copy) free = fmt::format("{}-{}", name, copy);
  return free;
}

}  // namespace

NamedLibrary NamedLibrary::parse(const std::string& text) {
  const std::size_t equals = text.find('=');
  std::error_code ignored;
  if (equals == 0 || equals >= text.find('/') || std::filesystem::exists(text, ignored)) {
    return {"", text};
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<BackendSpec> resolve_backends(const BackendFlags& flags) {
  std::vector<BackendSpec> specs;
  for (const std::string& name : flags.builtins) specs.push_back(builtin_spec(name, flags.isa));
  for (const std::string& text : flags.workers) specs.push_back(worker_spec(text));
  for (const std::string& text : flags.plugins) specs.push_back(plugin_spec(text));
  for (const DelegateFlags& delegate : flags.delegates) specs.push_back(delegate_spec(delegate));
  if (specs.empty()) {
    specs = {builtin_spec("reference", {}), builtin_spec("optimized", flags.isa)};
  }
  return specs;
}

Roster::Roster(std::vector<BackendSpec> specs, backends::Seconds timeout)
    : specs_(std::move(specs)) {
  for (const BackendSpec& spec : specs_) workers_.emplace_back(spec.command, timeout);
}

std::vector<reports::Backend> Roster::start() {
  std::vector<reports::Backend> backends;
  std::set<std::string> names;
  for (const BackendSpec& spec : specs_) {
    if (!spec.name.empty() && !names.insert(spec.name).second) {
      bad_input("two backends are named {:?}", spec.name);
    }
  }
  for (std::size_t i = 0; i < size(); ++i) {
    backends.push_back(with_context([&] { return specs_[i].flag; },
                                    [&] { return introduce(specs_[i], workers_[i]); }));
    if (specs_[i].name.empty()) backends.back().name = take_free_name(backends.back().name, names);
    specs_[i].name = backends.back().name;
    if (!specs_[i].is_reference()) specs_[i].formats = workers_[i].info().formats;
    if (!specs_[i].is_reference() && !specs_[i].scope && !workers_[i].info().scope.empty()) {
      specs_[i].scope = with_context([&] { return specs_[i].flag + ": its scope"; },
                                     [&] { return Scope(workers_[i].info().scope); });
    }
    if (specs_[i].scope) backends.back().scope = specs_[i].scope->lines();
  }
  return backends;
}

std::vector<reports::Backend> Roster::start_for(std::span<const Selected> cases,
                                                std::span<const Selected> whole) {
  std::vector<reports::Backend> backends = start();
  for (std::size_t i = 0; i < size(); ++i) {
    const auto is_withheld = [&](const Selected& selected) {
      return !specs_[i].reads(selected.entry->format);
    };
    if (std::all_of(whole.begin(), whole.end(), is_withheld)) {
      // assay_add_conformance_tests() skips a test on these words.
      bad_input("{} reads the format of no selected case: they are {}", specs_[i].name,
                to_string(whole.front().entry->format));
    }
    backends[i].withheld = std::count_if(cases.begin(), cases.end(), is_withheld);
  }
  return backends;
}

}  // namespace assay::harness
