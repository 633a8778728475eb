#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/model.h"
#include "graph/graph.h"

namespace assay::backends {

/// What a backend says of itself when it starts.
struct BackendInfo {
  bool reads(Format format) const;

  std::string name;
  std::string version;
  std::string isa;
  bool emulated = false;
  /// The freedom that it claims, of "fp16", "bf16" and "winograd".
  std::vector<std::string> declares;
  std::vector<Format> formats = {Format::kGraphDef};
  /// The runtime that it is a part of, if that can also run a job alone.
  std::string host;
  /// The text of a scope file, or empty.
  std::string scope;
  bool sends_pulses = false;
};

/// All that a backend is told of a case. The expected outputs are not part of it.
struct Job {
  Model model;
  std::vector<TensorName> feeds;
  std::vector<Tensor> inputs;
  std::vector<TensorName> fetches;
  int threads = 1;
};

/// One step of a backend's plan.
struct StepTime {
  std::string name;
  std::string op;
  std::int64_t time_ns = 0;
};

/// What came of running a job.
struct Outcome {
  enum class Kind { kRan, kFailed, kUnsupported, kOverwroteInput, kCrashed, kTimedOut };

  static Outcome of(const Error& error);

  Kind kind = Kind::kRan;
  std::string message;
  std::vector<Tensor> outputs;
  std::int64_t time_ns = 0;
  std::int64_t cpu_time_ns = 0;
  std::int64_t compile_time_ns = 0;
  std::int64_t fallback_nodes = 0;
  std::int64_t peak_memory_bytes = 0;
  std::vector<StepTime> steps;
  /// For a .tflite, the operators of subgraph 0 that were left to another runtime, if it says.
  std::vector<int> fallback_operators;
};

/// A compiled job.
class Executable {
 public:
  virtual ~Executable() = default;

  /// The outputs last until the next run.
  virtual std::span<const Tensor> run(std::span<const Tensor> inputs) = 0;
  /// How many nodes the last run left to another runtime.
  virtual std::int64_t fallback_nodes() const { return 0; }
  /// The median time of each step over `runs` runs, or nothing if it cannot tell.
  virtual std::vector<StepTime> profile(std::span<const Tensor> /*inputs*/, int /*runs*/) {
    return {};
  }
};

/// A runtime that a worker serves. Both it and its executables report trouble by throwing Error.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual BackendInfo describe() const = 0;
  /// It may take the job's model, to free it early.
  virtual std::unique_ptr<Executable> compile(Job& job) = 0;
};

}  // namespace assay::backends
