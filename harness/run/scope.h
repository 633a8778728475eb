#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/suites/case.h"
#include "reports/results/results.h"

namespace assay::harness {

/// The ops and dtypes that a backend is to be given, in the words of the support table.
class Scope {
 public:
  /// Everything.
  Scope() = default;
  /// Each line is a rule: OP,... [DTYPE,...] [NAME=VALUE|...]... Throws if there is none.
  explicit Scope(std::string_view file);

  bool is_limited() const { return !rules_.empty(); }
  /// Its rules, without comments.
  std::vector<std::string> lines() const;
  /// The ops that it names and that Assay has in neither format, as a misspelt one.
  std::vector<std::string> unknown_ops() const;

  /// Whether some rule has it.
  bool has_op(std::string_view op) const;
  bool has_dtype(DType dtype) const;
  /// Whether it has any op of that format.
  bool has_op_of(Format format) const;

  /// These give what lies outside the scope, as "Conv2D float32", or nothing if all is inside.
  std::optional<std::string> find_outside(const reports::OpUse& use) const;
  std::optional<std::string> find_outside(const Case& test) const;

 private:
  struct Rule {
    explicit Rule(std::string_view line);
    /// The first of the use's attributes that a condition forbids, as NAME=VALUE.
    std::optional<std::string> find_forbidden(const reports::OpUse& use) const;

    std::string text;
    /// All of these are globs.
    std::vector<std::string> ops;
    std::vector<std::string> dtypes = {"*"};
    std::vector<std::pair<std::string, std::vector<std::string>>> conditions;
  };

  std::vector<Rule> rules_;
};

}  // namespace assay::harness
