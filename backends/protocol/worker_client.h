#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "backends/protocol/backend.h"
#include "backends/protocol/child_process.h"
#include "backends/protocol/protocol.h"
#include "backends/protocol/run_stopped.h"

namespace assay::backends {

using Seconds = std::chrono::duration<double>;

/// The time that lies `timeout` ahead.
std::chrono::steady_clock::time_point deadline_after(Seconds timeout);

/// How long the harness waits for a worker.
struct Patience {
  /// What follows from --timeout.
  static Patience of(Seconds timeout);

  Seconds job;
  Seconds first_start;
  /// For a sign of life: a pulse, or the greeting of a worker that has started quickly before.
  Seconds silence;
  /// How long it goes on trying to start a worker again, as while a board reboots.
  Seconds retries;
};

/// Whether a shell command runs a program of qemu's.
bool runs_qemu(std::string_view command);

/// The harness's end of one worker. A worker that dies, hangs or talks nonsense costs the job that
/// it was running, and is started again for the next.
class WorkerClient {
 public:
  /// `command` runs through `sh -c`. `timeout` is for each job.
  WorkerClient(std::string command, Seconds timeout)
      : WorkerClient(std::move(command), Patience::of(timeout)) {}
  WorkerClient(std::string command, Patience patience)
      : command_(std::move(command)), patience_(patience) {}

  /// Starts the worker unless it is running. Throws if it does not start.
  const BackendInfo& start();
  /// What it said when it last started.
  const BackendInfo& info() const { return info_; }

  /// Compiles the job and runs it. Both throw RunStopped if the worker cannot be started.
  Outcome run(const Job& job, RunCount count = {}) { return exchange(&job, count); }
  /// Runs the job that was compiled last.
  Outcome run_again(RunCount count = {}) { return exchange(nullptr, count); }

  /// While this is on, the jobs run on info().host alone.
  void bypass_backend(bool on) { bypasses_backend_ = on; }

 private:
  void launch(Seconds patience);
  void restart();
  Outcome exchange(const Job* job, RunCount count);
  std::string read_reply(ChildProcess::Deadline deadline);
  /// Ends the worker after `error`, and says what happened to it.
  Outcome abandon(const Error& error, const std::string& lateness);

  std::string command_;
  Patience patience_;
  std::unique_ptr<ChildProcess> process_;
  BackendInfo info_;
  bool bypasses_backend_ = false;
};

}  // namespace assay::backends
