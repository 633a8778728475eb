// Float models whose outputs cannot decide are judged by their layers.

#include <gmock/gmock.h>

#include "formats/tflite/file.h"
#include "graph/convert.h"
#include "harness/record/random.h"
#include "harness/tests/judged_case.h"

namespace assay::harness::judged {
namespace {

using backends::Job;
using backends::Outcome;
using enum reports::Status;
using testing::HasSubstr;

Tensor scaled_by(double factor, const Tensor& x) {
  std::vector<double> values = to_vector<double>(x);
  for (double& value : values) value *= factor;
  return from_vector(x.dtype(), x.shape(), values);
}

/// The reference, whose every float result goes through `storage`. That of `layer` is `factor`
/// times too large, unless the tensor `unless_shown` is an output.
struct Port {
  Outcome operator()(const Job& job) const {
    if (!shows_layers && job.fetches != test.job.fetches) return {Outcome::Kind::kUnsupported};
    const bool is_wrong = std::ranges::count(job.fetches, TensorName{unless_shown}) == 0;
    const auto finish = [&](const std::string& name, std::vector<reference::Value> outputs) {
      Tensor& y = std::get<Tensor>(outputs[0]);
      if (y.dtype() != DType::kFloat32) return outputs;
      y = convert(convert(scaled_by(is_wrong && name == layer ? factor : 1, y), storage),
                  y.dtype());
      return outputs;
    };
    reference::RunOptions options;
    if (job.model.format == Format::kTfLite) {
      options.call_builtin = [&](const auto& call, auto inputs, const auto& inner, auto& state) {
        return finish(call.bound.node.name, run_body(call, std::move(inputs), inner, state));
      };
    } else {
      options.evaluate = [&](const auto& node, auto inputs, auto& state) {
        return finish(node.node.name, reference::evaluate(node, std::move(inputs), state));
      };
    }
    const reference::Interpreter interpreter(
        test.graph, reference::make_feeds(job.feeds, job.inputs), job.fetches);
    return {.outputs = interpreter.run(job.inputs, options)};
  }

  reports::Result judge(const reference::Freedom& freedom = {}) const {
    return Judge(test, {}).judge((*this)(test.job), freedom, *this);
  }

