#include "backends/protocol/worker_client.h"

#include <algorithm>
#include <thread>

#include "backends/protocol/signals.h"
#include "backends/protocol/start_log.h"
#include "backends/protocol/stopwatch.h"
#include "base/fail.h"
#include "base/foreign_text.h"
#include "base/text.h"

namespace assay::backends {
namespace {

// Importing a Python framework or logging in to a board can outlast a short --timeout.
constexpr Seconds kLeastTimeToStart{30};
constexpr std::size_t kLongestBanner = 1 << 16;
constexpr std::size_t kLongestHello = 1 << 20;

/// Reads the first frame's header, past whatever a login script printed before it.
std::string read_first_header(ChildProcess& process, ChildProcess::Deadline deadline) {
  std::string seen;
  while (!seen.ends_with(kFrameMagic)) {
    if (seen.size() > kLongestBanner) bad_input("{:?}... is not a greeting", seen.substr(0, 40));
    seen += process.read(1, deadline);
  }
  return std::string(kFrameMagic) + process.read(kFrameHeaderSize - kFrameMagic.size(), deadline);
}

std::string no_answer_in(Seconds time) {
  return fmt::format("gave no answer in {:g} s", time.count());
}

/// As in qemu-aarch64, qemu-riscv64-static and qemu-system-arm.
bool is_qemu(std::string_view program) {
  constexpr std::string_view kPrefix = "qemu-", kStatic = "-static";
  constexpr std::string_view kMachines[] = {"aarch64",   "arm",    "hexagon", "i386",
                                            "loongarch", "mips",   "ppc",     "riscv",
                                            "s390x",     "x86_64", "xtensa"};
  if (!program.starts_with(kPrefix)) return false;
  program.remove_prefix(kPrefix.size());
  if (program.ends_with(kStatic)) program.remove_suffix(kStatic.size());
  if (program.starts_with("system-")) return true;
  return program.find_first_of("-.") == std::string_view::npos &&
         std::ranges::any_of(kMachines, [&](auto machine) { return program.starts_with(machine); });
}

}  // namespace

std::chrono::steady_clock::time_point deadline_after(Seconds timeout) {
  const Seconds capped = std::min<Seconds>(timeout, std::chrono::years(10));
  return std::chrono::steady_clock::now() + std::chrono::ceil<std::chrono::nanoseconds>(capped);
}

Patience Patience::of(Seconds timeout) {
  const Seconds silence =
      std::clamp<Seconds>(timeout / 10, kLeastTimeToStart, std::chrono::days(1));
  return {.job = timeout,
          .first_start = std::max(timeout, kLeastTimeToStart),
          .silence = silence,
          .retries = std::min(timeout, 1.5 * silence)};
}

bool runs_qemu(std::string_view command) {
  constexpr std::string_view kBetweenWords = " \t\n'\";&|()";
  while (!command.empty()) {
    const std::string_view word = command.substr(0, command.find_first_of(kBetweenWords));
    if (is_qemu(word.substr(word.rfind('/') + 1))) return true;
    command.remove_prefix(std::min(word.size() + 1, command.size()));
  }
  return false;
}

const BackendInfo& WorkerClient::start() {
  if (!process_) launch(patience_.first_start);
  return info_;
}

void WorkerClient::launch(Seconds patience) {
  const Stopwatch stopwatch;
  process_ = std::make_unique<ChildProcess>(command_);
  try {
    const auto deadline = deadline_after(patience);
    const std::size_t length =
        decode_frame_header(read_first_header(*process_, deadline), kLongestHello);
    info_ = decode_hello(process_->read(length, deadline));
  } catch (const Error& error) {
    fail("`{}` did not start: {}", command_, abandon(error, no_answer_in(patience)).message);
  }
  start_log().note_start(command_, std::chrono::nanoseconds(stopwatch.elapsed_ns()));
  // Newer versions of qemu hide themselves from the worker.
  info_.emulated |= runs_qemu(command_);
}

void WorkerClient::restart() {
  constexpr int kSlowdownOfAStart = 5;
  const auto deadline = deadline_after(patience_.retries);
  for (int attempt = 1;; ++attempt) {
    const StartLog::Entry past = start_log().find(command_);
    if (past.given_up) throw RunStopped(*past.given_up);
    const Seconds usual = past.slowest ? kSlowdownOfAStart * *past.slowest : patience_.first_start;
    try {
      return launch(std::min(std::max(usual, patience_.silence), patience_.first_start));
    } catch (const Error& error) {
      if (attempt > 1 && std::chrono::steady_clock::now() >= deadline) {
        start_log().give_up(command_,
                            fmt::format("gave up after {} tries: {}", attempt, error.what()));
      } else {
        std::this_thread::sleep_for(patience_.retries / 20);
      }
    }
  }
}

Outcome WorkerClient::exchange(const Job* job, RunCount count) {
  constexpr int kPulsesInASilence = 6;
  count.without_backend = bypasses_backend_;
  count.pulse_ms = static_cast<int>(1000 * patience_.silence.count() / kPulsesInASilence);
  std::string request;
  try {
    request = encode_request(job, count);
  } catch (const Error& error) {
    return Outcome::of(error);
  }
  if (!process_) restart();
  // Its failure on a model that it cannot read would pass a case that expects an error.
  if (job != nullptr && !info_.reads(job->model.format)) {
    return {.kind = Outcome::Kind::kUnsupported,
            .message = fmt::format("it does not read {} models", to_string(job->model.format))};
  }

  const auto deadline = deadline_after(patience_.job);
  try {
    process_->take_error_tail();
    process_->write(request, deadline);
    return decode_reply(read_reply(deadline));
  } catch (const Error& error) {
    return abandon(error,
                   std::chrono::steady_clock::now() < deadline
                       ? fmt::format("gave no sign of life for {:g} s", patience_.silence.count())
                       : no_answer_in(patience_.job));
  }
}

std::string WorkerClient::read_reply(ChildProcess::Deadline deadline) {
  while (true) {
    const std::size_t length = decode_frame_header(process_->read(kFrameHeaderSize, deadline));
    std::string body = process_->read(length, deadline);
    // Only now is it certain that the request for pulses has crossed the link.
    if (info_.sends_pulses) {
      process_->limit_silence(std::chrono::ceil<std::chrono::nanoseconds>(patience_.silence));
    }
    if (!is_pulse(body)) return body;
    // A stream of pulses would never make read() wait.
    if (std::chrono::steady_clock::now() >= deadline) throw Error(Error::Kind::kTimeout, "");
  }
}

Outcome WorkerClient::abandon(const Error& error, const std::string& lateness) {
  const std::unique_ptr<ChildProcess> process = std::move(process_);
  const bool is_late = error.kind() == Error::Kind::kTimeout;
  const bool hung_up = error.kind() == Error::Kind::kFailed || (is_late && process->has_exited());
  const std::string ending = process->stop(std::chrono::seconds(hung_up ? 2 : 0));
  std::string errors = process->take_error_tail();

  Outcome::Kind kind = Outcome::Kind::kCrashed;
  std::string what;
  if (const std::optional<std::string> signal = take_announced_signal(errors)) {
    what = "was killed by " + *signal;
  } else if (hung_up) {
    what = ending.empty() ? "cut the connection" : ending;
  } else if (is_late) {
    kind = Outcome::Kind::kTimedOut;
    what = lateness;
  } else {
    what = fmt::format("broke the protocol: {}", error.what());
  }
  const std::string tail = defuse_log_commands(trim(errors));
  return {.kind = kind,
          .message = fmt::format("the worker {}{}{}", what,
                                 tail.empty() ? "" : "; its standard error ends:\n", tail)};
}

}  // namespace assay::backends
