#include <gmock/gmock.h>

#include <random>

#include "reports/speed/regressions.h"
#include "reports/speed/statistics.h"
#include "reports/speed/timings_json.h"
#include "reports/speed/timings_text.h"

namespace assay::reports::speed {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;
using Times = std::vector<double>;

TEST(SpeedStatistics, SummariesIgnoreAnOutlier) {
  EXPECT_EQ(median({7}), 7);
  EXPECT_EQ(median({4, 1, 900, 2}), 3);
  EXPECT_DOUBLE_EQ(spread({11, 9, 10, 8, 900}), 0.2);
  EXPECT_DOUBLE_EQ(geometric_mean(Times{0.5, 8}), 2);
}

// The figures are SciPy's: mannwhitneyu and wilcoxon, asymptotic and with continuity correction.
TEST(SpeedStatistics, RankTestsAgreeWithSciPy) {
  const Times lower = {1, 2, 2, 4, 5, 7};
  const Times higher = {2, 5, 6, 8, 8, 9, 11};
  EXPECT_NEAR(rank_sum_p(lower, higher), 0.0218639300, 1e-9);
  EXPECT_NEAR(rank_sum_p(higher, lower), 0.9846422635, 1e-9);
  EXPECT_NEAR(signed_rank_p(Times{3, -1, 0, 4, 1, 5, -2, 6, 5}), 0.0340124185, 1e-9);
}

TEST(SpeedStatistics, EqualTimesAreNoEvidence) {
  EXPECT_EQ(rank_sum_p(Times{3, 3}, Times{3, 3, 3}), 1);
  EXPECT_EQ(signed_rank_p(Times{0, 0, 0}), 1);
}

/// Forty benchmarks on a busy machine: its speed wanders, each process has luck of its own, and
/// one repetition in ten is interrupted.
struct NoisyMachine {
  Trial measure(std::size_t index) {
    Trial trial{.name = std::to_string(index)};
    const double baseline_luck = factor(luck);
    const double candidate_luck = factor(luck) * (index == 7 ? slowdown : 1);
    for (int round = 0; round < 20; ++round) {
      const double speed = factor(drift);
      trial.baseline.push_back(speed * baseline_luck * jitter());
      trial.candidate.push_back(speed * candidate_luck * jitter());
    }
    return trial;
  }

  std::vector<std::string> regressions(const RegressionRule& rule) {
    std::vector<Trial> trials;
    while (trials.size() < 40) trials.push_back(measure(trials.size()));
    const auto retry = [&](std::size_t index) {
      Trial again = measure(index);
      if (!rule.paired) again.baseline = trials[index].baseline;
      return again;
    };
    std::vector<std::string> names;
    for (const Change& change : find_regressions(trials, retry, rule)) {
      if (change.verdict == Change::Verdict::kRegression) names.push_back(change.name);
    }
    return names;
  }

  double factor(double deviation) { return std::lognormal_distribution(0.0, deviation)(engine); }
  double jitter() { return factor(0.02) * (engine() % 10 == 0 ? 1.8 : 1); }

