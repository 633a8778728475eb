#include "harness/tests/parsers/parsers.h"

#include <algorithm>
#include <set>

#include "backends/protocol/protocol.h"
#include "backends/worker/optimized_backend.h"
#include "base/fail.h"
#include "base/limits.h"
#include "formats/graphdef/graph_def.h"
#include "formats/npy/npy.h"
#include "harness/run/expectations.h"
#include "harness/run/installation.h"
#include "harness/suites/native_format.h"
#include "harness/suites/op_test_examples.h"
#include "harness/suites/op_test_format.h"
#include "harness/suites/selection.h"
#include "harness/verdict/judge.h"

namespace assay::harness::parsers {
namespace {

using Seeds = std::vector<std::string>;

constexpr std::int64_t kSmallSizeLimit = 128 << 10;
constexpr std::size_t kLongestSeed = 8 << 10;
constexpr JudgeOptions kImpatient{.timeout = backends::Seconds(0.25)};

constexpr std::string_view kNegation = R"(
  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
  node { name: "y" op: "Neg" input: "x" })";

constexpr std::string_view kExamples = R"(test_cases,1
inputs,3
name,x
dtype,float32
shape,2
values,1.000000000,-2.5e3
name,unread:1
dtype,complex64
shape,1,1
values,1.0+-2.0j
name,text
dtype,|S1
shape,
values,010000000c0000000d00000061
outputs,1
name,y
dtype,int32
shape,2
values,-1.000000000,2
)";

const Tensor& pair_of_floats() {
  static const Tensor tensor = Tensor::of<float>({2}, {1, -2});
  return tensor;
}

/// Has a valid file for any name that ends as a manifest's would.
class ObligingArchive : public Archive {
  bool has_file(const std::string& name) const override { return !read_whole(name).empty(); }

  std::string read_whole(const std::string& name) const override {
    if (name.ends_with(".npy")) return serialize_npy(pair_of_floats());
    if (name.ends_with(".inputs")) return std::string(kExamples);
    return name.ends_with(".pbtxt") ? std::string(kNegation) : "";
  }
};

/// The distinct and short results of `make(test)` over the cases of the conformance suite.
template <class Make>
Seeds from_each_case(const Make& make) {
  std::set<std::string> seeds;
  for (const Suite& suite : find_suites(std::vector{own_suite_path()})) {
    const std::unique_ptr<Archive> archive = Archive::open(suite.path);
    for (const CaseEntry& entry : suite.cases) {
      std::string seed = make(entry.load(*archive).at(0));
      if (!seed.empty() && seed.size() <= kLongestSeed) seeds.insert(std::move(seed));
    }
  }
  return {seeds.begin(), seeds.end()};
}

void read_npy(std::string_view bytes) { parse_npy(bytes); }

Seeds npy_seeds() {
  using namespace std::string_literals;
  Seeds seeds = from_each_case([](const Case& test) {
    const bool is_small = !test.expected.empty() && test.expected[0].size() < 5;
    return is_small ? serialize_npy(test.expected[0]) : "";
  });
  const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 2L), }\n";
  seeds.push_back("\x93NUMPY\2\0"s + static_cast<char>(header.size()) + "\0\0\0"s + header +
                  "aabbccdd");
  return seeds;
}

void read_examples(std::string_view bytes) { parse_examples(bytes); }

Seeds example_seeds() { return {std::string(kExamples)}; }

void read_either_manifest(std::string_view bytes) {
  Suite suite{.name = "neg"};
  if (bytes.starts_with('{')) {
    read_native_manifest(bytes, suite);
  } else {
    read_op_test_manifest(bytes, ObligingArchive(), suite);
  }
  for (const CaseEntry& entry : suite.cases) entry.load(ObligingArchive());
}

Seeds manifest_seeds() {
  return {R"({"format": 1, "suite": "s", "oracle": "o", "cases": [
    {"name": "a", "parameters": {"n": [1, {"k": null}], "s": "t"}, "graph": "0/../g.pbtxt",
     "inputs": {"x:0": "x.npy"}, "outputs": {"y": "y.npy"}, "uncertainty": 1e-9},
    {"name": "b", "graph": "g.pbtxt", "outputs": {"y:z:1": null}, "expect_error": "why"}]})",
          "out/neg_1 out/neg_shape=[2,1],kind='a/b'\r\nneg_2\n"};
}

void read_expectations(std::string_view bytes) {
  reports::Report report{.backends = {{.name = "board"}}};
  for (const auto status : {reports::Status::kPass, reports::Status::kFail}) {
    reports::Result& result = report.results.emplace_back(reports::Result{.status = status});
    result.suite = "tanh";
    result.case_name = fmt::format("größe {}", to_string(status));
    result.backend = "board";
  }
  apply_expectations(parse_expectations(bytes), {}, report);
  revise_expectations(bytes, {}, report);
}

Seeds expectation_seeds() {
  return {"\xef\xbb\xbf# Known\r\nboard \"tanh/gr??e *\" fail Too \"large\"\n\n* fft/* crash\n"};
}

