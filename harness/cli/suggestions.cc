#include "harness/cli/suggestions.h"

#include <algorithm>
#include <optional>

#include "base/fail.h"
#include "base/text.h"

namespace assay::cli {
namespace {

std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& names) {
  const auto distance = [&](const std::string& name) { return edit_distance(word, name); };
  const auto best = std::ranges::min_element(names, {}, distance);
  if (best == names.end() || distance(*best) > 1 + word.size() / 3) return std::nullopt;
  return *best;
}

void reject_unknown_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (const auto meant = closest(word, names)) {
    bad_input("{:?} is not a command; did you mean {}?", word, *meant);
  }
  bad_input("{:?} is not a command; they are {}", word, fmt::join(names, ", "));
}

void reject_near_flag(const CLI::App& command, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back(name);
  }
  const std::string flag = word.substr(0, word.find('='));
  if (const auto meant = closest(flag.substr(2), names)) {
    bad_input("{} has no flag {}; did you mean --{}?", command.get_name(), flag, *meant);
  }
}

}  // namespace

void reject_mistyped_words(const CLI::App& app) {
  const std::vector<std::string> unread = app.remaining();
  if (!unread.empty() && !unread[0].starts_with('-') && app.get_subcommands().empty()) {
    reject_unknown_command(app, unread[0]);
  }
  for (const CLI::App* command : app.get_subcommands()) {
    for (const std::string& word : command->remaining()) {
      if (word.starts_with("--") && word.size() > 2) reject_near_flag(*command, word);
    }
  }
}

}  // namespace assay::cli
