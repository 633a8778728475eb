#include "harness/run/scope.h"

#include <algorithm>
#include <sstream>

#include "base/fail.h"
#include "base/text.h"
#include "formats/tflite/import/import.h"
#include "harness/inspect/graph_excerpt.h"
#include "harness/inspect/op_uses.h"
#include "harness/suites/globs.h"
#include "reference_kernels/table/op_table.h"

namespace assay::harness {
namespace {

std::vector<std::string> split_choices(std::string_view word, char separator) {
  const std::vector<std::string_view> choices = split(word, separator);
  if (choices.empty() || std::ranges::count(choices, "") > 0) {
    bad_input("{:?} lacks an item; a list has no spaces", word);
  }
  return {choices.begin(), choices.end()};
}

bool matches_any(const std::vector<std::string>& globs, std::string_view text) {
  return std::ranges::any_of(globs, [&](const auto& glob) { return matches_glob(glob, text); });
}

void check_dtype_glob(const std::string& glob) {
  const auto matches = [&](DType dtype) { return matches_glob(glob, to_string(dtype)); };
  if (glob != "hybrid" && !parse_dtype(glob) && std::ranges::none_of(kAnyType.list(), matches)) {
    bad_input("{:?} is not a dtype, such as float32 or int8", glob);
  }
}

/// Whether the glob matches an op that Assay has in that format.
bool names_op_of(Format format, std::string_view glob) {
  const auto matches = [&](std::string_view op) { return matches_glob(glob, op); };
  if (format == Format::kTfLite)
    return std::ranges::any_of(tflite::implemented_operators(), matches);
  return std::ranges::any_of(reference::all_ops(),
                             [&](const reference::Op& op) { return matches(op.signature.name); });
}

bool names_op_of(Format format, const std::vector<std::string>& globs) {
  return std::ranges::any_of(globs, [&](const auto& glob) { return names_op_of(format, glob); });
}

/// Where a case cannot be listed, only the names of its ops are known.
std::optional<std::string> find_foreign_op(const Scope& scope, const Case& test) {
  for (const std::string& op : list_ops(test)) {
    if (op != "Const" && !op.starts_with("Placeholder") && !scope.has_op(op)) return op;
  }
  return std::nullopt;
}

}  // namespace

Scope::Rule::Rule(std::string_view line) {
  std::istringstream words{std::string(line)};
  words >> text;
  ops = split_choices(text, ',');
  int position = 1;
  for (std::string word; words >> word; ++position) {
    text += " " + word;
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos && position == 1) {
      dtypes = split_choices(word, ',');
      std::ranges::for_each(dtypes, check_dtype_glob);
    } else if (equals != std::string::npos && equals > 0 && equals + 1 < word.size()) {
      conditions.emplace_back(word.substr(0, equals), split_choices(word.substr(equals + 1), '|'));
    } else {
      bad_input("{:?} is not NAME=VALUE; a rule is OP,... DTYPE,... NAME=VALUE|...", word);
    }
  }
}

std::optional<std::string> Scope::Rule::find_forbidden(const reports::OpUse& use) const {
  for (auto [name, value] : use.attributes) {
    std::erase(value, ' ');
    for (const auto& [limited, allowed] : conditions) {
      if (limited == name && !matches_any(allowed, value)) return name + "=" + value;
    }
  }
  return std::nullopt;
}

Scope::Scope(std::string_view file) {
  int number = 0;
  for (const std::string_view line : split(without_byte_order_mark(file), '\n')) {
    ++number;
    const std::string_view rule = trim(line.substr(0, line.find('#')));
    if (rule.empty()) continue;
    with_context([&] { return fmt::format("line {}", number); },
                 [&] { rules_.emplace_back(rule); });
  }
  if (rules_.empty()) bad_input("the scope names no op");
}

std::vector<std::string> Scope::lines() const {
  std::vector<std::string> lines;
  for (const Rule& rule : rules_) lines.push_back(rule.text);
  return lines;
}

std::vector<std::string> Scope::unknown_ops() const {
  std::vector<std::string> unknown;
  for (const Rule& rule : rules_) {
    for (const std::string& glob : rule.ops) {
      const auto is_known = [&](Format format) { return names_op_of(format, glob); };
      if (std::ranges::none_of(kFormats, is_known)) unknown.push_back(glob);
    }
  }
  return unknown;
}

bool Scope::has_op(std::string_view op) const {
  return !is_limited() ||
         std::ranges::any_of(rules_, [&](const Rule& rule) { return matches_any(rule.ops, op); });
}

bool Scope::has_op_of(Format format) const {
  return !is_limited() || std::ranges::any_of(rules_, [&](const Rule& rule) {
    return names_op_of(format, rule.ops);
  });
}

bool Scope::has_dtype(DType dtype) const {
  return !is_limited() || std::ranges::any_of(rules_, [&](const Rule& rule) {
    return matches_any(rule.dtypes, to_string(dtype));
  });
}

std::optional<std::string> Scope::find_outside(const reports::OpUse& use) const {
  if (!is_limited()) return std::nullopt;
  const bool has_no_dtype = use.dtype == "none";
  const std::string name = has_no_dtype ? use.op : use.op + " " + use.dtype;
  std::string outside = name;
  for (const Rule& rule : rules_) {
    if (!matches_any(rule.ops, use.op)) continue;
    if (!has_no_dtype && !matches_any(rule.dtypes, use.dtype)) continue;
    const std::optional<std::string> forbidden = rule.find_forbidden(use);
    if (!forbidden) return std::nullopt;
    outside = name + " " + *forbidden;
  }
  return outside;
}

std::optional<std::string> Scope::find_outside(const Case& test) const {
  if (!is_limited()) return std::nullopt;
  backends::Listing listing;
  try {
    listing = backends::list_job(test.job, test.graph);
  } catch (const Error&) {
    return find_foreign_op(*this, test);
  }
  for (const backends::ListedGraph& graph : listing) {
    for (const backends::ListedNode& node : graph.nodes) {
      if (auto outside = find_outside(describe_use(graph, node))) return outside;
    }
  }
  // A feed or a constant may be fetched as it is, if some op of this format takes its dtype.
  const backends::ListedGraph& main = listing.back();
  for (const int output : main.outputs) {
    const backends::ListedValue& value = main.values[output];
    const bool is_given = value.is_constant || std::ranges::count(main.inputs, output) > 0;
    const auto takes_it = [&](const Rule& rule) {
      return matches_any(rule.dtypes, to_string(value.dtype)) &&
             names_op_of(test.job.model.format, rule.ops);
    };
    if (is_given && std::ranges::none_of(rules_, takes_it)) {
      return fmt::format("{} {}", value.is_constant ? "Const" : "Placeholder", value.dtype);
    }
  }
  return std::nullopt;
}

}  // namespace assay::harness
