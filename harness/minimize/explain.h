#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "harness/minimize/reduce.h"
#include "harness/suites/native_writer.h"
#include "harness/suites/selection.h"

namespace assay::harness {

struct ExplainRequest {
  /// The suite to write, with a case for each fault.
  std::filesystem::path target;
  /// A new folder for the actual and expected outputs, or empty.
  std::filesystem::path output_folder;
  int most_faults = 10;
};

struct ExplainObserver {
  /// A new stage of the work, in a few words.
  std::function<void(std::string)> begins;
  /// The backend is given another case.
  std::function<void()> tries;
  /// Lines for a person to read.
  std::function<void(std::string_view)> report;
};

/// Runs the case and, if the subject fails it, reduces each fault. Gives whether it did fail.
bool explain(const Selected& selected, Subject subject, const RunSettings& settings,
             const ExplainRequest& request, const ExplainObserver& observer);

/// Reduces the first fault alone, and writes it as a suite of one case. Gives a description of it,
/// with the command to run it.
std::string save_first_fault(const NamedCase& failed, const reports::Result& failure,
                             const Subject& subject, const RunSettings& settings,
                             const std::filesystem::path& target);

}  // namespace assay::harness
