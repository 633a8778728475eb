#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "backends/protocol/worker_client.h"
#include "harness/run/scope.h"
#include "harness/suites/selection.h"
#include "optimized_kernels/cpu/isa.h"
#include "reports/results/results.h"

namespace assay::harness {

/// A backend that the command line names.
struct BackendSpec {
  /// The reference runs inside the harness, and all others in workers.
  bool is_reference() const { return command.empty(); }
  bool reads(Format format) const { return std::count(formats.begin(), formats.end(), format) > 0; }

  /// What of the case lies outside its scope, if anything.
  std::optional<std::string> find_outside(const Case& test) const {
    return scope ? scope->find_outside(test) : std::nullopt;
  }

  /// Empty until the worker has said, for a backend that names itself.
  std::string name;
  std::string command;
  /// The flag that selects it, quoted for a shell.
  std::string flag;
  /// All of them, until its worker has said.
  std::vector<Format> formats{std::begin(kFormats), std::end(kFormats)};
  /// Unless the command line sets it, it is what the worker says.
  std::optional<Scope> scope;
};

/// What --plugin and --delegate take: FILE or NAME=FILE. A file that exists is never split.
struct NamedLibrary {
  static NamedLibrary parse(const std::string& text);

  std::string name;
  std::string path;
};

struct DelegateFlags {
  std::string library;
  std::vector<std::string> options;  ///< Each is KEY=VALUE.
};

struct BackendFlags {
  std::vector<std::string> builtins;
  std::vector<std::string> workers;  ///< Each is NAME=COMMAND.
  std::vector<std::string> plugins;
  std::vector<DelegateFlags> delegates;
  std::optional<optimized::Isa> isa;  ///< For the built-in `optimized`.
};

/// `reference` and `optimized` if the flags name none.
std::vector<BackendSpec> resolve_backends(const BackendFlags& flags);

/// A set of backends with a worker for each, for one thread to use.
class Roster {
 public:
  /// A worker starts when it is first used.
  Roster(std::vector<BackendSpec> specs, backends::Seconds timeout);

  /// Starts every worker now, and gives what they say of themselves. Throws if one does not start,
  /// or if the flags give two the same name. One that takes a name in use becomes NAME-2.
  std::vector<reports::Backend> start();

  /// As start(), and counts the cases that each backend is not given. Throws if one reads none of
  /// `whole`, which is the selection that `cases` are a shard of.
  std::vector<reports::Backend> start_for(std::span<const Selected> cases,
                                          std::span<const Selected> whole);

  const std::vector<BackendSpec>& specs() const { return specs_; }
  std::size_t size() const { return specs_.size(); }
  const BackendSpec& spec(std::size_t i) const { return specs_[i]; }
  /// The reference's must not be run.
  backends::WorkerClient& worker(std::size_t i) { return workers_[i]; }

 private:
  std::vector<BackendSpec> specs_;
  std::vector<backends::WorkerClient> workers_;
};

}  // namespace assay::harness
