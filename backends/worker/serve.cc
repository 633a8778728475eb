#include "backends/worker/serve.h"

#include <fstream>

#include "backends/protocol/signals.h"
#include "backends/protocol/stopwatch.h"
#include "backends/worker/connection.h"
#include "backends/worker/guarded_tensor.h"
#include "base/fail.h"
#include "base/resources.h"

namespace assay::backends {
namespace {

/// A user-mode emulator shows an Arm program the description of the x86 processor beneath it.
bool runs_under_emulator() {
#ifdef __aarch64__
  std::ifstream processor("/proc/cpuinfo");
  for (std::string line; std::getline(processor, line);) {
    if (line.starts_with("vendor_id")) return true;
  }
#endif
  return false;
}

/// getrusage() would give the peak of the harness that started this process, if that is higher.
std::int64_t peak_memory_bytes() {
  constexpr std::string_view kLabel = "VmHWM:";
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(kLabel)) return std::stoll(line.substr(kLabel.size())) * 1024;
  }
  return 0;
}

/// Holds the job that was compiled last.
class JobRunner {
 public:
  explicit JobRunner(Backend& backend) : backend_(backend) {}

  /// The reply's frame. Outputs that are too large for one are an error like any other.
  std::string answer(Request request) {
    try {
      if (request.job) compile(std::move(*request.job));
      require(executable_ != nullptr, "no graph is compiled");
      return encode_reply(run(request.count));
    } catch (const Error& error) {
      return encode_reply(Outcome::of(error));
    }
  }

 private:
  void compile(Job job) {
    executable_.reset();
    if (job.threads > kMaxThreads) bad_input("a job takes at most {} threads", kMaxThreads);
    job_ = std::move(job);
    original_inputs_ = job_.inputs;
    for (Tensor& input : job_.inputs) input = guarded_copy(input);
    const Stopwatch stopwatch;
    executable_ = backend_.compile(job_);
    compile_time_ns_ = stopwatch.elapsed_ns();
  }

  Outcome run(RunCount count) {
    std::vector<StepTime> steps;
    if (count.profile) steps = executable_->profile(job_.inputs, count.runs);
    std::span<const Tensor> outputs;
    const Stopwatch stopwatch;
    for (int i = 0; i < count.runs; ++i) outputs = executable_->run(job_.inputs);
    Outcome outcome{.time_ns = stopwatch.elapsed_ns() / count.runs,
                    .cpu_time_ns = stopwatch.cpu_ns() / count.runs,
                    .compile_time_ns = compile_time_ns_,
                    .fallback_nodes = executable_->fallback_nodes(),
                    .peak_memory_bytes = peak_memory_bytes(),
                    .steps = std::move(steps)};
    if (!count.omit_outputs) outcome.outputs.assign(outputs.begin(), outputs.end());

    for (std::size_t i = 0; i < original_inputs_.size(); ++i) {
      if (job_.inputs[i] == original_inputs_[i]) continue;
      return {.kind = Outcome::Kind::kOverwroteInput,
              .message = fmt::format("the backend overwrote its input \"{}\"", job_.feeds[i])};
    }
    return outcome;
  }

  Backend& backend_;
  Job job_;
  std::vector<Tensor> original_inputs_;
  std::unique_ptr<Executable> executable_;
  std::int64_t compile_time_ns_ = 0;
};

}  // namespace

void serve(const std::function<std::unique_ptr<Backend>()>& make_backend) {
  announce_crashes();
  Connection connection;
  const std::unique_ptr<Backend> backend = make_backend();
  BackendInfo info = backend->describe();
  info.emulated |= runs_under_emulator();
  info.sends_pulses = true;
  connection.send(encode_hello(info));

  JobRunner runner(*backend);
  while (std::optional<Request> request = connection.receive()) {
    connection.send(runner.answer(std::move(*request)));
  }
}

}  // namespace assay::backends
