#include "api/session.h"

#include <gmock/gmock.h>

#include <cmath>

#include "api/ops.h"
#include "graph/convert.h"

namespace assay::api {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class SessionTest : public ::testing::TestWithParam<std::tuple<Runtime, DType>> {
 protected:
  Tensor values(Shape shape, const std::vector<double>& elements) const {
    return from_vector(dtype_, std::move(shape), elements);
  }
  /// With x = [[1, -2, 3], [4, 6, -12]].
  std::vector<double> evaluate(const Output& fetch) {
    const Tensor result = session_.run({fetch}, {{x_, values({2, 3}, {1, -2, 3, 4, 6, -12})}})[0];
    EXPECT_EQ(result.dtype(), fetch.dtype());
    return to_vector<double>(result);
  }

  DType dtype_ = std::get<DType>(GetParam());
  GraphBuilder graph_;
  Output x_ = graph_.placeholder("x", dtype_, {-1, 3});
  Session session_{graph_, {.runtime = std::get<Runtime>(GetParam())}};
};

TEST_P(SessionTest, OperatorsBroadcastBetweenTensors) {
  const Output y = graph_.constant(values({3}, {1, 2, 3}));
  EXPECT_THAT(evaluate(x_ + y), ElementsAre(2, 0, 6, 5, 8, -9));
  EXPECT_THAT(evaluate(x_ - y), ElementsAre(0, -4, 0, 3, 4, -15));
  EXPECT_THAT(evaluate(x_ * y), ElementsAre(1, -4, 9, 4, 12, -36));
  EXPECT_THAT(evaluate(x_ / y), ElementsAre(1, -1, 1, 4, 3, -4));
  EXPECT_THAT(evaluate(-x_), ElementsAre(-1, 2, -3, -4, -6, 12));
}

TEST_P(SessionTest, ScalarsGoOnEitherSide) {
  EXPECT_THAT(evaluate(1 + x_ + 2.0), ElementsAre(4, 1, 6, 7, 9, -9));
  EXPECT_THAT(evaluate(10 - x_ - 1U), ElementsAre(8, 11, 6, 5, 3, 21));
  EXPECT_THAT(evaluate(2 * x_ * 3.0F), ElementsAre(6, -12, 18, 24, 36, -72));
  EXPECT_THAT(evaluate(12 / x_), ElementsAre(12, -6, 4, 3, 2, -1));
  const std::vector<double> truncated = {0, 0, 0, 1, 1, -3};
  const std::vector<double> exact = {0.25, -0.5, 0.75, 1, 1.5, -3};
  EXPECT_EQ(evaluate(x_ / 4), dtype_ == DType::kInt32 ? truncated : exact);
}

TEST_P(SessionTest, SumsAndCasts) {
  EXPECT_THAT(evaluate(reduce_sum(x_ + 1)), ElementsAre(6));
  EXPECT_THAT(evaluate(reduce_sum(x_, {0})), ElementsAre(5, 4, -9));
  EXPECT_THAT(evaluate(x_ - reduce_sum(x_, {-1}, true)), ElementsAre(-1, -4, 1, 6, 8, -10));
  EXPECT_THAT(evaluate(cast(cast(x_, DType::kFloat64) / 4, DType::kInt32)),
              ElementsAre(0, 0, 0, 1, 1, -3));
}

TEST_P(SessionTest, ClassifiesSpecialValues) {
  const std::vector<Tensor> classes =
      session_.run({is_nan(x_), is_finite(x_)}, {{x_, values({1, 3}, {1, NAN, INFINITY})}});
  const bool is_float = dtype_ != DType::kInt32;
  EXPECT_THAT(to_vector<int>(classes[0]), ElementsAre(0, is_float, 0));
  EXPECT_THAT(to_vector<int>(classes[1]), ElementsAre(1, !is_float, !is_float));
}

TEST_P(SessionTest, CompilesOnceAndLeavesResultsToTheCaller) {
  const Output y = x_ * 2;
  const Tensor first = session_.run({y}, {{x_, values({1, 3}, {1, 2, 3})}})[0];
  session_.run({y}, {{"x", values({1, 3}, {7, 8, 9})}});
  EXPECT_THAT(evaluate(y), ElementsAre(2, -4, 6, 8, 12, -24));
  EXPECT_EQ(first, values({1, 3}, {2, 4, 6}));
  EXPECT_EQ(session_.compiled_count(), 1);

  const Output constant = graph_.constant(values({}, {5}));
  session_.run({constant})[0].copy_from(0, values({}, {6}), 0);
  EXPECT_EQ(session_.run({constant})[0], values({}, {5}));
}

TEST_P(SessionTest, FeedsAnInnerTensor) {
  const Output inner = x_ * 2;
  EXPECT_EQ(session_.run({inner + 1}, {{inner, values({}, {4})}})[0], values({}, {5}));
}

TEST_P(SessionTest, RunsAndExtendsASavedGraph) {
  named("y", x_ * x_);
  for (const char* extension : {".pb", ".pbtxt"}) {
    const std::string path = ::testing::TempDir() + std::to_string(getpid()) + extension;
    graph_.save(path);
    const GraphBuilder loaded = GraphBuilder::load(path);
    std::filesystem::remove(path);
    Session session(loaded, {.runtime = std::get<Runtime>(GetParam())});
    EXPECT_THAT(session.run({"y", loaded.find("y") * 2}, {{"x", values({1, 3}, {1, 2, 3})}}),
                ElementsAre(values({1, 3}, {1, 4, 9}), values({1, 3}, {2, 8, 18})));
  }
}

TEST_P(SessionTest, RejectsBadRuns) {
  const auto rejects = [&](const Endpoint& fetch, const Feeds& feeds, const char* reason) {
    EXPECT_THAT([&] { session_.run({fetch}, feeds); }, ThrowsMessage<Error>(HasSubstr(reason)));
  };
  const Tensor row = values({1, 3}, {1, 2, 3});
  rejects(-x_, {}, "\"x\"");
  rejects("missing", {}, "missing");
  rejects(x_, {{x_, values({2}, {1, 2})}}, "but was fed [2]");
  rejects(x_, {{x_, Tensor(DType::kInt8, {1, 3})}}, "but was fed int8");
  rejects(x_, {{x_, row}, {"x:0", row}}, "fed twice");
  rejects(GraphBuilder().placeholder("x", dtype_), {{x_, row}}, "another graph");
  rejects(x_ + graph_.constant(values({2}, {1, 2})), {{x_, row}}, "(AddV2)");
}

INSTANTIATE_TEST_SUITE_P(
    All, SessionTest,
    ::testing::Combine(::testing::Values(Runtime::kReference, Runtime::kOptimized),
                       ::testing::Values(DType::kInt32, DType::kFloat32, DType::kFloat64)));

}  // namespace
}  // namespace assay::api
