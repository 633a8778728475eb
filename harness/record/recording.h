#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/suites/native_writer.h"
#include "harness/suites/selection.h"
#include "harness/verdict/options.h"

// Suites that are made from a user's graph, or from a case of another suite.
namespace assay::harness {

/// The `oracle` of a suite whose outputs the reference made.
inline constexpr const char* kReferenceOracle = "assay reference " ASSAY_VERSION;

/// A value for an input. Without a name, it is for the first that has none yet.
struct GivenInput {
  std::string name;
  Tensor value;
};

struct RecordRequest {
  std::filesystem::path graph;
  std::vector<std::string> inputs;  ///< Each is NAME=FILE.npy.
  std::vector<std::string> shapes;  ///< Each is NAME=SIZE,SIZE,..., for a random input.
  /// Each is NAME, or NAME=FILE.npy. With none, they are a .tflite's own outputs, or the nodes of a
  /// GraphDef that nothing reads.
  std::vector<std::string> outputs;
  std::uint64_t seed = 0;
  std::string suite_name;
  /// The graph's file name, if empty.
  std::string case_name;
  /// For the reference's run.
  JudgeOptions judge;
  /// Besides `inputs`.
  std::vector<GivenInput> given_inputs;
  /// If set, `graph` is not read.
  std::optional<Model> model;
};

struct Recording {
  SuiteContents suite;
  /// The case's own, and that the reference does not pass the outputs that the user gave.
  std::vector<std::string> warnings;
};

/// "NAME (OP)" for each node of a GraphDef that nothing reads.
std::vector<std::string> list_output_candidates(const std::filesystem::path& graph);

/// The model with its feeds, inputs and fetches. Inputs that are not given are drawn at random.
Case case_without_outputs(const RecordRequest& request);

/// That case, with the outputs that are given, and the reference's for the rest.
Recording record(const RecordRequest& request);

/// A suite of just that case; or of one for each set of inputs, if TensorFlow Lite stored several.
SuiteContents extract(const Selected& selected);

}  // namespace assay::harness
