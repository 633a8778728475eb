#include "harness/suites/op_test_format.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/text.h"
#include "graph/convert.h"
#include "harness/suites/op_test_examples.h"
#include "harness/suites/op_test_names.h"

namespace assay::harness {
namespace {

// The files print 9 decimals, and parsing rounds again.
constexpr double kPrintedUncertainty = 1e-9;

/// The pairs in a label such as "conv_strides=[1,2],padding='SAME'".
reports::Parameters parameters_of_label(std::string_view label, std::string_view suite) {
  if (label.starts_with(suite) && label.size() > suite.size())
    label.remove_prefix(suite.size() + 1);
  reports::Parameters parameters;
  for (const std::string_view piece : split(label, ',')) {
    if (const std::size_t equals = piece.find('='); equals != std::string_view::npos) {
      parameters.emplace_back(piece.substr(0, equals), piece.substr(equals + 1));
    } else if (!parameters.empty()) {
      parameters.back().second.append(",").append(piece);
    }
  }
  return parameters;
}

/// The generator fed whatever NumPy made, and TensorFlow cast it to the placeholder's dtype.
Tensor cast_to_placeholder(const Tensor& input, const Node* node) {
  const DType* dtype = node ? std::get_if<DType>(node->attributes.find("dtype")) : nullptr;
  return dtype ? convert(input, *dtype) : input;
}

/// Whether the converter has rounded the weights or the activations.
bool is_approximate(const tflite::File& file) {
  return std::ranges::any_of(file.subgraphs, [](const tflite::Subgraph& subgraph) {
    const auto is_quantized = [](const tflite::TensorDef& tensor) {
      return kIntegers.has(tensor.dtype) && !tensor.quantization.empty();
    };
    return std::ranges::any_of(subgraph.tensors, is_quantized) ||
           std::ranges::count(subgraph.operators, "DEQUANTIZE", &tflite::Operator::op) > 0;
  });
}

/// The names of a converted model's tensors in its signature, or else their own.
class ConvertedNames {
 public:
  explicit ConvertedNames(tflite::File file) : subgraph_(std::move(file.subgraphs[0])) {
    const auto first = std::ranges::find(file.signatures, 0, &tflite::Signature::subgraph);
    if (first != file.signatures.end()) signature_ = *first;
  }

  const tflite::Subgraph& subgraph() const { return subgraph_; }
  TensorName input(const std::string& name) const { return find(signature_.inputs, name); }
  TensorName output(const std::string& name) const { return find(signature_.outputs, name); }

 private:
  TensorName find(const std::map<std::string, int>& listed, const std::string& name) const {
    const auto found = listed.find(name);
    return {tflite::key_of(subgraph_,
                           found == listed.end() ? name : fmt::format("#{}", found->second))};
  }

  tflite::Subgraph subgraph_;
  tflite::Signature signature_;
};

Format format_to_run(const Archive& archive, const std::string& path, bool prefers_converted) {
  try {
    const bool converts = archive.contains(path + ".bin") &&
                          (prefers_converted || !archive.contains(path + ".pbtxt"));
    return converts ? Format::kTfLite : Format::kGraphDef;
  } catch (const Error&) {
    return Format::kGraphDef;  // Loading the case says what is wrong with its path.
  }
}

/// The converted model beside a GraphDef, if it is there and can be read.
std::optional<tflite::Subgraph> converted_model(const Archive& archive, const std::string& path) {
  try {
    return tflite::parse_file(archive.read(path + ".bin")).subgraphs.at(0);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<Case> load_op_test_cases(const Archive& archive, const std::string& path,
                                     Format format) {
  const std::string model_name = path + (format == Format::kTfLite ? ".bin" : ".pbtxt");
  if (!archive.contains(model_name)) {
    bad_input(
        "{0}.bin is missing, and so is {0}.pbtxt, which TensorFlow Lite's generator writes "
        "only with --save_graphdefs",
        path);
  }
  Case common{.uncertainty = kPrintedUncertainty};
  std::optional<ConvertedNames> names;
  if (format == Format::kTfLite) {
    tflite::File converted = common.set_tflite(archive.read(model_name), model_name);
    common.stores_float_results = is_approximate(converted);
    names.emplace(std::move(converted));
  } else {
    common.set_graph(archive.read(model_name), model_name);
  }

  const std::string examples_name = path + ".inputs";
  const std::string file = archive.read(examples_name);
  const auto read_examples = [&] {
    std::vector<Example> examples = parse_examples(file);
    for (Example& example : examples) {
      if (!lacks_names(example)) continue;
      if (names) {
        name_by_model(names->subgraph(), example);
      } else if (const auto model = converted_model(archive, path);
                 !model || !name_by_kept_names(*model, common.graph, example)) {
        name_by_graph(common.graph, example);
      }
    }
    return examples;
  };
  std::vector<Case> cases;
  for (const Example& example :
       with_context([&] { return std::string_view(examples_name); }, read_examples)) {
    Case& loaded = cases.emplace_back(common);
    for (const auto& [name, input] : example.inputs) {
      const TensorName& feed =
          loaded.job.feeds.emplace_back(names ? names->input(name) : TensorName::parse(name));
      loaded.job.inputs.push_back(cast_to_placeholder(input, loaded.graph.find(feed.node)));
    }
    for (const auto& [name, output] : example.outputs) {
      loaded.job.fetches.push_back(names ? names->output(name) : TensorName::parse(name));
      loaded.output_names.push_back(name);
      loaded.expected.push_back(output);
    }
  }
  return cases;
}

}  // namespace

void read_op_test_manifest(std::string_view file, const Archive& archive, Suite& suite) {
  std::set<std::string_view> seen;
  for (const std::string_view line : split(without_byte_order_mark(file), '\n')) {
    // A parameter grid that repeats itself lists the same files twice.
    if (line.empty() || !seen.insert(line).second) continue;
    const std::string path(line.substr(0, line.find(' ')));
    std::string_view label = line.size() == path.size() ? line : trim(line.substr(path.size()));
    // A parameter's value may hold a slash too.
    label.remove_prefix(label.rfind('/', label.find('=')) + 1);
    const Format format = format_to_run(archive, path, suite.prefers_converted);
    suite.cases.push_back({.name = std::string(label),
                           .parameters = parameters_of_label(label, suite.name),
                           .format = format,
                           .load = [path, format](const Archive& opened) {
                             return load_op_test_cases(opened, path, format);
                           }});
  }
}

}  // namespace assay::harness
