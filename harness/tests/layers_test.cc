#include <gmock/gmock.h>

#include <algorithm>

#include "formats/tflite/file.h"
#include "graph/convert.h"
#include "harness/record/random.h"
#include "harness/verdict/judge.h"
#include "reference_kernels/quantized/builtin_calls.h"

namespace assay::harness {
namespace {

using backends::Job;
using backends::Outcome;
using reports::Status;
using testing::HasSubstr;

/// x -> t1 -> t2 -> ... -> t6, each an int8 fully connected layer of 16 units.
Case int8_chain() {
  constexpr int kLayers = 6;
  Random random(1);
  tflite::Subgraph main{.inputs = {0}};
  const auto add = [&](std::string name, Shape shape, float scale, std::int64_t zero) {
    main.tensors.push_back({.name = std::move(name),
                            .dtype = DType::kInt8,
                            .shape = std::move(shape),
                            .quantization = {{scale}, {zero}}});
    return static_cast<int>(main.tensors.size()) - 1;
  };
  int x = add("x", {8, 16}, 0.02F, 3);
  for (int i = 1; i <= kLayers; ++i) {
    const int weights = add("w" + std::to_string(i), {16, 16}, 0.0031F, 0);
    main.tensors[weights].data = random.tensor(DType::kInt8, {16, 16}, -127, 127);
    const int y = add("t" + std::to_string(i), {8, 16}, 0.02F, -5);
    main.operators.push_back(
        {.op = "FULLY_CONNECTED", .inputs = {x, weights, tflite::kAbsent}, .outputs = {y}});
    x = y;
  }
  main.outputs = {x};
  Case test{.job = {.model = {Format::kTfLite, tflite::serialize_file({{main}})},
                    .feeds = {{"x"}},
                    .inputs = {random.tensor(DType::kInt8, {8, 16}, -100, 100)},
                    .fetches = {{"t6"}}},
            .output_names = {"t6"}};
  test.graph = import_model(test.job.model);
  return test;
}

class LayerVerdict : public testing::Test {
 protected:
  LayerVerdict() { test_.expected = backend("", 0)(test_.job).outputs; }

  static bool fetches(const Job& job, const std::string& name) {
    return std::count(job.fetches.begin(), job.fetches.end(), TensorName{name}) > 0;
  }

  /// Adds `steps` to the first row of `layer`; with `if_hidden`, only while that is no output.
  static JobRunner backend(std::string layer, int steps, std::string if_hidden = "") {
    return [=](const Job& job) {
      const auto call = [&](const auto& builtin, auto inputs, const auto& options, auto& state) {
        auto outputs = reference::call_within_band(builtin, std::move(inputs), options, state);
        if (builtin.bound.node.name != layer || fetches(job, if_hidden)) return outputs;
        for (std::int8_t& q : std::get<Tensor>(outputs[0]).template data<std::int8_t>().first(16)) {
          q = static_cast<std::int8_t>(std::min(q + steps, 127));
        }
        return outputs;
      };
      const reference::Interpreter interpreter(
          import_model(job.model), reference::make_feeds(job.feeds, job.inputs), job.fetches);
      return Outcome{.outputs = interpreter.run(job.inputs, {.call_builtin = call})};
    };
  }

  reports::Result judge(const JobRunner& run, JudgeOptions options = {}) {
    return Judge(test_, options).judge(run(test_.job), {}, run);
  }

