#include "reports/speed/timings_json.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <unordered_map>

#include "reports/results/json_input.h"

namespace assay::reports::speed {
namespace {

using Object = nlohmann::ordered_json;

Object write_context(const Timings& timings) {
  Object backends = Object::array();
  for (const Backend& backend : timings.backends) {
    backends.push_back({{"name", backend.name},
                        {"version", backend.version},
                        {"isa", backend.isa},
                        {"emulated", backend.emulated},
                        {"declares", backend.declares}});
    for (const LeftOut& part : backend.out_of_scope) {
      backends.back()["out_of_scope"].push_back({{"use", part.use}, {"cases", part.cases}});
    }
  }
  return {{"date", timings.date},
          {"host_name", timings.conditions.host_name},
          {"executable", "assay"},
          {"num_cpus", timings.conditions.cpu_count},
          {"mhz_per_cpu", timings.mhz_per_cpu},
          {"load_avg", timings.load_averages},
          {"cpu_model", timings.conditions.cpu_model},
          {"backend_threads", timings.conditions.threads},
          {"clock", timings.clock == Clock::kWall ? "wall" : "cpu"},
          {"complete", timings.complete},
          {"backends", backends}};
}

void write_rows(const Benchmark& benchmark, std::size_t family, bool emulated, Object& rows) {
  std::size_t index = 0;
  for (const Repetition& repetition : benchmark.repetitions) {
    rows.push_back({{"name", benchmark.name()},
                    {"family_index", family},
                    {"per_family_instance_index", 0},
                    {"run_name", benchmark.name()},
                    {"run_type", "iteration"},
                    {"repetitions", benchmark.repetitions.size()},
                    {"repetition_index", index++},
                    {"threads", 1},  // The library's meaning: how many threads call the benchmark.
                    {"iterations", repetition.runs},
                    {"real_time", repetition.wall_ns},
                    {"cpu_time", repetition.cpu_ns},
                    {"time_unit", "ns"},
                    {"flops", benchmark.flops},
                    {"peak_flops_per_second", benchmark.peak_flops_per_second},
                    {"compile_time_ns", benchmark.compile_time_ns},
                    {"peak_memory_bytes", benchmark.peak_memory_bytes},
                    {"fallback_nodes", benchmark.fallback_nodes}});
    if (!benchmark.counts()) rows.back()["status"] = to_string(benchmark.status);
    if (emulated) rows.back()["label"] = "emulated";
  }
}

Object write_change(const Change& change) {
  constexpr const char* kVerdicts[] = {"no slower", "unconfirmed", "regression"};
  return {{"run_name", change.name},
          {"verdict", kVerdicts[static_cast<int>(change.verdict)]},
          {"ratio", change.ratio},
          {"p", change.p}};
}

void read_row(const Object& row, std::vector<Benchmark>& benchmarks,
              std::unordered_map<std::string, std::size_t>& positions) {
  if (row.at("run_type") != "iteration" || row.value("status", "") == "fail") return;
  const std::string name = row.at("run_name");
  const Repetition repetition{row.at("iterations"), row.at("real_time"), row.at("cpu_time")};
  const std::size_t slash = name.rfind('/');
  if (slash == std::string::npos || row.at("time_unit") != "ns" || repetition.wall_ns <= 0) {
    throw std::runtime_error(
        fmt::format("{:?} is not a SUITE/CASE/BACKEND with a positive time in ns", name));
  }
  const auto [position, is_new] = positions.emplace(name, benchmarks.size());
  if (is_new) benchmarks.push_back({name.substr(0, slash), name.substr(slash + 1), Status::kPass});
  benchmarks[position->second].repetitions.push_back(repetition);
}

}  // namespace

std::string render_timings_json(const Timings& timings) {
  // A benchmark with no time gets no row: compare.py would take its zero for a time.
  Object rows = Object::array();
  Object untimed = Object::array();
  Object steps = Object::array();
  std::size_t family = 0;
  for (const Benchmark& benchmark : timings.benchmarks) {
    if (benchmark.is_timed()) {
      write_rows(benchmark, family++, timings.find_backend(benchmark.backend)->emulated, rows);
    } else {
      untimed.push_back({{"run_name", benchmark.name()},
                         {"status", to_string(benchmark.status)},
                         {"message", benchmark.message}});
    }
    for (const StepTime& step : benchmark.steps) {
      steps.push_back({{"run_name", benchmark.name()},
                       {"step", step.name},
                       {"op", step.op},
                       {"time_ns", step.time_ns}});
    }
  }
  Object changes = Object::array();
  for (const Change& change : timings.changes) changes.push_back(write_change(change));

  const Object file = {{"context", write_context(timings)},
                       {"benchmarks", rows},
                       {"untimed", untimed},
                       {"steps", steps},
                       {"changes", changes}};
  return file.dump(1, ' ', false, Object::error_handler_t::replace) + "\n";
}

Timings parse_timings_json(std::string_view file) {
  try {
    const Object root = parse_json_input(file);
    const Object& context = root.at("context");
    Timings timings{.conditions = {context.at("host_name"), context.at("cpu_model"),
                                   context.at("num_cpus"), context.at("backend_threads")}};
    for (const Object& backend : context.at("backends")) {
      timings.backends.push_back(
          {backend.at("name"), backend.at("version"), backend.at("isa"), backend.at("emulated")});
    }
    std::unordered_map<std::string, std::size_t> positions;
    for (const Object& row : root.at("benchmarks")) read_row(row, timings.benchmarks, positions);
    return timings;
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("it is not what `assay bench --json` writes: {}", error.what()));
  }
}

}  // namespace assay::reports::speed