  double drift;
  double slowdown;
  double luck = 0.015;
  std::mt19937 engine{1};
};

TEST(Regressions, PairedRoundsRaiseNoAlarmHoweverTheMachineDrifts) {
  NoisyMachine machine{.drift = 0.3, .slowdown = 1};
  for (int night = 0; night < 40; ++night) {
    EXPECT_THAT(machine.regressions({.paired = true}), IsEmpty());
  }
}

TEST(Regressions, ProcessesThatAreLuckyForLifeSeldomRaiseAnAlarm) {
  NoisyMachine machine{.drift = 0.3, .slowdown = 1, .luck = 0.2};
  int alarms = 0;
  for (int night = 0; night < 40; ++night) alarms += !machine.regressions({.paired = true}).empty();
  EXPECT_LE(alarms, 2);
}

TEST(Regressions, PairedRoundsFindTenPercentUnderThatDrift) {
  NoisyMachine machine{.drift = 0.3, .slowdown = 1.1};
  int caught = 0;
  for (int night = 0; night < 40; ++night) {
    caught += machine.regressions({.paired = true}) == std::vector<std::string>{"7"};
  }
  EXPECT_GE(caught, 38);
}

TEST(Regressions, AStoredBaselineServesOnASteadyMachine) {
  NoisyMachine machine{.drift = 0, .slowdown = 1.2};
  int right = 0;
  for (int night = 0; night < 40; ++night) {
    right += machine.regressions({}) == std::vector<std::string>{"7"};
  }
  EXPECT_GE(right, 36);
}

Trial steady_trial(double ratio, int rounds = 10) {
  Trial trial;
  for (int round = 0; round < rounds; ++round) {
    trial.baseline.push_back(1000 + round);
    trial.candidate.push_back((1000 + round) * ratio + round / 8.0);
  }
  return trial;
}

/// The verdict on a trial of ratio `first`, whose retrials have the `later` ratios.
Change::Verdict verdict_on(double first, const Times& later) {
  std::size_t retrials = 0;
  const auto retry = [&](std::size_t) { return steady_trial(later.at(retrials++)); };
  const Change change = find_regressions(std::vector{steady_trial(first)}, retry, {true}).at(0);
  EXPECT_EQ(retrials, later.size());
  return change.verdict;
}

TEST(Regressions, ASuspectIsJudgedOnItsRetrials) {
  using enum Change::Verdict;
  EXPECT_EQ(verdict_on(0.5, {}), kNoSlower);
  EXPECT_EQ(verdict_on(1.01, {}), kNoSlower);
  EXPECT_EQ(verdict_on(3, {1, 1, 1}), kUnconfirmed);
  EXPECT_EQ(verdict_on(3, {3, 3, 1, 1, 1}), kUnconfirmed);
  EXPECT_EQ(verdict_on(1.04, Times(30, 1.04)), kUnconfirmed);
  EXPECT_EQ(verdict_on(1.03, {0.99, 1.1, 1.11, 1.12, 1.13, 1.14, 1.15, 1.16}), kRegression);
}

TEST(Regressions, ASuspectThatCannotBeMeasuredAgainIsNotFlagged) {
  const auto fail = [](std::size_t) { return std::nullopt; };
  EXPECT_EQ(find_regressions(std::vector{steady_trial(2)}, fail, {}).at(0).verdict,
            Change::Verdict::kUnconfirmed);
}

TEST(Regressions, MoreBenchmarksNeedMoreEvidence) {
  const auto retrials_among = [](std::size_t count) {
    std::vector<Trial> trials(count, steady_trial(1, 1));
    trials[0] = steady_trial(2, 1);
    int retrials = 0;
    const auto retry = [&](std::size_t) { return steady_trial(2 + 0.01 * ++retrials, 1); };
    EXPECT_EQ(find_regressions(trials, retry, {.paired = true}).at(0).verdict,
              Change::Verdict::kRegression);
    return retrials;
  };
  EXPECT_EQ(retrials_among(1), 7);
  EXPECT_EQ(retrials_among(30), 15);
  EXPECT_TRUE(can_flag(1, 1, 5000, {.paired = true}));
  EXPECT_FALSE(can_flag(10, 10, 1'000'000, {.paired = true}));
  EXPECT_FALSE(can_flag(2, 10, 30, {}));
  EXPECT_TRUE(can_flag(10, 10, 5000, {}));
}

Benchmark timed(std::string case_name, std::string backend, double ns) {
  return {.case_name = std::move(case_name),
          .backend = std::move(backend),
          .status = Status::kPass,
          .repetitions = {{4, ns, ns - 1}, {4, ns, ns - 1}, {4, 2 * ns, ns}},
          .flops = 20e3,
          .peak_flops_per_second = 40e9};
}

Timings sample_timings() {
  return {.conditions = {"host", "Neoverse-N1", 4, 1},
          .backends = {{"ours", "1", "neon"}, {"p", "1", "neon"}, {"q", "1", "neon"}},
          .benchmarks = {timed("s/a/b", "ours", 1000), timed("s/a/b", "p", 2000),
                         timed("s/a/b", "q", 9000), timed("s/c", "ours", 1000),
                         timed("s/c", "p", 8000), timed("s/c", "q", 500)}};
}

TEST(Regressions, OtherConditionsAreRefused) {
  const auto expect_refusal = [](const char* cause, void (*change)(Timings&)) {
    Timings other = sample_timings();
    change(other);
    EXPECT_THAT([&] { require_comparable(other, sample_timings()); },
                ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
    EXPECT_THROW(require_comparable(sample_timings(), other), std::runtime_error);
  };
  EXPECT_NO_THROW(require_comparable(sample_timings(), sample_timings()));
  expect_refusal("machine was far", [](Timings& s) { s.conditions.host_name = "far"; });
  expect_refusal("processor", [](Timings& s) { s.conditions.cpu_model = "Neoverse-V2"; });
  expect_refusal("cores", [](Timings& s) { s.conditions.cpu_count = 8; });
  expect_refusal("--threads", [](Timings& s) { s.conditions.threads = 2; });
  expect_refusal("instruction set", [](Timings& s) { s.backends[1].isa = "portable"; });
  expect_refusal("emulated", [](Timings& s) { s.backends[1].emulated = true; });
}

TEST(TimingsJson, ReadsBackWhatABaselineNeeds) {
  Timings timings = sample_timings();
  timings.benchmarks[5].repetitions.clear();
  const Timings read = parse_timings_json(render_timings_json(timings));
  EXPECT_NO_THROW(require_comparable(read, timings));
  ASSERT_EQ(read.benchmarks.size(), 5);
  EXPECT_THAT(read.find("s/a/b", "p")->times_ns(Clock::kWall), ElementsAre(2000, 2000, 4000));
  EXPECT_THAT(read.find("s/a/b", "p")->times_ns(Clock::kCpu), ElementsAre(1999, 1999, 2000));
  EXPECT_THROW(parse_timings_json("{\"results\": []}"), std::runtime_error);
}

TEST(TimingsText, CountsOnlyOutputsThatPass) {
  Timings timings = sample_timings();
  timings.benchmarks[5].status = Status::kInconclusive;
  const std::string text = render_timings_text(timings);
  EXPECT_THAT(text, HasSubstr("(0.50x)"));
  EXPECT_THAT(text, ContainsRegex("fastest on each case +s/a/b +2.00x +4.00x +2\n"));
  EXPECT_THAT(text, ContainsRegex("counted or not +s/c +0.50x +1.00x +2\n"));
}

TEST(TimingsText, ShowsRatesRatiosAndTheirMeans) {
  const std::string text = render_timings_text(sample_timings());
  EXPECT_THAT(text, ContainsRegex("s/a/b +ours +1 us +50.0% +1.00x +20.0 +50%"));
  EXPECT_THAT(text, ContainsRegex("\np +s/a/b +2.00x +4.00x +2\n"));
  EXPECT_THAT(text, ContainsRegex("fastest on each case +s/c +0.50x +1.00x +2\n"));
}

TEST(TimingsText, AnEmulatedTimeGivesNoRateOrRatio) {
  Timings timings = sample_timings();
  timings.backends[2].emulated = true;
  const std::string text = render_timings_text(timings);
  EXPECT_THAT(text, ContainsRegex("q +9 us +50.0% +emulated +- +-"));
  EXPECT_THAT(text, Not(HasSubstr("\nq ")));
}

}  // namespace
}  // namespace assay::reports::speed
