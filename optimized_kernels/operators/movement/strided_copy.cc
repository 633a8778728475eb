#include "optimized_kernels/operators/movement/strided_copy.h"

#include <cstring>

#include "optimized_kernels/cpu/parallel.h"

namespace assay::optimized {
namespace {

template <std::int64_t kSize>
void copy_spaced(const std::byte* from, std::byte* to, Loop loop) {
  for (std::int64_t i = 0; i < loop.count; ++i) {
    std::memcpy(to + i * loop.strides[1] * kSize, from + i * loop.strides[0] * kSize, kSize);
  }
}

/// Copies rows of `kPiece` to twice as many bytes as two pieces each, which may overlap.
template <std::int64_t kPiece>
void copy_short_rows(const std::byte* from, std::byte* to, Loop rows, std::int64_t bytes) {
  if constexpr (kPiece > 1) {
    if (bytes < kPiece) return copy_short_rows<kPiece / 2>(from, to, rows, bytes);
  }
  for (std::int64_t i = 0; i < rows.count; ++i) {
    const std::byte* source = from + i * rows.strides[0];
    std::byte* target = to + i * rows.strides[1];
    std::memcpy(target, source, kPiece);
    if (bytes > kPiece) std::memcpy(target + bytes - kPiece, source + bytes - kPiece, kPiece);
  }
}

/// The strides of `rows` are in bytes.
void copy_dense_rows(const std::byte* from, std::byte* to, const Loop& rows, std::int64_t bytes) {
  // A call of memcpy would take longer than a short row does.
  constexpr std::int64_t kPiece = 32;
  if (bytes <= 2 * kPiece) return copy_short_rows<kPiece>(from, to, rows, bytes);
  for (std::int64_t i = 0; i < rows.count; ++i) {
    std::memcpy(to + i * rows.strides[1], from + i * rows.strides[0], bytes);
  }
}

/// Doubles the filled part until it is whole, so that memcpy does the work.
void fill_bytes(const std::byte* element, std::int64_t size, std::byte* to, std::int64_t bytes) {
  if (size == 1) return void(std::memset(to, std::to_integer<int>(*element), bytes));
  std::memcpy(to, element, size);
  for (std::int64_t done = size; done < bytes; done *= 2) {
    std::memcpy(to + done, to, std::min(done, bytes - done));
  }
}

void copy_row(const std::byte* from, std::byte* to, const Loop& loop, std::int64_t size) {
  constexpr std::int64_t kShortestFill = 32;
  if (loop.strides[1] == 1 && loop.strides[0] == 0 && (size == 1 || loop.count >= kShortestFill)) {
    fill_bytes(from, size, to, loop.count * size);
  } else {
    switch (size) {
      case 1:
        return copy_spaced<1>(from, to, loop);
      case 2:
        return copy_spaced<2>(from, to, loop);
      case 4:
        return copy_spaced<4>(from, to, loop);
      case 8:
        return copy_spaced<8>(from, to, loop);
      default:
        return copy_spaced<sizeof(Complex)>(from, to, loop);
    }
  }
}

}  // namespace

View view_from(const Shape& shape, const Index& corner) {
  return {shape.strides(), dot(corner, shape.strides())};
}

StridedCopy::StridedCopy(const Target& target, DType dtype, const Shape& block, const View& from,
                         const View& to)
    : threads_(target.threads),
      element_size_(static_cast<std::int64_t>(element_size(dtype))),
      from_offset_(from.offset),
      to_offset_(to.offset),
      outer_(block, from.strides, to.strides),
      columns_(outer_.take_innermost()) {
  const std::vector<Loop>& loops = outer_.loops();
  const auto dense = std::find_if(loops.begin(), loops.end(),
                                  [](const Loop& loop) { return loop.strides[0] == 1; });
  const bool transposes = (element_size_ == 4 || element_size_ == 1) && dense != loops.end() &&
                          columns_.strides[0] > 1 && columns_.strides[1] == 1;
  if (transposes) {
    transpose_ =
        element_size_ == 4 ? transpose_kernel(target.isa) : byte_transpose_kernel(target.isa);
  }
  rows_ = transposes ? outer_.take(dense - loops.begin()) : outer_.take_innermost();
}

void StridedCopy::operator()(const void* from, void* to) const {
  if (columns_.count == 0) return;
  const auto copy_group = [&](std::int64_t turn, std::int64_t row, std::int64_t rows) {
    const auto offsets = outer_.offsets(turn);
    copy_rows(static_cast<const std::byte*>(from) +
                  (from_offset_ + offsets[0] + row * rows_.strides[0]) * element_size_,
              static_cast<std::byte*>(to) +
                  (to_offset_ + offsets[1] + row * rows_.strides[1]) * element_size_,
              rows);
  };
  parallel_for(threads_, outer_.count() * rows_.count, columns_.count,
               [&](std::int64_t begin, std::int64_t end) {
                 for_each_group(begin, end, rows_.count, copy_group);
               });
}

void StridedCopy::copy_rows(const std::byte* from, std::byte* to, std::int64_t rows) const {
  if (transpose_ != nullptr) {
    return transpose_({columns_.count, rows, from, columns_.strides[0], to, rows_.strides[1]});
  }
  const std::int64_t bytes = columns_.count * element_size_;
  const std::int64_t from_stride = rows_.strides[0] * element_size_;
  const std::int64_t to_stride = rows_.strides[1] * element_size_;
  if (columns_.strides[1] == 1 && columns_.strides[0] == 1) {
    return copy_dense_rows(from, to, {rows, {from_stride, to_stride}}, bytes);
  }
  if (columns_.strides[1] == 1 && from_stride == 0) {
    // All rows are alike, as in a margin, so the first serves the rest.
    copy_row(from, to, columns_, element_size_);
    return copy_dense_rows(to, to + to_stride, {rows - 1, {0, to_stride}}, bytes);
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    copy_row(from + row * from_stride, to + row * to_stride, columns_, element_size_);
  }
}

StridedCopy transposing_copy(const Target& target, DType dtype, const Shape& shape,
                             const Shape& order) {
  const Shape strides = shape.strides();
  Shape result;
  View from;
  for (const std::int64_t axis : order) {
    result.push_back(shape[axis]);
    from.strides.push_back(strides[axis]);
  }
  return {target, dtype, result, from, {result.strides()}};
}

PaddingCopy::PaddingCopy(const Target& target, DType dtype, const Shape& shape, const Index& corner,
                         const Shape& padded)
    : interior_(target, dtype, shape, {shape.strides()}, view_from(padded, corner)) {
  const View filler{Shape::filled(shape.rank(), 0)};
  // Each axis peels its two borders off the block that is still to fill.
  Shape block = padded;
  Index start = Index::filled(shape.rank(), 0);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const auto add_border = [&](std::int64_t begin, std::int64_t end) {
      if (begin == end) return;
      borders_.emplace_back(target, dtype, block.with(axis, end - begin), filler,
                            view_from(padded, start.with(axis, begin)));
    };
    add_border(0, corner[axis]);
    add_border(corner[axis] + shape[axis], padded[axis]);
    block[axis] = shape[axis];
    start[axis] = corner[axis];
  }
}

void PaddingCopy::operator()(const void* from, const void* filler, void* to) const {
  static constexpr Complex kZeroOfAnyType;
  interior_(from, to);
  for (const StridedCopy& border : borders_) border(filler ? filler : &kZeroOfAnyType, to);
}

}  // namespace assay::optimized
