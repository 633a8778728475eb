#include "reports/html/html.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>

#include "reports/html/embedding.h"
#include "reports/html/html_index.h"
#include "reports/html_page.h"
#include "reports/results/failure_groups.h"
#include "reports/results/json.h"
#include "reports/support/support_json.h"
#include "reports/terminal/terminal.h"

namespace assay::reports {
namespace {

constexpr std::size_t kMostPageBytes = 9'000'000;
/// The page unpacks one block when a result is opened, so the results cost nothing to load.
constexpr std::size_t kResultsPerBlock = 500;

Result without_evidence(Result result) {
  result.graph.reset();
  result.layers.clear();
  result.layer_output.reset();
  for (OutputResult& output : result.outputs) {
    output.worst_elements.clear();
    output.histogram.clear();
    output.error_map.reset();
  }
  return result;
}

/// With a `sample`, only the results in it keep their graphs, elements and maps.
std::string result_blocks(std::span<const Result> results, const std::set<const Result*>* sample) {
  std::string blocks;
  for (std::size_t start = 0; start < results.size(); start += kResultsPerBlock) {
    std::vector<std::string> lines;
    for (const Result& result :
         results.subspan(start, std::min(kResultsPerBlock, results.size() - start))) {
      lines.push_back(sample == nullptr || sample->contains(&result)
                          ? render_result_json(result)
                          : render_result_json(without_evidence(result)));
    }
    blocks += data_block("results", fmt::format("[{}]", fmt::join(lines, ",")));
  }
  return blocks;
}

/// Drops the evidence of ever more failures until the blocks fit, or there is none left to drop.
std::string result_blocks_within(std::size_t bytes, const Report& report,
                                 std::span<const FailureGroup> groups) {
  std::string blocks = result_blocks(report.results, nullptr);
  for (const std::size_t kept : {4000, 1000, 100}) {
    if (blocks.size() <= bytes) break;
    const std::set<const Result*> sample = sample_failures(groups, kept);
    blocks = result_blocks(report.results, &sample);
  }
  return blocks;
}

}  // namespace

std::string render_html(const Report& report) {
  const std::vector<FailureGroup> groups = group_failures(report);
  std::string data = plain_block(render_terminal(report, {.verbose = true}));
  data += data_block("index", render_html_index(report, groups, kResultsPerBlock));
  data += data_block("support", render_support_json(report));
  data +=
      result_blocks_within(kMostPageBytes - std::min(data.size(), kMostPageBytes), report, groups);
  return with_data(kHtmlPage, data);
}

std::string render_support_html(const Report& report) {
  return with_data(kSupportPage, data_block("support", render_support_json(report)));
}

}  // namespace assay::reports
