#include "formats/graphdef/graph_def.h"

#include "graph/convert.h"
#include "graph/quantized_dtypes.h"
#include "graph/tests/matchers.h"

namespace assay {
namespace {

Tensor constant_from(const std::string& tensor) {
  const Graph graph = parse_graph_def(
      R"(node { name: "c" op: "Const" attr { key: "value" value { tensor {)" + tensor + "} } } }",
      Encoding::kText);
  return graph.nodes.at(0).attributes.get<Tensor>("value");
}

TEST(GraphDef, RepeatsTheLastListedValue) {
  const std::string seven = "dtype: DT_INT8 tensor_shape { dim { size: 7 } }";
  EXPECT_EQ(constant_from(seven + "int_val: [1, -2]"),
            Tensor::of<std::int8_t>({7}, {1, -2, -2, -2, -2, -2, -2}));
  EXPECT_EQ(constant_from(seven), Tensor(DType::kInt8, {7}));
}

TEST(GraphDef, ReadsStringsInTensorContent) {
  const auto three = [](const std::string& content) {
    return constant_from("dtype: DT_STRING tensor_shape { dim { size: 3 } } tensor_content: '" +
                         content + "'");
  };
  const std::string long_one(130, 'x');
  EXPECT_EQ(three(R"(\002\000\202\001ab)" + long_one),
            Tensor::of<std::string>({3}, {"ab", "", long_one}));
  EXPECT_ERROR(three(R"(\001\001\001ab)"), "take 3 bytes, but there are 2");
  EXPECT_ERROR(three(R"(\000\000\001ab)"), "take 1 bytes, but there are 2");
  EXPECT_ERROR(three(R"(\000\000\200)"), "ends inside a string's length");
  EXPECT_ERROR(three(R"(\000)"), "too short for 3 strings");
}

TEST(GraphDef, KeepsAQuantizedConstantsDType) {
  const Tensor weights =
      constant_from("dtype: DT_QINT8 tensor_shape { dim { size: 3 } } int_val: [5, -128]");
  EXPECT_EQ(weights.dtype(), kQInt8);
  EXPECT_EQ(to_vector<std::int32_t>(weights), (std::vector{5, -128, -128}));
}

TEST(GraphDef, DefersAnUnreadableAttributeUntilItIsAskedFor) {
  EXPECT_ERROR(constant_from("dtype: DT_INT4"), "unsupported: attribute \"value\"");
  EXPECT_ERROR(constant_from(R"(dtype: DT_FLOAT tensor_content: "abc")"),
               "bad input: attribute \"value\"");
  EXPECT_ERROR(constant_from("dtype: DT_FLOAT tensor_shape { dim { size: 1000000000000 } }"),
               "above the size limit");
}

constexpr std::string_view kEveryKindOfField = R"(
  node {
    name: "n" op: "Any" input: "a:1" input: "^b" device: "/cpu:0"
    experimental_type { type_id: TFT_PRODUCT }
    attr { key: "i" value { i: -3 } }
    attr { key: "s" value { s: "\377" } }
    attr { key: "none" value { list {} } }
    attr { key: "types" value { list { type: [DT_HALF, DT_FLOAT_REF] } } }
    attr { key: "shape" value { shape { dim { size: -1 } } } }
    attr { key: "t" value { tensor { dtype: DT_STRING string_val: "x" } } }
    attr { key: "f" value { func { name: "f" } } }
  }
  library { function {
    signature { name: "f" input_arg { name: "x" type: DT_INT32 } output_arg { name: "y" type: DT_INT64 } }
    node_def { name: "u" op: "Unique" input: "x" }
    ret { key: "y" value: "u:idx:0" }
    control_ret { key: "effect" value: "u" }
  } }
  versions { producer: 27 })";

void expect_every_kind_of_field(const Graph& graph) {
  const Node& node = graph.nodes.at(0);
  EXPECT_EQ(node.inputs, (std::vector<TensorName>{{"a", 1}}));
  EXPECT_EQ(node.control_inputs, std::vector<std::string>{"b"});
  EXPECT_EQ(node.attributes.get<std::int64_t>("i"), -3);
  EXPECT_EQ(node.attributes.get<std::string>("s"), "\xff");
  EXPECT_TRUE(node.attributes.get<std::vector<float>>("none").empty());
  EXPECT_EQ(node.attributes.get<std::vector<DType>>("types"),
            (std::vector{DType::kFloat16, DType::kFloat32}));
  EXPECT_EQ(node.attributes.get<PartialShape>("shape"), Shape{-1});
  EXPECT_EQ(node.attributes.get<Tensor>("t"), Tensor::scalar<std::string>("x"));
  EXPECT_ERROR(node.attributes.get<bool>("i"), "should be of type bool, not int");
  const Function& function = graph.functions.at(node.attributes.get<FunctionName>("f").name);
  EXPECT_EQ(function.outputs.at(0).dtype, DType::kInt64);
  EXPECT_EQ(to_string(function.results.at(0)), "u:idx:0");
  EXPECT_EQ(function.control_results, std::vector<std::string>{"u"});
  EXPECT_EQ(graph.producer, 27);
}

TEST(GraphDef, SurvivesBothEncodings) {
  const Graph graph = parse_graph_def(graph_def_to_binary(kEveryKindOfField), Encoding::kBinary);
  expect_every_kind_of_field(graph);
  for (const Encoding encoding : {Encoding::kBinary, Encoding::kText}) {
    expect_every_kind_of_field(parse_graph_def(serialize_graph_def(graph, encoding), encoding));
  }
}

TEST(GraphDef, RefusesAnUnknownFieldInTextButNotInBinary) {
  EXPECT_ERROR(constant_from("dtype: DT_FLOAT float_vals: 2"), "no field named \"float_vals\"");
  EXPECT_ERROR(parse_graph_def("node {\n\n devcie: '' }", Encoding::kText), "line 3");
  EXPECT_ERROR(parse_graph_def("[an.extension] {}", Encoding::kText), "an.extension");
  const std::string field_15 = "\x78\x01";
  EXPECT_EQ(
      parse_graph_def(graph_def_to_binary("node {}") + field_15, Encoding::kBinary).nodes.size(),
      1U);
}

TEST(GraphDef, RefusesTheVersionsThatTensorFlowDoes) {
  const auto with = [](const std::string& versions) {
    return parse_graph_def("versions {" + versions + "}", Encoding::kText).producer;
  };
  EXPECT_EQ(with("producer: 9999 min_consumer: 2129 bad_consumers: [2128]"), 9999);
  EXPECT_EQ(with("producer: 27 bad_consumers: []"), 27);
  EXPECT_ERROR(with("min_consumer: 2130"), "min_consumer is 2130");
  EXPECT_ERROR(with("bad_consumers: [1, 2129]"), "bad_consumers");
  EXPECT_ERROR(with("producer: -1"), "producer version -1");
}

TEST(GraphDef, SaysWhereTextGoesWrong) {
  EXPECT_ERROR(parse_graph_def("node {\n name: 3 }", Encoding::kText), "line 2, column 8");
  EXPECT_ERROR(parse_graph_def(R"(node { input: "a:b" })", Encoding::kText), "not a tensor name");
}

}  // namespace
}  // namespace assay
