#pragma once

#include <string>
#include <vector>

#include "harness/mutation/quantized_fault.h"

namespace assay::mutation {

/// Of the case's inputs and outputs.
std::int64_t longest_axis(const harness::Case& test);

/// Faults at the edges of tiles in the builtins of a .tflite. A runtime has a kernel for each kind
/// of arithmetic, so each must be caught in each.
class BuiltinTileSurvey {
 public:
  BuiltinTileSurvey();

  void add(const harness::Case& test, harness::Judge& judge);

  void print() const;
  std::vector<std::string> find_survivors() const;

 private:
  struct Mutant {
    std::string_view what;
    void (*inject)(Kernel&, std::int64_t tile);
    std::int64_t tile;
    std::string_view op;
    /// The activations' dtype, or "hybrid".
    std::string_view arithmetic;
    bool is_caught = false;
  };

  std::vector<Mutant> mutants_;
};

}  // namespace assay::mutation
