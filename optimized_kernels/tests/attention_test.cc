#include "graph/convert.h"
#include "optimized_kernels/tests/rewrites_fixture.h"

namespace assay::optimized {
namespace {

class AttentionRewrites : public Rewrites {
 protected:
  std::string transpose(const std::string& x, const Shape& order) {
    return op("Transpose", {x, integers(order)});
  }
  std::string multiply(const std::string& a, const std::string& b, bool transposes_b = false) {
    return op("BatchMatMulV2", {a, b}, {{"adj_y", transposes_b}});
  }
  std::string einsum(const std::string& equation, const Names& operands) {
    return op("Einsum", operands, {{"equation", equation}});
  }
  /// [batch, head, position, depth], stored with the positions outside the heads.
  std::string heads(std::int64_t positions, std::int64_t depth, std::int64_t count = 3) {
    return transpose(input({2, positions, count, depth}), {0, 2, 1, 3});
  }
  std::string mask(const Shape& shape) {
    Tensor flags(DType::kBool, shape);
    for (std::int64_t i = 0; i < flags.size(); ++i) flags.data<bool>()[i] = i * i % 5 != 4;
    return feed(flags);
  }

  /// Expects the steps, other than reshapes, on one thread and on more threads than heads.
  void expect_work(const std::string& fetch, const Names& expected) {
    Names work = steps({fetch});
    std::erase(work, "Reshape");
    EXPECT_EQ(work, expected);
    for (const int threads : {1, 8}) expect_agreement({fetch}, 0, {.threads = threads});
  }
};

TEST_F(AttentionRewrites, FusesBertsSpelling) {
  const std::string scores = times(multiply(heads(70, 9), heads(150, 9), true), scalar(0.3F));
  const std::string weights = op("Softmax", {plus(input({2, 1, 1, 150}), scores)});
  expect_work(transpose(multiply(weights, heads(150, 20)), {0, 2, 1, 3}),
              {"Attention+BatchMatMulV2+Mul+AddV2+Softmax+BatchMatMulV2+Transpose"});
}

TEST_F(AttentionRewrites, FusesKerassSpellingWithItsTwoMasks) {
  const std::string scores = einsum("aecd,abcd->acbe", {input({2, 21, 3, 4}), input({2, 5, 3, 4})});
  const std::string visible = mask({2, 1, 5, 21});
  const std::string weights = op("Softmax", {op("SelectV2", {visible, scores, scalar(-1e9)})});
  expect_work(einsum("acbe,aecd->abcd",
                     {op("SelectV2", {visible, weights, scalar(0)}), input({2, 21, 3, 6})}),
              {"Attention+BatchMatMulV2+SelectV2+Softmax+SelectV2+BatchMatMulV2+Transpose"});
}

TEST_F(AttentionRewrites, FusesKeysThatATransposeTurnsAndThatHeadsShare) {
  const std::string keys = transpose(input({2, 7, 1, 4}), {0, 2, 3, 1});
  const std::string scores = op("RealDiv", {multiply(heads(5, 4), keys), scalar(2)});
  expect_work(multiply(op("Softmax", {scores}), heads(7, 3, 1)),
              {"Attention+BatchMatMulV2+RealDiv+Softmax+BatchMatMulV2"});
}

TEST_F(AttentionRewrites, TakesAxesOfOneAndOperandsThatAreConstantAlongARow) {
  for (const auto& [queries, keys, depth] :
       {std::array{1, 9, 4}, {6, 1, 4}, {6, 9, 1}, {1, 1, 1}}) {
    std::string x = op("Tanh", {multiply(heads(queries, depth), heads(keys, depth), true)});
    x = op("SelectV2", {mask({queries, 1}), scalar(-5), op("Sub", {input({3, queries, 1}), x})});
    expect_work(multiply(op("Softmax", {x}), heads(keys, depth)),
                {"Attention+BatchMatMulV2+Tanh+Sub+SelectV2+Softmax+BatchMatMulV2"});
  }
}

TEST_F(AttentionRewrites, KeepsTheTransposesThatTheGemmCannotFollow) {
  const std::string queries = transpose(input({2, 4, 5}), {0, 2, 1});
  const std::string weights = op("Softmax", {multiply(queries, input({2, 4, 7}))});
  expect_work(transpose(multiply(weights, input({2, 7, 3})), {0, 2, 1}),
              {"Transpose", "Attention+BatchMatMulV2+Softmax+BatchMatMulV2", "Transpose"});
}

TEST_F(AttentionRewrites, DeclinesNearMisses) {
  const auto scores = [&] { return multiply(input({2, 4, 3}), input({2, 3, 4})); };
  const auto attend = [&](const std::string& x) { return multiply(x, input({2, 4, 3})); };
  const auto reshape = [&](const std::string& x, const Shape& shape) {
    return op("Reshape", {x, integers(shape)});
  };
  expect_no_step(attend(op("Relu", {scores()})), "Attention");
  expect_no_step(attend(reshape(op("Softmax", {reshape(scores(), {2, 16})}), {2, 4, 4})),
                 "Attention");
  const std::string shuffled = reshape(transpose(scores(), {1, 0, 2}), {2, 4, 4});
  expect_no_step(attend(op("Softmax", {shuffled})), "Attention");
  expect_no_step(multiply(op("Softmax", {scores()}), weights({2, 4, 3})), "Attention");
  const std::string shared = op("Softmax", {scores()});
  expect_no_step(plus(attend(shared), attend(shared)), "Attention");
}

}  // namespace
}  // namespace assay::optimized
