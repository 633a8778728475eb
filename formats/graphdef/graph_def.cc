#include "formats/graphdef/graph_def.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "formats/graphdef/attribute_proto.h"
#include "formats/graphdef/import_limits.h"
#include "formats/graphdef/message_io.h"
#include "formats/near_misses.h"

namespace assay {
namespace {

using google::protobuf::RepeatedPtrField;

std::vector<Node> read_nodes(RepeatedPtrField<proto::NodeDef>& stored_nodes) {
  std::vector<Node> nodes;
  nodes.reserve(stored_nodes.size());
  for (proto::NodeDef& stored : stored_nodes) {
    Node& node = nodes.emplace_back(Node{.name = stored.name(), .op = stored.op()});
    for (const std::string& input : stored.input()) {
      if (input.starts_with('^')) {
        node.control_inputs.push_back(input.substr(1));
      } else {
        node.inputs.push_back(
            with_context([&] { return describe(node); }, [&] { return TensorName::parse(input); }));
      }
    }
    for (proto::AttrEntry& entry : *stored.mutable_attr()) {
      node.attributes.set(entry.key(), from_proto(entry.value()));
      entry.clear_value();  // So that a model's weights are never in memory twice over.
    }
  }
  return nodes;
}

Function read_function(proto::FunctionDef& stored) {
  Function function{.nodes = read_nodes(*stored.mutable_node_def())};
  for (const auto& input : stored.signature().input_arg()) {
    function.inputs.push_back({input.name(), from_proto(input.type())});
  }
  std::map<std::string_view, std::string_view> results;
  for (const auto& result : stored.ret()) results[result.key()] = result.value();
  for (const auto& output : stored.signature().output_arg()) {
    const auto result = results.find(output.name());
    if (result == results.end()) {
      bad_input("function \"{}\" does not return its output \"{}\"", stored.signature().name(),
                output.name());
    }
    function.outputs.push_back({output.name(), from_proto(output.type())});
    function.results.push_back(TensorName::parse(result->second));
  }
  for (const auto& result : stored.control_ret())
    function.control_results.push_back(result.value());
  return function;
}

void write_nodes(const std::vector<Node>& nodes, RepeatedPtrField<proto::NodeDef>& stored_nodes) {
  for (const Node& node : nodes) {
    proto::NodeDef& stored = *stored_nodes.Add();
    stored.set_name(node.name);
    stored.set_op(node.op);
    for (const TensorName& input : node.inputs) stored.add_input(to_string(input));
    for (const std::string& input : node.control_inputs) stored.add_input("^" + input);
    for (const auto& attribute : node.attributes) {
      proto::AttrEntry& entry = *stored.add_attr();
      entry.set_key(attribute.first);
      *entry.mutable_value() =
          with_context([&] { return describe(node); }, [&] { return to_proto(attribute.second); });
    }
  }
}

void write_argument(const Function::Argument& argument, proto::OpDef::Arg& stored) {
  stored.set_name(argument.name);
  stored.set_type(to_proto(argument.dtype));
}

void write_entry(const std::string& key, const std::string& value, proto::NameEntry& entry) {
  entry.set_key(key);
  entry.set_value(value);
}

void write_function(const std::string& name, const Function& function, proto::FunctionDef& stored) {
  proto::OpDef& signature = *stored.mutable_signature();
  signature.set_name(name);
  for (const auto& input : function.inputs) write_argument(input, *signature.add_input_arg());
  for (std::size_t i = 0; i < function.outputs.size(); ++i) {
    write_argument(function.outputs[i], *signature.add_output_arg());
    write_entry(function.outputs[i].name, to_string(function.results[i]), *stored.add_ret());
  }
  for (const std::string& node : function.control_results) {
    signature.add_control_output(node);
    write_entry(node, node, *stored.add_control_ret());
  }
  write_nodes(function.nodes, *stored.mutable_node_def());
}

/// Refuses what the TensorFlow that Assay follows would.
void check_versions(const proto::GraphDef::Versions& versions) {
  constexpr int kOurs = Graph::kCurrentProducer;
  if (versions.producer() < 0)
    bad_input("the producer version {} is negative", versions.producer());
  if (versions.min_consumer() > kOurs) {
    bad_input("the graph's min_consumer is {}, but Assay reads GraphDef version {}",
              versions.min_consumer(), kOurs);
  }
  if (std::ranges::count(versions.bad_consumers(), kOurs) > 0) {
    bad_input("the graph's bad_consumers list {}, the GraphDef version that Assay reads", kOurs);
  }
}

proto::GraphDef parse_stored_graph(std::string_view file, Encoding encoding) {
  reject_other_models(file);
  check_node_count(file, encoding);
  proto::GraphDef stored;
  parse_message(file, encoding, stored);
  return stored;
}

}  // namespace

Encoding encoding_of(std::string_view file_name) {
  return file_name.ends_with(".pbtxt") ? Encoding::kText : Encoding::kBinary;
}

Graph parse_graph_def(std::string_view file, Encoding encoding) {
  proto::GraphDef stored = parse_stored_graph(file, encoding);
  check_versions(stored.versions());
  check_constant_bytes(stored);
  Graph graph{.nodes = read_nodes(*stored.mutable_node()),
              .producer = stored.versions().producer()};
  for (proto::FunctionDef& function : *stored.mutable_library()->mutable_function()) {
    graph.functions[function.signature().name()] = read_function(function);
  }
  return graph;
}

std::string serialize_graph_def(const Graph& graph, Encoding encoding) {
  proto::GraphDef stored;
  write_nodes(graph.nodes, *stored.mutable_node());
  for (const auto& [name, function] : graph.functions) {
    write_function(name, function, *stored.mutable_library()->add_function());
  }
  stored.mutable_versions()->set_producer(graph.producer);
  return serialize_message(stored, encoding);
}

std::string graph_def_to_binary(std::string_view text) {
  return serialize_message(parse_stored_graph(text, Encoding::kText), Encoding::kBinary);
}

}  // namespace assay
