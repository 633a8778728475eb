#include "harness/fuzz/fuzz.h"

#include "base/fail.h"
#include "base/files.h"
#include "harness/minimize/explain.h"
#include "harness/record/recording.h"

namespace assay::harness::fuzz {
namespace {

using reports::Status;

/// Those that the campaign asks for, the subject reads, and its scope has room for.
std::vector<Format> choose_formats(const Campaign& campaign, const Subject& subject,
                                   const CampaignObserver& observer) {
  if (campaign.format) subject.check_reads(*campaign.format);
  std::vector<Format> formats;
  for (const Format format : kFormats) {
    if (campaign.format.value_or(format) != format || !subject.reads(format)) continue;
    if (can_draw(format, subject.scope)) {
      formats.push_back(format);
    } else {
      observer.report(
          fmt::format("No {} graph can be drawn within the scope.\n", to_string(format)));
    }
  }
  if (formats.empty()) bad_input("the scope of {} leaves nothing to fuzz", subject.name);
  return formats;
}

Format format_of_graph(std::span<const Format> formats, std::int64_t index) {
  if (formats.size() == 1) return formats[0];
  return index % 4 == 3 ? Format::kTfLite : Format::kGraphDef;
}

/// The folder is made only for a failure, so this tries the nearest one that exists.
void check_failure_folder(const std::filesystem::path& folder) {
  std::filesystem::path file = std::filesystem::absolute(folder) / "failure.zip";
  while (!std::filesystem::exists(file.parent_path())) file = file.parent_path();
  check_writable(file);
}

bool blames_backend(Status status) {
  return is_reducible(status) && status != Status::kUnsupported;
}

}  // namespace

Trial excusing_bad_oracle(Trial trial, const JudgeOptions& options) {
  return [trial = std::move(trial), options](const Case& test) {
    reports::Result result = trial(test);
    const bool values_differ = result.status == Status::kFail && !result.outputs.empty();
    if (values_differ && Judge(test, options).judge_reference().status == Status::kFail) {
      result.status = Status::kInconclusive;
    }
    return result;
  };
}

bool Findings::is_green() const {
  return counts.contains(Status::kPass) &&
         std::none_of(counts.begin(), counts.end(), [](const auto& count) {
           return blames_backend(count.first) || count.first == Status::kError;
         });
}

std::string Findings::summary() const {
  std::int64_t total = 0;
  std::vector<std::string> parts;
  for (const auto& [status, count] : counts) {
    total += count;
    parts.push_back(fmt::format("{} {}", count, to_string(status)));
  }
  if (total == 0) return "0 graphs";
  return fmt::format("{} graphs: {}", total, fmt::join(parts, ", "));
}

void run_campaign(const Campaign& campaign, const Subject& subject, const RunSettings& settings,
                  const CampaignObserver& observer) {
  const std::vector<Format> formats = choose_formats(campaign, subject, observer);
  Subject excused = subject;
  excused.trial = excusing_bad_oracle(subject.trial, settings.judge);
  check_failure_folder(campaign.failure_folder);
  for (std::int64_t done = 0; done < campaign.count; ++done) {
    const std::int64_t index = campaign.first + done;
    const Format format = format_of_graph(formats, index);
    const bool is_tflite = format == Format::kTfLite;
    const std::string name =
        fmt::format("seed={},graph={}{}", campaign.seed, index, is_tflite ? ",format=tflite" : "");
    const Case test = random_case(campaign.seed, index, format, settings.judge, subject.scope);
    const reports::Result result = excused.trial(test);
    observer.judged({name, {}, test}, result.status);
    if (!blames_backend(result.status)) continue;

    std::filesystem::create_directories(campaign.failure_folder);
    const auto target = campaign.failure_folder / fmt::format("seed{}-graph{}{}.zip", campaign.seed,
                                                              index, is_tflite ? "-tflite" : "");
    // Whole at first, in case the campaign is interrupted while it is reduced.
    write_suite({suite_name_for(target), kReferenceOracle, {{name, {}, test}}}, target);
    observer.report(
        fmt::format("{} on {}: {}\n{}\n", name, subject.name, to_string(result.status),
                    save_first_fault({name, {}, test}, result, excused, settings, target)));
  }
}

}  // namespace assay::harness::fuzz
