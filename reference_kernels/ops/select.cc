// Ops that pick elements by value: by a condition, by size, or by first occurrence.

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/ops/index_operands.h"

namespace assay::reference {
namespace {

// output[i] = condition[i] ? t[i] : e[i]
void select_by(Call& call, const Tensor& condition) {
  Tensor& output = call.output(0);
  const Tensor mask = broadcast_to(condition, output.shape());
  const Tensor t = broadcast_to(call.input(1), output.shape());
  const Tensor e = broadcast_to(call.input(2), output.shape());
  std::int64_t i = 0;
  for (const bool chosen : mask.data<bool>()) {
    output.copy_from(i, chosen ? t : e, i);
    ++i;
  }
}

Shapes infer_select(const Operands& in) {
  const Shape& condition = in.shape(0);
  const Shape& shape = in.shape(1);
  require(shape == in.shape(2), "t has shape {}, but e has {}", shape, in.shape(2));
  require(condition == shape || condition == Shape() ||
              (shape.rank() > 0 && condition == shape.first(1)),
          "a condition of shape {} cannot select from {}", condition, shape);
  return {shape};
}

// Select lines its condition up with the first axis, and SelectV2 with the last.
void eval_select(Call& call) {
  const Tensor& condition = call.input(0);
  const Shape stretched = Shape::filled(call.shape(1).rank() - condition.rank(), 1);
  select_by(call, condition.reshaped(join(condition.shape(), stretched)));
}

Shapes infer_select_v2(const Operands& in) {
  return {broadcast(in.shape(0), broadcast(in.shape(1), in.shape(2)))};
}

Shapes infer_where(const Operands& in) {
  require(in.shape(0).rank() > 0, "the input cannot be a scalar");
  return {std::nullopt};
}

// A row for each element that is not zero, holding its index.
void eval_where(Call& call) {
  const Tensor mask = convert(call.input(0), DType::kBool);
  const std::span<const bool> is_set = mask.data<bool>();
  Tensor& output = call.allocate(0, {std::count(is_set.begin(), is_set.end(), true), mask.rank()});
  auto row = output.data<std::int64_t>().begin();
  call.run().for_each_index(mask.shape(), [&](const Index& i) {
    if (is_set[mask.shape().offset_of(i)]) row = std::copy(i.begin(), i.end(), row);
  });
}

/// The elements of `input` at `offsets`, as a vector.
Tensor elements_at(const Tensor& input, const std::vector<std::int64_t>& offsets) {
  Tensor picked(input.dtype(), {std::ssize(offsets)});
  for (std::int64_t i = 0; i < picked.size(); ++i) picked.copy_from(i, input, offsets[i]);
  return picked;
}

/// Numbers the distinct values in the order of their first occurrence. Each NaN is distinct.
template <class T>
std::vector<std::int64_t> number_distinct(const Tensor& input, RunState& run) {
  std::map<T, std::int64_t> seen;
  std::vector<std::int64_t> numbers;
  std::int64_t next = 0;
  for (const T& x : input.data<T>()) {
    run.count_work(1);
    numbers.push_back(is_nan(x) ? next : seen.emplace(x, next).first->second);
    if (numbers.back() == next) ++next;
  }
  return numbers;
}

constexpr DTypeSet kOrderedTypes = kAnyType - kComplexes;

Shapes infer_unique(const Operands& in) { return {std::nullopt, in.shape_of_rank(0, 1)}; }

void eval_unique(Call& call) {
  std::vector<std::int64_t> numbers;
  with_wide_type<kOrderedTypes>(call.dtype(0), [&]<class T>(const T&) {
    numbers = number_distinct<T>(convert(call.input(0), kDTypeOf<T>), call.run());
  });
  std::vector<std::int64_t> firsts;
  std::vector<std::int64_t> counts;
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
    if (numbers[i] == std::ssize(firsts)) {
      firsts.push_back(i);
      counts.push_back(0);
    }
    ++counts[numbers[i]];
  }
  call.set_output(0, elements_at(call.input(0), firsts));
  call.set_output(1, Tensor::of<std::int64_t>(call.shape(0), numbers));
  if (call.output_count() == 3) {
    call.set_output(2, Tensor::of<std::int64_t>({std::ssize(counts)}, counts));
  }
}

Shapes infer_list_diff(const Operands& in) {
  in.shape_of_rank(0, 1);
  in.shape_of_rank(1, 1);
  return {};
}

// The elements of x that equal none of y, and their offsets. NaN equals nothing.
void eval_list_diff(Call& call) {
  std::vector<std::int64_t> kept;
  with_wide_type<kReals | DType::kString>(call.dtype(0), [&]<class T>(const T&) {
    std::set<T> removed;
    for (const T& y : to_vector<T>(call.input(1))) {
      if (!is_nan(y)) removed.insert(y);
    }
    const std::vector<T> x = to_vector<T>(call.input(0));
    for (std::int64_t i = 0; i < std::ssize(x); ++i) {
      if (is_nan(x[i]) || !removed.contains(x[i])) kept.push_back(i);
    }
  });
  call.set_output(0, elements_at(call.input(0), kept));
  call.set_output(1, Tensor::of<std::int64_t>({std::ssize(kept)}, kept));
}

Shapes infer_top_k(const Operands& in) {
  const Shape& shape = in.shape(0);
  const std::int64_t k = integer_scalar(in, 1);
  require(shape.rank() > 0 && 0 <= k && k <= shape.back(), "cannot take the top {} of shape {}", k,
          shape);
  require(in.output_dtype(1) != DType::kInt16 ||
              shape.back() - 1 <= std::numeric_limits<std::int16_t>::max(),
          "int16 cannot index an axis of {}", shape.back());
  return Shapes(2, shape.with(shape.rank() - 1, k));
}

/// Whether the element at one offset ranks above that at another. NaN is the largest, and of two
/// equal elements the earlier wins.
using Outranks = std::function<bool(std::int64_t, std::int64_t)>;

Outranks ranking_of(const Tensor& input) {
  Outranks outranks;
  with_wide_type<kReals>(input.dtype(), [&]<class T>(const T&) {
    outranks = [x = to_vector<T>(input)](std::int64_t a, std::int64_t b) {
      const auto exceeds = [](T p, T q) { return p > q || (is_nan(p) && !is_nan(q)); };
      return exceeds(x[a], x[b]) || (a < b && !exceeds(x[b], x[a]));
    };
  });
  return outranks;
}

// TensorFlow leaves two things open, which the perturbed runs vary: the order unless `sorted`, and
// the whole choice in a row with a NaN.
void eval_top_k(Call& call) {
  const Tensor& input = call.input(0);
  if (input.size() == 0) return;
  const std::int64_t k = call.integer(1);
  const std::int64_t length = input.shape().back();
  const Outranks outranks = ranking_of(input);
  const std::vector<double> reals = to_vector<double>(input);

  std::vector<std::int64_t> row(length);
  std::vector<std::int64_t> winners;
  for (std::int64_t start = 0; start < input.size(); start += length) {
    std::iota(row.begin(), row.end(), start);
    const bool has_nan =
        std::ranges::any_of(std::span(reals).subspan(start, length), is_nan<double>);
    const auto last = has_nan ? row.end() : row.begin() + k;
    std::partial_sort(row.begin(), last, row.end(), [&](std::int64_t a, std::int64_t b) {
      call.run().count_work(1);
      return outranks(a, b);
    });
    if (has_nan) call.arithmetic().shuffle(row);
    if (!call.attribute<bool>("sorted")) call.arithmetic().shuffle(std::span(row).first(k));
    winners.insert(winners.end(), row.begin(), row.begin() + k);
  }
  call.set_output(0, elements_at(input, winners));
  for (std::int64_t& winner : winners) winner %= length;
  call.set_output(1, Tensor::of<std::int64_t>(call.output_shape(1), winners));
}

}  // namespace