void read_reply(std::string_view bytes) {
  const std::size_t length =
      backends::decode_frame_header(bytes.substr(0, backends::kFrameHeaderSize));
  const std::string_view body = bytes.substr(backends::kFrameHeaderSize, length);
  // A Hello starts with its name, and a Reply with its status.
  if (body.starts_with('\n')) {
    parse_freedom(backends::decode_hello(body).declares);
    return;
  }
  Case test{.graph = parse_graph_def(kNegation, Encoding::kText),
            .job = {.feeds = {{"x"}}, .inputs = {pair_of_floats()}, .fetches = {{"y"}}},
            .output_names = {"y"},
            .expected = {Tensor::of<float>({2}, {-1, 2})}};
  Judge(test, kImpatient).judge(backends::decode_reply(body), {});
}

Seeds reply_seeds() {
  return {backends::encode_hello({"board", "1.0", "neon", true, {"fp16", "winograd"}}),
          backends::encode_reply({.outputs = {pair_of_floats()}, .steps = {{"y", "Neg", 7}}}),
          backends::encode_reply({.outputs = {Tensor::of<std::string>({1}, {"a"})}, .time_ns = 9}),
          backends::encode_reply({.kind = backends::Outcome::Kind::kFailed, .message = "no"})};
}

/// The case runs on the reference, then on the optimized runtime, and the verdict runs it in the
/// two other modes.
void run_and_judge(Case& test) {
  const backends::Job& job = test.job;
  test.output_names.resize(job.fetches.size());
  const reference::Interpreter interpreter(test.graph, reference::make_feeds(job.feeds, job.inputs),
                                           job.fetches);
  test.expected =
      interpreter.run(job.inputs, {.deadline = backends::deadline_after(kImpatient.timeout)});

  // Only now, since a worker has no deadline of its own.
  backends::Job sent = job;
  const auto executable = backends::make_optimized_backend({})->compile(sent);
  const std::span<const Tensor> outputs = executable->run(job.inputs);
  Judge(test, kImpatient).judge({.outputs = {outputs.begin(), outputs.end()}}, {.winograd = true});
}

/// The graph has no feeds, and the inputs of its last node are the fetches.
void read_and_run_graph(std::string_view bytes) {
  Case test;
  test.set_graph(std::string(bytes), bytes.starts_with("node") ? "graph.pbtxt" : "graph.pb");
  require(!test.graph.nodes.empty(), "the graph is empty");
  test.job.fetches = test.graph.nodes.back().inputs;
  run_and_judge(test);
}

std::string self_contained_graph(const Case& test) {
  if (test.job.model.format != Format::kGraphDef) return "";
  Graph graph = test.graph;
  for (std::size_t i = 0; i < test.job.feeds.size(); ++i) {
    const Tensor& value = test.job.inputs[i];
    const std::string& name = test.job.feeds[i].node;
    std::replace_if(
        graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) { return node.name == name; },
        Node{name, "Const", {}, {}, {{"dtype", value.dtype()}, {"value", value}}});
  }
  graph.nodes.push_back({"fetches", "NoOp", test.job.fetches});
  try {
    const std::string binary = serialize_graph_def(graph, Encoding::kBinary);
    return binary.size() % 50 == 0 ? serialize_graph_def(graph, Encoding::kText) : binary;
  } catch (const Error&) {
    return "";  // It has an attribute that Assay cannot hold.
  }
}

Seeds graph_seeds() { return from_each_case(self_contained_graph); }

/// The inputs are small numbers, which suit an index as well as a value.
void read_and_run_tflite(std::string_view bytes) {
  Case test;
  const tflite::Subgraph subgraph = test.set_tflite(std::string(bytes), "m.tflite").subgraphs[0];
  const std::vector<std::string> keys = tflite::tensor_keys(subgraph);
  Random random(1);
  for (const int input : subgraph.inputs) {
    const tflite::TensorDef& tensor = subgraph.tensors[input];
    test.job.feeds.push_back({keys[input]});
    test.job.inputs.push_back(random.tensor(tensor.dtype, tensor.shape, 0, 1));
  }
  for (const int output : subgraph.outputs) test.job.fetches.push_back({keys[output]});
  run_and_judge(test);
}

Seeds tflite_seeds() {
  return from_each_case([](const Case& test) {
    return test.job.model.format == Format::kTfLite ? test.job.model.bytes : "";
  });
}

template <class Action>
bool succeeds_within_small_limit(const Action& action) {
  struct SmallLimit {
    SmallLimit() { set_size_limit(kSmallSizeLimit); }
    ~SmallLimit() { set_size_limit(kDefaultSizeLimit); }
  } const limit;
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

constexpr Parser kParsers[] = {
    {"npy", read_npy, npy_seeds},
    {"inputs", read_examples, example_seeds},
    {"manifest", read_either_manifest, manifest_seeds},
    {"expectations", read_expectations, expectation_seeds},
    {"reply", read_reply, reply_seeds},
    {"graph", read_and_run_graph, graph_seeds, mutate_graph},
    {"tflite", read_and_run_tflite, tflite_seeds, mutate_tflite},
};

}  // namespace

std::span<const Parser> all_parsers() { return kParsers; }

bool accepts(const Parser& parser, std::string_view bytes) {
  return succeeds_within_small_limit([&] { parser.read(bytes); });
}

std::optional<std::string> try_mutating(const Parser& parser, std::string_view bytes,
                                        Random& random) {
  std::optional<std::string> changed;
  if (parser.mutate) succeeds_within_small_limit([&] { changed = parser.mutate(bytes, random); });
  return changed;
}

}  // namespace assay::harness::parsers
