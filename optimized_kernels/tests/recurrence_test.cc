#include "optimized_kernels/tests/rewrites_fixture.h"

namespace assay::optimized {
namespace {

class Recurrence : public Rewrites {
 protected:
  /// Applies `step` to a state of that shape six times.
  template <class Step>
  std::string repeated(const Shape& shape, const Step& step) {
    std::string state = input(shape);
    for (int t = 0; t < 6; ++t) state = op("Tanh", {step(state)});
    return state;
  }

  std::string multiply(const std::string& x, const std::string& w, bool is_turned = false) {
    return op("MatMul", {x, w}, {{"transpose_b", is_turned}});
  }
  std::string joined(const std::string& a, const std::string& b) {
    return op("ConcatV2", {a, b, integer(-1)});
  }

  /// Expects that many steps whose op starts so, and the reference's result.
  void expect_count(const std::string& fetch, const std::string& start, int count) {
    const auto starts_so = [&](const std::string& step) { return step.starts_with(start); };
    EXPECT_EQ(std::ranges::count_if(steps({fetch}), starts_so), count) << start;
    expect_agreement({fetch});
  }
};

TEST_F(Recurrence, ProductsThatWaitForNoOtherAreLifted) {
  const std::string w = weights({3, 5});
  expect_count(repeated({2, 5},
                        [&](auto h) {
                          return times(h, multiply(input({2, 3}), w));
                        }),
               "MatMul", 1);
  const std::string u = weights({5, 5});
  expect_count(repeated({2, 5}, [&](auto h) { return multiply(h, u); }), "MatMul", 6);
}

TEST_F(Recurrence, ALayerOnAnotherIsLiftedToo) {
  const Names w = {weights({4, 4}), weights({4, 4}), weights({4, 4})};
  std::string lower = input({1, 4});
  const std::string upper = repeated({1, 4}, [&](auto h) {
    lower = op("Tanh", {multiply(lower, w[0])});
    return plus(multiply(lower, w[1]), multiply(h, w[2]));
  });
  expect_count(upper, "MatMul", 6 + 1 + 6);
}

TEST_F(Recurrence, AnInputThatIsJoinedToTheStateIsSplitOff) {
  for (const bool is_turned : {false, true}) {
    const std::string w = weights(is_turned ? Shape{5, 8} : Shape{8, 5});
    const auto cell = [&](auto h) { return multiply(joined(input({2, 3}), h), w, is_turned); };
    const std::string y = repeated({2, 5}, cell);
    expect_count(y, "ConcatV2", 0);
    expect_count(y, "MatMul", 1 + 6);
  }
  const std::string u = weights({10, 5});
  expect_count(repeated({2, 5}, [&](auto h) { return multiply(joined(op("Neg", {h}), h), u); }),
               "ConcatV2", 6);
}

TEST_F(Recurrence, GatesThatReadOneStateShareAProduct) {
  for (const std::int64_t rows : {1, 3}) {
    const Names w = {weights({5, 5}), weights({5, 5})};
    const auto gated = [&](auto h) {
      return times(multiply(h, w[0], true), multiply(h, w[1], true));
    };
    expect_count(repeated({rows, 5}, gated), "MatMul", 6);
  }
  const Names w = {weights({5, 5}), weights({5, 5})};
  const auto apart = [&](auto h) {
    return times(multiply(h, w[0]), multiply(op("Neg", {h}), w[1]));
  };
  expect_count(repeated({1, 5}, apart), "MatMul", 12);
}

TEST_F(Recurrence, WideWeightsGiveTheSameInEitherDirection) {
  const Names w = {weights({4, 1100}), weights({1100, 4})};
  const std::string bias = weights({1100});
  const std::string y = repeated({1, 4}, [&](auto h) {
    return times(multiply(op("Sigmoid", {plus(multiply(h, w[0]), bias)}), w[1]), scalar(0.01F));
  });
  expect_agreement({y});
  expect_agreement({y}, 0, {.threads = 2});
}

TEST_F(Recurrence, StepsThatDifferInTheirEpiloguesShareNoOperator) {
  const std::string w = weights({4, 4});
  std::string x = input({1, 4});
  for (const char* activation : {"Relu", "Tanh", "Relu", "Relu6", "Tanh", "Sigmoid"}) {
    x = op(activation, {multiply(x, w)});
  }
  expect_count(x, "MatMul", 6);
}

TEST_F(Recurrence, RowsThatAreSetOneByOneAreJoinedOnce) {
  const auto filled = [&](const Shape& rows, int axis) {
    const Shape shape = {6, 6};
    std::string list = input(shape);
    for (const std::int64_t row : rows) {
      const auto slice = [&](std::int64_t begin, std::int64_t size) {
        return op("Slice", {list, integers(Shape{0, 0}.with(axis, begin)),
                            integers(shape.with(axis, size))});
      };
      list = op("ConcatV2",
                {slice(0, row), input(shape.with(axis, 1)), slice(row + 1, -1), integer(axis)});
    }
    return list;
  };
  expect_count(filled({0, 1, 2, 3, 4, 5}, 0), "ConcatV2", 1);
  expect_count(filled({4, 1, 4, 5}, 0), "ConcatV2", 1);
  expect_count(filled({0, 1, 2}, 1), "ConcatV2", 3);
}

TEST_F(Recurrence, ThePartsOfARowStayInPlaceWhileOneIsRead) {
  const std::string parts =
      op("Split", {integer(1), op("Neg", {input({1, 64})})}, {{"num_split", std::int64_t{2}}});
  const std::string halves =
      op("Split", {integer(1), parts + ":1"}, {{"num_split", std::int64_t{2}}});
  const std::string later = op("Softmax", {op("Tile", {op("Exp", {parts}), integers({1, 2})})});
  expect_agreement({later, halves + ":1"});
}

}  // namespace
}  // namespace assay::optimized
