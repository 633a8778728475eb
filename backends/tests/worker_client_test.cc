#include "backends/protocol/worker_client.h"

#include <fmt/format.h>
#include <unistd.h>

#include "graph/tests/matchers.h"

namespace assay::backends {
namespace {

void start_worker(const std::string& command) { WorkerClient(command, Seconds(60)).start(); }

TEST(WorkerClient, DoesNotWaitForAnAbsurdlyLongGreeting) {
  EXPECT_ERROR(start_worker("echo ASY1 is starting; read -r _"),
               "broke the protocol: \"ASY1 is \" starts a message of 544434464 bytes");
}

TEST(WorkerClient, SaysHowAWorkerEnded) {
  EXPECT_ERROR(start_worker("exit 3"), "the worker exited with status 3");
  EXPECT_ERROR(start_worker("exit 139"), "the worker was killed by signal 11 (SIGSEGV");
  // Signals 32 and 40 have no name. An emulator renumbers the second.
  EXPECT_ERROR(start_worker("exit 160"), "the worker exited with status 160");
  EXPECT_ERROR(start_worker("kill -40 $$"), "the worker was killed by signal ");
}

/// A command that prints `bytes`.
std::string print(std::string_view bytes) {
  std::string octal;
  for (const unsigned char byte : bytes) octal += fmt::format("\\{:03o}", byte);
  return fmt::format("printf '{}'", octal);
}

std::string greet(bool sends_pulses = false) {
  return print(encode_hello({.sends_pulses = sends_pulses}));
}

/// Only the silence is short enough to run out.
constexpr Patience kImpatience{
    .job = Seconds(600), .first_start = Seconds(600), .silence = Seconds(0.1), .retries = {}};

TEST(WorkerClient, SeesAWorkerDieWhileItsChildHoldsThePipe) {
  WorkerClient worker(greet() + "; sleep 600 & head -c1 >&2; kill -ABRT $$", Seconds(600));
  const Outcome outcome = worker.run_again();
  EXPECT_EQ(outcome.kind, Outcome::Kind::kCrashed);
  EXPECT_THAT(outcome.message, testing::HasSubstr("SIGABRT"));
}

TEST(WorkerClient, LetsALauncherLeaveTheWorkToItsChild) {
  const std::string work = greet() + "; sleep 0.3; " + print(encode_reply({})) + "; cat >&2";
  WorkerClient worker("exec 3<&0; (" + work + ") <&3 &", Seconds(600));
  EXPECT_EQ(worker.run_again().kind, Outcome::Kind::kRan);
}

TEST(WorkerClient, WaitsOutASilenceOnlyIfTheWorkerHasNoPulse) {
  const std::string reply = print(encode_reply({}));
  const std::string pause = "; " + print(encode_pulse()) + "; sleep ";
  WorkerClient without(greet() + pause + "0.3; " + reply + "; cat >&2", kImpatience);
  EXPECT_EQ(without.run_again().kind, Outcome::Kind::kRan);

  const Outcome outcome = WorkerClient(greet(true) + pause + "600", kImpatience).run_again();
  EXPECT_EQ(outcome.kind, Outcome::Kind::kTimedOut);
  EXPECT_EQ(outcome.message, "the worker gave no sign of life for 0.1 s");
}

TEST(WorkerClient, TimesOutAWorkerThatOnlyPulses) {
  const std::string command = greet(true) + "; while :; do " + print(encode_pulse()) + "; done";
  EXPECT_EQ(WorkerClient(command, Seconds(0.1)).run_again().message,
            "the worker gave no answer in 0.1 s");
}

TEST(WorkerClient, GivesUpOnABoardThatNoLongerAnswers) {
  const std::string mark = fmt::format("{}board-{}", testing::TempDir(), getpid());
  const std::string command = fmt::format("mkdir {} || sleep 600; {}", mark, greet());
  WorkerClient worker(command, kImpatience);
  worker.start();
  EXPECT_EQ(worker.run_again().kind, Outcome::Kind::kCrashed);
  EXPECT_THAT([&] { worker.run_again(); },
              testing::ThrowsMessage<RunStopped>(testing::HasSubstr("gave up after 2 tries")));
  rmdir(mark.c_str());
  EXPECT_THROW(WorkerClient(command, kImpatience).run_again(), RunStopped);
}

TEST(WorkerClient, ByDefaultGivesUpWithinTwoMinutes) {
  const Patience patience = Patience::of(Seconds(300));
  // The case at hand, the tries, the pause after the last but one, and the last.
  EXPECT_LT((2 * patience.silence + 1.05 * patience.retries).count(), 110);
}

TEST(WorkerClient, TakesOnlyAProgramForQemu) {
  for (const char* command : {"qemu-aarch64 w", "ssh a '/usr/bin/qemu-riscv64-static w'",
                              "cd a&&qemu-system-arm -kernel w"}) {
    EXPECT_TRUE(runs_qemu(command)) << command;
  }
  for (const char* command : {"/ci/qemu-aarch64/w", "ssh qemu-host w", "w --plugin qemu-arm.so",
                              "./no-qemu-aarch64", "./qemu-arm-free-worker"}) {
    EXPECT_FALSE(runs_qemu(command)) << command;
  }
}

TEST(WorkerClient, ShortensAndDefusesWhatAWorkerSays) {
  const std::string frame = encode_reply(
      {.kind = Outcome::Kind::kFailed, .message = std::string(1 << 20, 'x') + "\n::error::end"});
  const std::string message = decode_reply(frame.substr(kFrameHeaderSize)).message;
  EXPECT_LT(message.size(), 4100);
  EXPECT_THAT(message, testing::EndsWith("x\n: :error::end"));
  EXPECT_ERROR(start_worker("echo ::error::$? >&2"), "ends:\n: :error::0");
}

}  // namespace
}  // namespace assay::backends
