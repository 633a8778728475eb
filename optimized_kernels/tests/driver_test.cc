// The driver of the rewrites: packed constants, tracing and validation.

#include <cstdlib>

#include "graph/tests/matchers.h"
#include "optimized_kernels/plan/plan.h"
#include "optimized_kernels/program/lower.h"
#include "optimized_kernels/rewrites/rewrite.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

class Driver : public testing::Test, protected TestGraph {
 protected:
  Driver() { unsetenv("ASSAY_TRACE"); }
  ~Driver() override { unsetenv("ASSAY_TRACE"); }

  static void trace() { setenv("ASSAY_TRACE", "rewrites", 1); }

  /// Cast stands for an op that unpacks.
  Program rewritten(const std::string& fetch, std::span<const Rewrite> rewrites) {
    const TensorName fetches[] = {{fetch}};
    Program program = lower(graph, feeds, fetches, inputs, reference::kConversion).program;
    apply_rewrites(program, rewrites, target_);
    return program;
  }

  /// A [2,2] constant, stored as int8 and the wrong way round.
  std::string packed_weights() {
    const std::string bytes = constant(Tensor::of<std::int8_t>({2, 2}, {1, 2, 3, 4}));
    return op("Transpose", {op("Cast", {bytes}, {{"DstT", DType::kFloat32}}), integers({1, 0})});
  }

  const Target target_{.isa = best_isa()};
};

TEST_F(Driver, WhatNoRewriteTakesPackedIsFolded) {
  const std::string x = feed(Tensor::of<float>({1, 2}, {1, 10}));
  const std::string y =
      op("Mul", {op("MatMul", {x, packed_weights()}), constant(Tensor::scalar(2.0f))});
  Program program = rewritten(y, rewrites_except({}));
  ASSERT_EQ(program.steps.size(), 1);
  EXPECT_EQ(fused_name(program.steps.front()), "MatMul+Mul");
  EXPECT_EQ(Plan(std::move(program), target_).run(inputs)[0], Tensor::of<float>({1, 2}, {42, 86}));
}

TEST_F(Driver, TheFirstStageSeesConstantsPacked) {
  const auto take_bytes = [](const Step& step, const Target&) -> std::optional<Patch> {
    if (step.op != "MatMul") return std::nullopt;
    const Step& cast = *step.input(1).producer->input(0).producer;
    Patch patch(step);
    return patch.returning(
        {patch.add_own("ByteProduct", {step.inputs[0], cast.inputs[0]}, step.output().shape)});
  };
  const Rewrite rewrites[] = {{"take_bytes", Stage::kPacked, take_bytes}};
  const Program program = rewritten(op("MatMul", {input({1, 2}), packed_weights()}), rewrites);
  ASSERT_EQ(program.steps.size(), 1);
  EXPECT_EQ(program.steps.front().input(1).constant, Tensor::of<std::int8_t>({2, 2}, {1, 2, 3, 4}));
}

TEST_F(Driver, APackedConstantMayDecideAShapeOrBeAResult) {
  const std::string shape =
      op("Cast", {constant(Tensor::of<std::int8_t>({2}, {3, 2}))}, {{"DstT", DType::kInt32}});
  EXPECT_EQ(rewritten(op("Reshape", {input({6}), shape}), {}).results[0]->shape, (Shape{3, 2}));
  EXPECT_EQ(rewritten(packed_weights(), {}).results[0]->constant,
            Tensor::of<float>({2, 2}, {1, 3, 2, 4}));
}

TEST_F(Driver, TracesEachPatchIfAsked) {
  const std::string y = op("Relu", {op("MatMul", {input({1, 2}), weights({2, 3})})});
  testing::internal::CaptureStderr();
  rewritten(y, rewrites_except({}));
  trace();
  rewritten(y, rewrites_except({}));
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "fuse_activation: node \"Relu3\" (Relu) becomes\n"
            "  %0 float32[1,3] = MatMul+Relu(Placeholder0 float32[1,2], constant float32[2,3])\n"
            "  return %0 float32[1,3]\n");
}

TEST_F(Driver, ManyReadersOfAChainOfPadsTakeFewPatches) {
  constexpr int kCount = 30;
  const std::string amounts = op("Reshape", {integers({0, 0, 1, 0, 0, 0, 0, 0}), integers({4, 2})});
  std::string x = input({1, 1, 1, 1});
  for (int i = 0; i < kCount; ++i) x = op("Pad", {x, amounts});
  Names layers;
  for (int i = 0; i < kCount; ++i) {
    layers.push_back(op("Conv2D", {x, weights({1, 1, 1, 1})},
                        {{"strides", Integers{1, 1, 1, 1}}, {"padding", std::string("VALID")}}));
  }
  const std::string y = op("Pack", layers);
  trace();
  testing::internal::CaptureStderr();
  rewritten(y, rewrites_except({}));
  EXPECT_LT(std::ranges::count(testing::internal::GetCapturedStderr(), '\n'), 10 * kCount);
  unsetenv("ASSAY_TRACE");
  expect_agreement({y});
}

/// Replaces a Neg with two other steps, and then does some damage.
template <void (*kSpoil)(Patch&)>
constexpr Rewrite kFaultyRewrite[] = {
    {"faulty", Stage::kFuse, [](const Step& step, const Target&) -> std::optional<Patch> {
       if (step.op != "Neg") return std::nullopt;
       Patch patch(step);
       patch.results = {patch.add("Exp", {patch.add("Abs", step.inputs)})};
       kSpoil(patch);
       return patch;
     }}};

void spoil_order(Patch& patch) { patch.steps.reverse(); }
void spoil_uses(Patch& patch) { ++patch.steps.front().inputs[0]->uses; }
void spoil_producer(Patch& patch) { patch.steps.front().inputs[0]->producer = &patch.steps.back(); }
void spoil_type(Patch& patch) { patch.steps.front().outputs[0]->shape = {4}; }

TEST_F(Driver, ValidationBlamesTheRewrite) {
  const std::string y = op("Neg", {input({3})});
  trace();
  EXPECT_ERROR(rewritten(y, kFaultyRewrite<spoil_order>),
               "after the rewrite faulty: \"Neg1\" is read before it is made");
  EXPECT_ERROR(rewritten(y, kFaultyRewrite<spoil_uses>), "counts 2 uses, but has 1");
  EXPECT_ERROR(rewritten(y, kFaultyRewrite<spoil_producer>), "has the wrong producer");
  EXPECT_ERROR(rewritten(y, kFaultyRewrite<spoil_type>), "is float32[4], not float32[3]");
}

}  // namespace

}  // namespace assay::optimized