Family select_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "Select",
       .signature = "condition: bool, t: T, e: T -> output: T",
       .types = kAnyType,
       .infer = infer_select,
       .eval = eval_select,
       .traits = kSelects},
      {.name = "SelectV2",
       .signature = "condition: bool, t: T, e: T -> output: T",
       .types = kAnyType,
       .infer = infer_select_v2,
       .eval = [](Call& call) { select_by(call, call.input(0)); },
       .traits = kSelects},
      {.name = "Where",
       .signature = "input: T -> index: int64",
       .attributes = "T: type = bool",
       .types = kNumbers | DType::kBool,
       .infer = infer_where,
       .eval = eval_where},
      {.name = "Unique",
       .signature = "x: T -> y: T, idx: out_idx",
       .attributes = "out_idx: index = int32",
       .types = kOrderedTypes,
       .infer = infer_unique,
       .eval = eval_unique},
      {.name = "UniqueWithCounts",
       .signature = "x: T -> y: T, idx: out_idx, count: out_idx",
       .attributes = "out_idx: index = int32",
       .types = kOrderedTypes,
       .infer = infer_unique,
       .eval = eval_unique},
      {.name = "ListDiff",
       .signature = "x: T, y: T -> out: T, idx: out_idx",
       .attributes = "out_idx: index = int32",
       .types = kReals | DType::kString,
       .infer = infer_list_diff,
       .eval = eval_list_diff},
      {.name = "TopKV2",
       .signature = "input: T, k: Tk -> values: T, indices: index_type",
       .attributes = "sorted: bool = true; Tk: {int16|int32|int64} = int32; "
                     "index_type: {int16|int32|int64} = int32",
       .types = kReals,
       .infer = infer_top_k,
       .eval = eval_top_k,
       .traits = kMayBeUnsorted},
  };
  return kOps;
}

}  // namespace assay::reference
