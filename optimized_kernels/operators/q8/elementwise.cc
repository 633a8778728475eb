#include "optimized_kernels/operators/q8/elementwise.h"

#include <cstring>
#include <numeric>

#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/loop_nest.h"
#include "optimized_kernels/operators/q8/pairwise_call.h"
#include "optimized_kernels/operators/q8/ranges.h"
#include "optimized_kernels/program/semantics.h"

namespace assay::optimized::q8 {
namespace {

struct LookupCall {
  LookupCall(const Step& step, Isa isa) : kernel(elementwise_kernels(isa).lookup) {
    std::memcpy(table.data(), constant_input(step, 1).bytes(), table.size());
  }

  void operator()(const std::uint8_t* x, const std::uint8_t*, std::uint8_t* y,
                  std::int64_t count) const {
    kernel(table, x, y, count);
  }

  alignas(kCacheLine) ByteTable table;
  LookupFunction kernel;
};

/// Its input 1 is a constant that holds what each stored byte becomes.
std::optional<Operator> make_lookup(const Step& step, const Target& target) {
  const auto run = [lookup = LookupCall(step, target.isa), threads = target.threads,
                    size = step.output().size()](const Buffers& buffers) {
    parallel_for_lines(threads, size, [&](std::int64_t at, std::int64_t count) {
      lookup(buffers.input<std::uint8_t>(0) + at, nullptr, buffers.output<std::uint8_t>() + at,
             count);
    });
  };
  return Operator{.run = run, .in_place = {0}, .packed_inputs = {1}};
}

/// Runs a pairwise micro-kernel over the two innermost loops of a broadcast.
class PairwiseBroadcast {
 public:
  PairwiseBroadcast(const Step& step, const Target& target)
      : threads_(target.threads),
        outer_(step.output().shape, broadcast_strides(step.input(0).shape, step.output().shape),
               broadcast_strides(step.input(1).shape, step.output().shape)),
        columns_(outer_.loops().empty() ? Loop{1, {1, 1}} : outer_.take_innermost()),
        rows_(outer_.take_innermost()),
        a_(columns_.strides[0] == 0 || (columns_.strides[1] == 1 && rows_.strides[1] > 0) ? 1 : 0),
        b_(1 - a_),
        call_(pairwise_call(step, target.isa, a_).value()) {
    const std::int64_t to_fill_lines = kCacheLine / std::gcd(columns_.count, kCacheLine);
    if (columns_.strides[b_] == 1 && rows_.strides[b_] == 0 &&
        rows_.strides[a_] == columns_.count && to_fill_lines * columns_.count <= kLongestTile) {
      rows_in_tile_ = to_fill_lines;
    }
  }

  void operator()(const Buffers& buffers) const {
    if (rows_.count == 1) {
      return parallel_for_lines(threads_, columns_.count, [&](std::int64_t at, std::int64_t count) {
        call_(block(buffers, 0, 0, 1, at, count));
      });
    }
    const auto run_rows = [&](std::int64_t turn, std::int64_t row, std::int64_t rows) {
      const PairwiseArgs args = block(buffers, turn, row, rows, 0, columns_.count);
      rows_in_tile_ > 1 && rows >= 4 * rows_in_tile_ ? run_tiled(args) : call_(args);
    };
    parallel_for(threads_, outer_.count() * rows_.count, divide_up(columns_.count, 2),
                 [&](std::int64_t begin, std::int64_t end) {
                   for_each_group(begin, end, rows_.count, run_rows);
                 });
  }

 private:
  static constexpr std::int64_t kLongestTile = 2048;

  PairwiseArgs block(const Buffers& buffers, std::int64_t turn, std::int64_t row, std::int64_t rows,
                     std::int64_t column, std::int64_t columns) const {
    const auto offsets = outer_.offsets(turn);
    const auto operand = [&](int i) {
      return buffers.input<std::uint8_t>(i) + offsets[i] + row * rows_.strides[i] +
             column * columns_.strides[i];
    };
    return {
        .rows = rows,
        .columns = columns,
        .a = operand(a_),
        .b = operand(b_),
        .y = buffers.output<std::uint8_t>() + (turn * rows_.count + row) * columns_.count + column,
        .a_row_stride = rows_.strides[a_],
        .b_row_stride = rows_.strides[b_],
        .b_repeats = columns_.strides[b_] == 0};
  }

  /// Repeats the one row of b until it ends with a vector, so that no lanes idle.
  void run_tiled(const PairwiseArgs& args) const {
    alignas(kCacheLine) std::uint8_t tile[kLongestTile];
    for (std::int64_t i = 0; i < rows_in_tile_; ++i) {
      std::memcpy(tile + i * args.columns, args.b, args.columns);
    }
    const std::int64_t width = rows_in_tile_ * args.columns, tiles = args.rows / rows_in_tile_;
    const std::int64_t done = tiles * width;
    call_({tiles, width, args.a, tile, args.y, width});
    call_({1, args.rows * args.columns - done, args.a + done, tile, args.y + done});
  }

  int threads_;
  LoopNest outer_;
  Loop columns_;
  Loop rows_;
  /// The inputs that the kernel takes for its operands. It is b that repeats, if either does.
  int a_;
  int b_;
  PairwiseCall call_;
  std::int64_t rows_in_tile_ = 1;
};

std::optional<Operator> make_pairwise(const Step& step, const Target& target) {
  return Operator{.run = PairwiseBroadcast(step, target), .in_place = {0, 1}};
}

constexpr OperatorDef kElementwiseOperators[] = {
    {"Maximum", kByteTypes, make_pairwise}, {"Minimum", kByteTypes, make_pairwise},
    {"q8.Add", kByteTypes, make_pairwise},  {"q8.Lookup", kByteTypes, make_lookup},
    {"q8.Mul", kByteTypes, make_pairwise},  {"q8.SquaredDifference", kByteTypes, make_pairwise},
    {"q8.Sub", kByteTypes, make_pairwise},
};

}  // namespace

std::optional<RangeFunction> element_function(const Step& step, Isa isa) {
  if (step.op == "q8.Lookup") return LookupCall(step, isa);
  const std::optional<PairwiseCall> call = pairwise_call(step, isa);
  if (!call) return std::nullopt;
  return [call = *call](const std::uint8_t* a, const std::uint8_t* b, std::uint8_t* y,
                        std::int64_t count) {
    call({1, count, a, b, y});
  };
}

std::optional<RangeFunction> range_function(const Step& step, Isa isa) {
  const auto is_whole = [&](const EdgePtr& x) { return x->size() == step.output().size(); };
  if (step.op == "q8.Lookup" ||
      (step.op == "q8.Add" && std::ranges::all_of(step.inputs, is_whole))) {
    return element_function(step, isa);
  }
  return std::nullopt;
}

OperatorFamily elementwise_operators() { return kElementwiseOperators; }

}  // namespace assay::optimized::q8