  Case test_ = int8_chain();
};

TEST_F(LayerVerdict, PassesRightLayers) {
  const reports::Result result = judge(backend("", 0));
  EXPECT_EQ(result.status, Status::kPass) << result.message;
  EXPECT_EQ(result.layers_judged, 6);
  EXPECT_EQ(result.outputs.at(0).steps->largest, 0);
}

TEST_F(LayerVerdict, NamesAFaultOfOneStepAndBlamesNoLaterLayer) {
  const reports::Result result = judge(backend("t3", 1));
  EXPECT_EQ(result.status, Status::kFail);
  EXPECT_EQ(result.first_wrong_layer, "t3");
  EXPECT_THAT(result.message, HasSubstr("node \"t3\" (FULLY_CONNECTED)"));
  for (const reports::LayerResult& layer : result.layers) {
    EXPECT_EQ(layer.status, layer.name == "t3" ? Status::kFail : Status::kPass) << layer.name;
    EXPECT_EQ(layer.drift > 0, layer.name >= "t3") << layer.name;
  }
  EXPECT_EQ(result.layer_output->steps->largest, 1);
  EXPECT_NEAR(result.layer_output->steps->mean, 1.0 / 8, 0.02);
}

TEST_F(LayerVerdict, FindsAFaultThatNeedsFusion) {
  const reports::Result large = judge(backend("t4", 30, "t3"));
  EXPECT_EQ(large.status, Status::kFail);
  EXPECT_EQ(large.first_wrong_layer, "t4");
  EXPECT_THAT(judge(backend("t4", 1, "t3")).message, HasSubstr("first at node \"t4\""));
}

TEST_F(LayerVerdict, FallsBackOnTheOutputsIfTheLayersAreNotShown) {
  const auto shy = [](const JobRunner& run) -> JobRunner {
    return [=](const Job& job) {
      return job.fetches.size() == 1 ? run(job) : Outcome{.kind = Outcome::Kind::kUnsupported};
    };
  };
  const reports::Result right = judge(shy(backend("", 0)));
  EXPECT_TRUE(right.is_acceptable());
  EXPECT_THAT(right.message, HasSubstr("does not run the model with its inner tensors"));
  EXPECT_EQ(judge(shy(backend("t5", 90))).status, Status::kFail);
}

TEST_F(LayerVerdict, RulesOutOnlyWhatDoesNotPass) {
  const auto cannot_pass = [&](const JobRunner& run) {
    return Judge(test_, {}).cannot_pass({run(test_.job).outputs, {}, run});
  };
  const JobRunner fused = backend("t2", 1, "t1");
  EXPECT_FALSE(cannot_pass(fused));
  EXPECT_EQ(judge(fused).status, Status::kPass);

  // Beside faint outputs, the envelope is too wide to decide.
  test_.job.inputs = {Random(1).tensor(DType::kInt8, {8, 16}, 0, 6)};
  test_.expected = backend("", 0)(test_.job).outputs;
  EXPECT_FALSE(cannot_pass(backend("", 0)));
  EXPECT_TRUE(cannot_pass(fused));
  EXPECT_NE(judge(fused).status, Status::kPass);
}

TEST_F(LayerVerdict, RejectsStoredOutputsThatNoKernelGives) {
  test_.expected = backend("t6", 60)(test_.job).outputs;
  EXPECT_EQ(Judge(test_, {}).judge_reference().status, Status::kFail);
  EXPECT_THAT(judge(backend("", 0)).message, HasSubstr("rejects the stored outputs"));
}

TEST_F(LayerVerdict, JudgesAnOutputThatNoOperatorMakes) {
  test_.job.fetches.push_back({"w1"});
  test_.output_names.emplace_back("w1");
  test_.expected = backend("", 0)(test_.job).outputs;
  const JobRunner wrong_constant = [](const Job& job) {
    Outcome outcome = backend("", 0)(job);
    outcome.outputs[1] = Tensor(DType::kInt8, {16, 16});
    return outcome;
  };
  EXPECT_EQ(judge(backend("", 0)).status, Status::kPass);
  EXPECT_EQ(judge(wrong_constant).first_wrong_layer, "w1");
}

TEST(IntegerEnvelope, HoldsAMovedIntegerToWhatTheRunsGave) {
  const auto parts = [](std::int32_t x) { return Parts(Tensor::scalar(x)); };
  Envelope envelope(parts(6), parts(6), 0);
  EXPECT_FALSE(envelope.admits(parts(7)));
  envelope.widen(parts(7));
  EXPECT_TRUE(envelope.admits(parts(7)));
  EXPECT_FALSE(envelope.admits(parts(8)));
  EXPECT_FALSE(envelope.admits(parts(5)));
}

}  // namespace
}  // namespace assay::harness
