#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace assay {

/// One integer per axis: a tensor's sizes, or (as Index) a position or strides in it. Arithmetic
/// between two of one rank goes axis by axis. Ordinary ranks do not allocate.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<std::int64_t> sizes);
  explicit Shape(std::span<const std::int64_t> sizes);
  static Shape filled(int rank, std::int64_t value);

  int rank() const { return rank_; }
  /// The product of the sizes. Throws if one is negative or the product overflows.
  std::int64_t element_count() const;

  std::int64_t* begin() { return rank_ <= kInlineRank ? inline_.data() : spilled_.data(); }
  const std::int64_t* begin() const { return const_cast<Shape*>(this)->begin(); }
  std::int64_t* end() { return begin() + rank_; }
  const std::int64_t* end() const { return begin() + rank_; }
  std::int64_t& operator[](std::int64_t axis) { return begin()[axis]; }
  std::int64_t operator[](std::int64_t axis) const { return begin()[axis]; }
  std::int64_t back() const { return end()[-1]; }
  void push_back(std::int64_t size);

  /// The axes in [first, last).
  Shape slice(int first, int last) const;
  Shape first(int count) const { return slice(0, count); }
  Shape last(int count) const { return slice(rank_ - count, rank_); }
  Shape from(int axis) const { return slice(axis, rank_); }
  Shape with(int axis, std::int64_t size) const;
  Shape with_inserted(int axis, std::int64_t size) const;
  Shape without(int axis) const;

  /// Row-major strides, in elements.
  Shape strides() const;
  /// The row-major position of `index`.
  std::int64_t offset_of(const Shape& index) const;
  Shape index_at(std::int64_t offset) const;
  /// Whether 0 <= index < size on every axis.
  bool contains(const Shape& index) const;

  bool operator==(const Shape& other) const;

 private:
  static constexpr int kInlineRank = 8;

  int rank_ = 0;
  std::array<std::int64_t, kInlineRank> inline_{};
  std::vector<std::int64_t> spilled_;
};

using Index = Shape;

Shape operator+(Shape a, const Shape& b);
Shape operator-(Shape a, const Shape& b);
Shape operator*(Shape a, const Shape& b);
Shape operator/(Shape a, const Shape& b);
Shape operator%(Shape a, const Shape& b);
std::int64_t dot(const Shape& a, const Shape& b);
/// The axes of `a`, then those of `b`.
Shape join(Shape a, const Shape& b);

/// The shape that both broadcast to, by NumPy's rule. Throws if there is none.
Shape broadcast(const Shape& a, const Shape& b);
/// Strides that read a tensor of shape `from` at an index of shape `to`: 0 on stretched axes.
Shape broadcast_strides(const Shape& from, const Shape& to);

/// "[2,3]".
std::string to_string(const Shape& shape);

/// Calls `visit(index)` for each index of `shape`, in row-major order.
template <class Visit>
void for_each_index(const Shape& shape, Visit&& visit) {
  Index index = Index::filled(shape.rank(), 0);
  for (std::int64_t left = shape.element_count(); left > 0; --left) {
    visit(static_cast<const Index&>(index));
    for (int axis = shape.rank() - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) {
      index[axis] = 0;
    }
  }
}

}  // namespace assay
