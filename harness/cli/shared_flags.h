#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/file_uses.h"
#include "harness/run/case_runner.h"

// The groups of flags that several subcommands take.
namespace assay::cli {

/// PATH..., --filter, --exclude and --converted.
struct SuiteFlags {
  /// Unless it `needs_path`, no PATH stands for the conformance suite.
  void add_to(CLI::App& command, bool needs_path = false);
  /// It warns of each suite that has no case.
  std::vector<harness::Suite> find_suites() const;

  std::vector<std::filesystem::path> paths;
  harness::CaseFilter filter;
  bool converted = false;
};

/// SUITE, --case and --converted.
struct CaseFlags {
  void add_to(CLI::App& command);
  /// The result points into this object.
  harness::Selected select();

  std::filesystem::path path;
  std::string name = "*";
  bool converted = false;
  std::vector<harness::Suite> suites;
};

/// Which backends run, and how they are judged.
struct ContestFlags {
  void add_to(CLI::App& command);
  /// For a command that chooses its own cases.
  void add_scope_flag(CLI::App& command);
  std::vector<harness::BackendSpec> backends() const;
  harness::RunSettings settings() const;
  /// The files that these flags name, and the suites.
  FileUses inputs(std::span<const harness::Suite> suites = {}) const;

  std::string program;
  harness::BackendFlags backend_flags;
  int threads = 1;
  double timeout_seconds = harness::JudgeOptions().timeout.count();
  std::optional<double> atol;
  std::optional<double> rtol;
  std::string exact;
  std::filesystem::path scope_file;
};

/// A misspelt op would narrow a scope without a word.
void warn_of_unknown_ops(const std::vector<std::string>& scope);

/// --isa.
void add_isa_flag(CLI::App& command, std::optional<optimized::Isa>& isa);

/// Accepts a finite number above 0.
CLI::Validator above_zero();
/// Accepts an integer from 0.
CLI::Validator at_least_zero();

}  // namespace assay::cli
