#include "optimized_kernels/operators/f32/elementwise.h"

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/microkernels/f32/elementwise.h"
#include "optimized_kernels/operators/f32/chain.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/loop_nest.h"

namespace assay::optimized::f32 {
namespace {

struct UnaryRow {
  std::string_view op;
  UnaryCall call;
};

constexpr UnaryRow kUnaryRows[] = {
    {"Abs", {Unary::kAbs}},
    {"Ceil", {Unary::kCeil}},
    {"Elu", {Unary::kElu}},
    {"Erf", {Unary::kErf}},
    {"Erfc", {Unary::kErfc}},
    {"Exp", {Unary::kExp}},
    {"Floor", {Unary::kFloor}},
    {"Inv", {Unary::kReciprocal}},
    {"LeakyRelu", {Unary::kLeakyRelu}},
    {"Log", {Unary::kLog}},
    {"Neg", {Unary::kNeg}},
    {"Reciprocal", {Unary::kReciprocal}},
    {"Relu", {Unary::kClamp, 0, kInfinity}},
    {"Relu6", {Unary::kClamp, 0, 6}},
    {"Rsqrt", {Unary::kRsqrt}},
    {"Selu", {Unary::kSelu}},
    {"Sigmoid", {Unary::kSigmoid}},
    {"Softplus", {Unary::kSoftplus}},
    {"Softsign", {Unary::kSoftsign}},
    {"Sqrt", {Unary::kSqrt}},
    {"Square", {Unary::kSquare}},
    {"Tanh", {Unary::kTanh}},
    // Only rewrites make these.
    {"CubicSwish", {Unary::kCubicSwish}},
    {"Gelu", {Unary::kGelu}},
    {"HardSigmoid", {Unary::kHardSigmoid}},
    {"HardSwish", {Unary::kHardSwish}},
    {"Swish", {Unary::kSwish}},
};

std::optional<Operator> make_unary(const Step& step, const Target& target) {
  const UnaryCall f = unary_of(step).value();
  const UnaryFunction kernel = elementwise_kernels(target.isa).unary[f.function];
  const auto run = [=, size = step.output().size()](const Buffers& buffers) {
    parallel_for(target.threads, size, 1, [&](std::int64_t begin, std::int64_t end) {
      kernel({end - begin, buffers.input<float>(0) + begin, buffers.output<float>() + begin,
              f.alpha, f.beta});
    });
  };
  return Operator{.run = run, .in_place = {0}};
}

/// Runs a binary micro-kernel over the two innermost loops of a broadcast.
class Broadcast {
 public:
  Broadcast(Binary function, const Target& target, const Shape& a, const Shape& b, const Shape& y)
      : kernel_(elementwise_kernels(target.isa).binary[function]),
        threads_(target.threads),
        outer_(y, broadcast_strides(a, y), broadcast_strides(b, y)),
        columns_(outer_.loops().empty() ? Loop{1, {1, 1}} : outer_.take_innermost()),
        rows_(outer_.take_innermost()) {}

  void operator()(const Buffers& buffers) const {
    if (rows_.count == 1) {
      return parallel_for(threads_, columns_.count, 1, [&](std::int64_t begin, std::int64_t end) {
        run_block(buffers, 0, 0, 1, begin, end - begin);
      });
    }
    parallel_for(threads_, outer_.count() * rows_.count, columns_.count,
                 [&](std::int64_t begin, std::int64_t end) {
                   for_each_group(begin, end, rows_.count,
                                  [&](std::int64_t turn, std::int64_t row, std::int64_t rows) {
                                    run_block(buffers, turn, row, rows, 0, columns_.count);
                                  });
                 });
  }

 private:
  void run_block(const Buffers& buffers, std::int64_t turn, std::int64_t row, std::int64_t rows,
                 std::int64_t column, std::int64_t columns) const {
    const auto offsets = outer_.offsets(turn);
    const auto operand = [&](int i) {
      return BinaryOperand{buffers.input<float>(i) + offsets[i] + row * rows_.strides[i] +
                               column * columns_.strides[i],
                           rows_.strides[i], columns_.strides[i] == 0};
    };
    kernel_({rows, columns, operand(0), operand(1),
             buffers.output<float>() + (turn * rows_.count + row) * columns_.count + column});
  }

  BinaryFunction kernel_;
  int threads_;
  LoopNest outer_;
  Loop columns_;
  Loop rows_;
};

/// Whether one input is a short row that repeats, many times over, along the other.
bool repeats_short_row(const Step& step) {
  constexpr std::int64_t kShortRow = 64, kManyRows = 64;
  const Shape& result = step.output().shape;
  if (result.rank() == 0 || is_channels_first(step)) return false;
  const auto is_row = [&](const Edge& x) {
    return x.size() == result.back() && x.shape.rank() > 0 && x.shape.back() == x.size();
  };
  return result.back() < kShortRow && step.output().size() >= kManyRows * result.back() &&
         ((is_row(step.input(0)) && step.input(1).shape == result) ||
          (is_row(step.input(1)) && step.input(0).shape == result));
}

std::optional<Operator> make_binary(const Step& step, const Target& target) {
  // A chain lays such rows end to end, and so fills its vectors.
  if (repeats_short_row(step)) {
    return chain_of({{*binary_of(step), {{.index = 0}, {.index = 1}}}}, step, target);
  }
  const Shape& result = step.output().shape;
  Shape b = step.input(1).shape;
  // Only a bias has a data format.
  if (is_channels_first(step)) b = join(b, Shape::filled(result.rank() - 2, 1));
  return Operator{.run = Broadcast(*binary_of(step), target, step.input(0).shape, b, result),
                  .in_place = {0, 1}};
}

struct BinaryRow {
  std::string_view op;
  Binary function;
};

constexpr BinaryRow kBinaryRows[] = {
    {"Add", Binary::kAdd},
    {"AddV2", Binary::kAdd},
    {"BiasAdd", Binary::kAdd},
    {"BiasAddV1", Binary::kAdd},
    {"Div", Binary::kDiv},
    {"DivNoNan", Binary::kDivNoNan},
    {"Maximum", Binary::kMax},
    {"Minimum", Binary::kMin},
    {"Mul", Binary::kMul},
    {"Pow", Binary::kPow},
    {"RealDiv", Binary::kDiv},
    {"SquaredDifference", Binary::kSquaredDifference},
    {"Sub", Binary::kSub},
    // Only a rewrite makes this.
    {"Prelu", Binary::kPrelu},
};

}  // namespace

std::optional<UnaryCall> unary_of(const Step& step) {
  for (const UnaryRow& row : kUnaryRows) {
    if (row.op != step.op) continue;
    UnaryCall call = row.call;
    if (step.attributes.find("alpha")) call.alpha = step.attribute<float>("alpha");
    if (step.attributes.find("beta")) call.beta = step.attribute<float>("beta");
    return call;
  }
  return std::nullopt;
}

std::optional<Binary> binary_of(const Step& step) {
  for (const BinaryRow& row : kBinaryRows) {
    if (row.op == step.op) return row.function;
  }
  return std::nullopt;
}

OperatorFamily elementwise_operators() {
  static const std::vector<OperatorDef> rows = [] {
    std::vector<OperatorDef> all;
    for (const BinaryRow& row : kBinaryRows) all.push_back({row.op, DType::kFloat32, make_binary});
    for (const UnaryRow& row : kUnaryRows) all.push_back({row.op, DType::kFloat32, make_unary});
    return all;
  }();
  return rows;
}

}  // namespace assay::optimized::f32