  const Case& test;
  DType storage = DType::kFloat32;
  std::string layer;
  double factor = 1;
  std::string unless_shown;
  bool shows_layers = true;
};

/// x -> t1 -> t2 -> t3 -> y: three fully connected layers and a softmax, as a .tflite.
Case classifier(double last_weights) {
  Random random(1);
  tflite::Subgraph main{.inputs = {0}};
  const auto add = [&](std::string name, Shape shape) {
    main.tensors.push_back(
        {.name = std::move(name), .dtype = DType::kFloat32, .shape = std::move(shape)});
    return static_cast<int>(main.tensors.size()) - 1;
  };
  int x = add("x", {4, 32});
  for (int i = 1; i <= 3; ++i) {
    const int weights = add("w" + std::to_string(i), {32, 32});
    main.tensors[weights].data =
        scaled_by(i == 3 ? last_weights : 0.3, random.tensor(DType::kFloat32, {32, 32}, -1, 1));
    const int y = add("t" + std::to_string(i), {4, 32});
    main.operators.push_back(
        {.op = "FULLY_CONNECTED", .inputs = {x, weights, tflite::kAbsent}, .outputs = {y}});
    x = y;
  }
  main.outputs = {add("y", {4, 32})};
  main.operators.push_back({.op = "SOFTMAX", .inputs = {x}, .outputs = main.outputs});
  main.operators.back().options.set("beta", 1.0F);
  Case test{.job = {.feeds = {{"x"}},
                    .inputs = {random.tensor(DType::kFloat32, {4, 32}, -1, 1)},
                    .fetches = {{"y"}}},
            .output_names = {"y"}};
  test.set_tflite(tflite::serialize_file({{main}}), "classifier");
  test.expected = Port{test}(test.job).outputs;
  return test;
}

constexpr double kDecided = 0.3;
constexpr double kUndecided = 3e-4;

TEST(FloatLayers, AreNotAskedForIfTheOutputsDecide) {
  const Case test = classifier(kDecided);
  const reports::Result right = Port{test}.judge();
  EXPECT_EQ(std::pair(right.status, right.layers_judged), std::pair(kPass, 0));
  const reports::Result wrong = Port{.test = test, .layer = "t2", .factor = 1.01}.judge();
  EXPECT_EQ(std::pair(wrong.status, wrong.layers_judged), std::pair(kFail, 0));
}

TEST(FloatLayers, ShowAFaultThatAUniformSoftmaxHides) {
  const Case test = classifier(kUndecided);
  EXPECT_EQ(Port{test}.judge().status, kPass);
  Port port{.test = test, .layer = "t2", .factor = 1.0002};
  EXPECT_EQ(port.judge().first_wrong_layer, "t2");
  port.shows_layers = false;
  EXPECT_EQ(port.judge().status, kPass);
}

TEST(FloatLayers, HoldFp16ToItsOwnRounding) {
  for (const double last_weights : {kDecided, kUndecided}) {
    const Case test = classifier(last_weights);
    const reports::Result honest = Port{test, DType::kFloat16}.judge({.fp16 = true});
    EXPECT_EQ(std::pair(honest.status, honest.layers_judged), std::pair(kPass, 4));
    EXPECT_EQ((Port{test, DType::kFloat16, "t2", 1.005}.judge({.fp16 = true}).first_wrong_layer),
              "t2");
    EXPECT_EQ((Port{test, DType::kBFloat16}.judge({.fp16 = true}).status), kFail);
    EXPECT_EQ((Port{test, DType::kBFloat16}.judge({.bf16 = true}).status), kPass);
  }
}

TEST(FloatLayers, MayBeShownWithFewerBitsThanTheNextOneReads) {
  const Case test = make_case({{"square", "Square", {{"0"}}},
                               {"difference", "Sub", {{"square"}, {"1"}}},
                               {"y", "Rsqrt", {{"difference"}}}},
                              {floats({1.1F, 300, 1e-4F}), floats({1.1F, 1, 0})});
  const JobRunner rounding_outputs = [&](const Job& job) {
    Outcome outcome = Port{test}(job);
    for (Tensor& y : outcome.outputs) y = convert(convert(y, DType::kFloat16), y.dtype());
    return outcome;
  };
  const reports::Result result =
      Judge(test, {}).judge(rounding_outputs(test.job), {.fp16 = true}, rounding_outputs);
  EXPECT_TRUE(result.is_acceptable()) << result.message;
  EXPECT_EQ(result.layers_judged, 3);
}

TEST(FloatLayers, MayComputeAgainWhatTheyShow) {
  const Case test = make_case({{"product", "Mul", {{"0"}, {"1"}}}, {"y", "Relu", {{"product"}}}},
                              {floats({0.7F, 0.71F}), floats({0.3F})});
  const JobRunner recomputing = [&](const Job& job) {
    Outcome outcome = Port{test}(job);
    outcome.outputs[0] = scaled_by(1 + 0x1p-23, outcome.outputs[0]);
    return outcome;
  };
  const reports::Result result = Judge(test, {}).judge(recomputing(test.job), {}, recomputing);
  EXPECT_EQ(std::pair(result.status, result.layers_judged), std::pair(kPass, 2));
}

TEST(FloatLayers, ShowAFaultThatNeedsFusion) {
  const Case test = classifier(kUndecided);
  const reports::Result result = Port{test, DType::kFloat16, "t2", 1.5, "t1"}.judge({.fp16 = true});
  EXPECT_EQ(result.status, kFail);
  EXPECT_THAT(result.message, HasSubstr("wrong when the layers before it are hidden"));
}

TEST(FloatLayers, MayBreakAHiddenTieInAWayThatNoRunDid) {
  constexpr int kRows = 200;
  constexpr int kChosen = 150;
  const std::vector<float> tied(kRows, 0.3F);
  const auto lookup = [&](float mark_of_chosen) {
    std::vector<float> table;
    for (int row = 0; row < kRows; ++row) {
      table.insert(table.end(), {static_cast<float>(row % 4), row == kChosen ? mark_of_chosen : 0});
    }
    return make_case({constant("table", Tensor::of<float>({kRows, 2}, table)),
                      constant("axis", Tensor::scalar(0)),
                      {"scores", "Exp", {{"0"}}},
                      {"best", "ArgMax", {{"scores"}, {"axis"}}},
                      {"row", "GatherV2", {{"table"}, {"best"}, {"axis"}}},
                      {"y", "Sum", {{"row"}, {"axis"}}}},
                     {floats(tied)});
  };
  const Case test = lookup(0.01F);
  const auto judge_fused_as = [&](const Case& fused) {
    const JobRunner fusing = [&](Job job) {
      if (std::ranges::count(job.fetches, TensorName{"scores"}) > 0) return Port{test}(job);
      job.inputs = {floats(tied)};
      job.inputs[0].data<float>()[kChosen] += 2e-7F;
      return Port{fused}(job);
    };
    return Judge(test, {}).judge(fusing(test.job), {}, fusing);
  };
  EXPECT_NE(judge_fused_as(test).status, kFail);
  EXPECT_EQ(judge_fused_as(lookup(50)).first_wrong_layer, "row");
}

TEST(FloatLayers, ThatAreNotShownLeaveUniformOutputsInconclusive) {
  const Case test = classifier(kUndecided);
  const Port port{test, DType::kFloat16, "t2", 1.5, "", false};
  EXPECT_EQ(port.judge({.fp16 = true}).status, kInconclusive);
}

/// Whether products exceed a threshold, which is the first of them as it rounds.
Case near_tie(const std::string& last_op) {
  return make_case({{"product", "Mul", {{"0"}, {"1"}}},
                    {"above", "Greater", {{"product"}, {"2"}}},
                    {"y", last_op, {{"above"}}}},
                   {floats({0.7F, 0.2F, 0.9F}), floats({0.3F}), floats({0.7F * 0.3F})});
}

constexpr double kOneUlpUp = 1 + 0x1p-24 * 1.5;

TEST(FloatLayers, SettleANearTie) {
  const Case test = near_tie("LogicalNot");
  Port port{.test = test, .layer = "product", .factor = kOneUlpUp};
  ASSERT_NE(port(test.job).outputs, test.expected);
  EXPECT_EQ(port.judge().status, kPass);
  EXPECT_EQ((Port{.test = test, .layer = "product", .factor = 1.01}.judge().first_wrong_layer),
            "product");
  port.shows_layers = false;
  EXPECT_EQ(port.judge().status, kInconclusive);
}

TEST(FloatLayers, VouchOnlyForOutputsThatTheyLeadTo) {
  const Case test = near_tie("LogicalNot");
  const Outcome flipped = Port{.test = test, .layer = "product", .factor = kOneUlpUp}(test.job);
  EXPECT_EQ(Judge(test, {}).judge(flipped, {}, Port{test}).status, kInconclusive);
}

TEST(FloatLayers, ExcuseAShapeThatRoundingDecides) {
  const Case test = near_tie("Where");
  Port port{.test = test, .layer = "product", .factor = kOneUlpUp};
  ASSERT_NE(port(test.job).outputs[0].shape(), test.expected[0].shape());
  EXPECT_EQ(port.judge().status, kPass);
  port.factor = 1.01;
  EXPECT_EQ(port.judge().status, kFail);
}

TEST(FloatLayers, ExcuseNoWrongStoredOutput) {
  Case test = classifier(kUndecided);
  test.expected[0] = scaled_by(1.02, test.expected[0]);
  EXPECT_EQ(Port{test}.judge().status, kFail);
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kFail);
}

}  // namespace
}  // namespace assay::harness::judged
