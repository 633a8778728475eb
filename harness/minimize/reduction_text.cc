#include "harness/minimize/reduction_text.h"

#include "base/text.h"
#include "formats/tflite/builtin_node.h"
#include "graph/convert.h"
#include "harness/inspect/node_text.h"
#include "reports/render/text.h"

namespace assay::harness {
namespace {

std::string describe_piece(const Case& piece) {
  constexpr std::size_t kMostNodesShown = 40;
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < piece.job.feeds.size(); ++i) {
    lines.push_back(
        fmt::format("{} = input {}", piece.job.feeds[i], summarize(piece.job.inputs[i], 4)));
  }
  for (const Node& node : piece.graph.nodes) {
    // Each tensor of a piece has a name, so these are what the import adds to pass state along.
    const bool is_state = piece.job.model.format == Format::kTfLite && node.name.starts_with('#') &&
                          !tflite::is_builtin(node);
    if (is_placeholder(node) || is_state) continue;
    const auto* value = std::get_if<Tensor>(node.attributes.find("value"));
    lines.push_back(value ? fmt::format("{} = {}", node.name, summarize(*value, 4))
                          : format_node(node));
  }
  if (lines.size() > kMostNodesShown) {
    lines[kMostNodesShown] = fmt::format("and {} more", lines.size() - kMostNodesShown);
    lines.resize(kMostNodesShown + 1);
  }
  std::string text;
  for (const std::string& line : lines) text += fmt::format("  {}\n", reports::printable(line));
  return text;
}

std::string mention_wrong_alike(std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 8;
  if (names.empty()) return "";
  const std::size_t count = names.size();
  names.resize(std::min(count, kMostNamed));
  const std::string line =
      fmt::format("{} more of that op fail{} alone: \"{}\"{}", count, count == 1 ? "s" : "",
                  fmt::join(names, "\", \""), count > kMostNamed ? ", ..." : "");
  return reports::printable(line) + "\n";
}

}  // namespace

std::string describe_failure(const reports::Result& result) {
  std::string text = fmt::format("Its result is {}:\n", to_string(result.status));
  for (const std::string_view line : split(result.message, '\n')) {
    text += fmt::format("  {}\n", reports::printable(line));
  }
  for (const reports::OutputResult& output : result.outputs) {
    if (output.worst_elements.empty()) continue;
    const reports::ElementResult& worst = output.worst_elements[0];
    const std::string line = fmt::format("{}[{}] is {}, but should be {}", output.name,
                                         fmt::join(worst.index, ","), worst.actual, worst.expected);
    text += fmt::format("  {}{}\n", reports::printable(line),
                        worst.allowance ? fmt::format(" +/- {:.2g}", *worst.allowance) : "");
  }
  return text;
}

std::string describe_reduction(const Reduction& reduction, std::string_view ordinal) {
  if (!reduction.why_whole.empty()) {
    return fmt::format("The case is kept whole, since {}.\n{}",
                       reports::printable(reduction.why_whole), describe_failure(reduction.result));
  }
  const Case& piece = reduction.piece;
  const std::size_t size = working_nodes(piece).size();
  return fmt::format(
      "The {} wrong node is {}.\nThe smallest piece that still fails has {} node{}:\n{}{}{}",
      ordinal, reports::printable(describe(*piece.graph.find(reduction.first_wrong_node))), size,
      size == 1 ? "" : "s", describe_piece(piece), describe_failure(reduction.result),
      mention_wrong_alike(reduction.wrong_alike));
}

std::string tell_how_to_run(const std::filesystem::path& suite, const Subject& subject,
                            const RunSettings& settings) {
  return fmt::format("Run it with:\n  {} run {} {}{}\n", reports::shell_word(settings.program),
                     reports::shell_word(suite.string()), subject.flag, settings.flags());
}

}  // namespace assay::harness
