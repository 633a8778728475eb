// A case from a user's model: which tensors it feeds and fetches, and what it feeds them.

#include <set>

#include "base/fail.h"
#include "base/files.h"
#include "formats/near_misses.h"
#include "graph/prune.h"
#include "harness/record/assignments.h"
#include "harness/record/recording.h"
#include "harness/record/tflite_inputs.h"
#include "reference_kernels/table/op_table.h"

namespace assay::harness {
namespace {

/// The shapes that --shape gives, and that no input has taken yet.
using GivenShapes = std::map<TensorName, Shape>;

void add_given_inputs(std::span<const GivenInput> inputs, const NameParser& parse_name,
                      Case& test) {
  std::vector<TensorName>& feeds = test.job.feeds;
  const auto is_fed = [&](const TensorName& name) { return std::ranges::count(feeds, name) > 0; };
  for (const GivenInput& input : inputs) {
    if (input.name.empty()) continue;
    const TensorName name = parse_name(input.name);
    if (is_fed(name)) bad_input("--input names \"{}\" twice", name);
    feeds.push_back(name);
    test.job.inputs.push_back(input.value);
  }
  for (const GivenInput& input : inputs) {
    if (!input.name.empty()) continue;
    const auto next = std::ranges::find_if(test.graph.nodes, [&](const Node& node) {
      return is_placeholder(node) && !is_fed({node.name});
    });
    if (next == test.graph.nodes.end())
      bad_input("--input gives more arrays than the model has inputs");
    feeds.push_back({next->name});
    test.job.inputs.push_back(input.value);
  }
}

/// An input may also go by its name in a signature.
TensorName tflite_tensor_named(const tflite::File& file, std::string_view name) {
  const tflite::Subgraph& main = file.subgraphs[0];
  const bool is_own = std::ranges::count(main.tensors, name, &tflite::TensorDef::name) > 0;
  for (const tflite::Signature& signature : file.signatures) {
    const auto input = signature.inputs.find(std::string(name));
    if (is_own || signature.subgraph != 0 || input == signature.inputs.end()) continue;
    return {tensor_keys(main)[input->second]};
  }
  return {key_of(main, name)};
}

/// Sets the feeds and the fetches that the flags name.
GivenShapes apply_flags(const RecordRequest& request, const NameParser& parse_name, Case& test) {
  for (const Assignment& output : parse_assignments("--output", request.outputs, parse_name)) {
    test.job.fetches.push_back(output.name);
  }
  for (const Assignment& input : parse_assignments("--input", request.inputs, parse_name)) {
    if (!input.value) bad_input("--input takes NAME=FILE.npy, not \"{}\"", input.name);
    test.job.feeds.push_back(input.name);
    test.job.inputs.push_back(read_npy_file(*input.value));
  }
  add_given_inputs(request.given_inputs, parse_name, test);
  check_names_exist(test.graph.nodes, test.job.feeds);
  check_names_exist(test.graph.nodes, test.job.fetches);
  GivenShapes shapes;
  for (const Assignment& flag : parse_assignments("--shape", request.shapes, parse_name)) {
    shapes[flag.name] = parse_sizes(flag);
  }
  return shapes;
}

/// Output 0 of each node that computes a tensor which no other node reads.
std::vector<TensorName> unread_nodes(const Graph& graph) {
  const std::set<std::string_view> read = nodes_read(graph.nodes);
  std::vector<TensorName> unread;
  for (const Node& node : graph.nodes) {
    if (read.contains(node.name) || node.inputs.empty()) continue;
    const reference::Op* op = reference::find_op(node.op);
    const bool only_steers = op != nullptr && (op->signature.outputs.empty() ||
                                               op->row.control == reference::Control::kSwitch);
    if (!only_steers) unread.push_back({node.name});
  }
  return unread;
}

/// The placeholder's own shape, with a batch of 1 if only that is open.
Shape declared_shape(const Graph& graph, const Node& placeholder) {
  constexpr int kFirstProducerOfScalarShapes = 22;  // Before it, [] meant any shape.
  const auto* declared = std::get_if<PartialShape>(placeholder.attributes.find("shape"));
  PartialShape shape = declared != nullptr ? *declared : std::nullopt;
  if (shape && shape->rank() == 0 && 0 < graph.producer &&
      graph.producer < kFirstProducerOfScalarShapes) {
    shape.reset();
  }
  if (shape && shape->rank() > 0 && (*shape)[0] < 0) (*shape)[0] = 1;
  if (!shape || std::any_of(shape->begin(), shape->end(), [](auto size) { return size < 0; })) {
    bad_input(
        "the graph leaves its shape open; give --shape {0}=SIZE,SIZE,... or --input {0}=FILE.npy",
        placeholder.name);
  }
  return *shape;
}

/// The placeholders that the fetches need and that have no feed yet, in the graph's order.
std::vector<const Node*> unfed_placeholders(const Case& test) {
  const backends::Job& job = test.job;
  std::vector<const Node*> unfed;
  std::vector<TensorName> feeds = job.feeds;
  for (const Node& node : test.graph.nodes) {
    const TensorName name{node.name};
    if (!is_placeholder(node) || std::count(job.feeds.begin(), job.feeds.end(), name) > 0) continue;
    unfed.push_back(&node);
    feeds.push_back(name);
  }
  std::set<TensorName> read(job.fetches.begin(), job.fetches.end());
  for (const Node& node : prune(test.graph.nodes, {.feeds = feeds, .fetches = job.fetches})) {
    read.insert(node.inputs.begin(), node.inputs.end());
  }
  std::erase_if(unfed, [&](const Node* node) { return !read.contains({node->name}); });
  return unfed;
}

void complete_graph_def_case(GivenShapes& shapes, Random& random, Case& test) {
  if (test.job.fetches.empty()) test.job.fetches = unread_nodes(test.graph);
  if (test.job.fetches.empty()) {
    bad_input("no node is left unread to take for an output; give --output NAME");
  }
  for (const Node* node : unfed_placeholders(test)) {
    const auto draw = [&] {
      const auto given = shapes.extract({node->name});
      const DType dtype = node->attributes.get<DType>("dtype");
      // Integers are most often indices or masks, for which 0 and 1 are safe.
      return random.tensor(dtype, given ? given.mapped() : declared_shape(test.graph, *node),
                           kIntegers.has(dtype) ? 0 : -1, 1);
    };
    test.job.feeds.push_back({node->name});
    test.job.inputs.push_back(with_context([&] { return describe(*node); }, draw));
  }
}

void complete_tflite_case(const tflite::Subgraph& main, GivenShapes& shapes, Random& random,
                          Case& test) {
  backends::Job& job = test.job;
  const std::vector<std::string> keys = tflite::tensor_keys(main);
  const auto index_of = [&](const TensorName& name) {
    const auto key = std::ranges::find(keys, name.node);
    if (key == keys.end()) bad_input("the model has no tensor \"{}\"", name);
    return static_cast<int>(key - keys.begin());
  };
  const auto has = [](const auto& list, const auto& element) {
    return std::ranges::count(list, element) > 0;
  };

  // A backend gives only a model's own outputs, so others must become those.
  std::vector<int> outputs;
  for (const TensorName& fetch : job.fetches) outputs.push_back(index_of(fetch));
  if (!std::ranges::all_of(outputs, [&](int output) { return has(main.outputs, output); })) {
    job.model.bytes = tflite::with_outputs(job.model.bytes, outputs);
  }
  for (const int output : main.outputs) {
    const TensorName name{keys[output]};
    if (outputs.empty() && !has(job.fetches, name)) job.fetches.push_back(name);
  }
  if (job.fetches.empty()) bad_input("the model has no output; give --output NAME");

  for (const TensorName& feed : job.feeds) {
    if (!has(main.inputs, index_of(feed)))
      bad_input("--input {}: only the inputs of a .tflite can be fed", feed);
  }
  for (const int input : main.inputs) {
    const TensorName name{keys[input]};
    if (has(job.feeds, name)) continue;
    const auto given = shapes.extract(name);
    const Shape& shape = given ? given.mapped() : main.tensors[input].shape;
    job.feeds.push_back(name);
    job.inputs.push_back(
        with_context([&] { return fmt::format("input \"{}\"", name); },
                     [&] { return draw_tflite_input(main, input, shape, random); }));
  }
}

}  // namespace

std::vector<std::string> list_output_candidates(const std::filesystem::path& graph) {
  Case test;
  test.set_graph(read_file(model_file(graph)), graph.string());
  std::map<std::string_view, std::string_view> ops;
  for (const Node& node : test.graph.nodes) ops[node.name] = node.op;
  std::vector<std::string> candidates;
  for (const TensorName& name : unread_nodes(test.graph)) {
    candidates.push_back(fmt::format("{} ({})", name, ops[name.node]));
  }
  return candidates;
}

Case case_without_outputs(const RecordRequest& request) {
  const std::string path = request.graph.string();
  std::string bytes = request.model ? request.model->bytes : read_file(model_file(request.graph));
  const Format format = request.model ? request.model->format : format_of_file(path);
  Case test;
  Random random(request.seed);
  GivenShapes shapes;
  if (format == Format::kTfLite) {
    const tflite::File file = test.set_tflite(std::move(bytes), path);
    const tflite::Subgraph& main = file.subgraphs[0];
    shapes = apply_flags(
        request, [&](std::string_view name) { return tflite_tensor_named(file, name); }, test);
    complete_tflite_case(main, shapes, random, test);
  } else {
    test.set_graph(std::move(bytes), request.model ? path + ", frozen" : path);
    shapes = apply_flags(request, TensorName::parse, test);
    complete_graph_def_case(shapes, random, test);
  }
  if (!shapes.empty()) {
    bad_input("--shape {}: that is not a placeholder that needs a random input",
              shapes.begin()->first);
  }
  for (const TensorName& fetch : test.job.fetches) test.output_names.push_back(to_string(fetch));
  return test;
}

}  // namespace assay::harness
