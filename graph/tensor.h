#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "graph/dtype.h"
#include "graph/shape.h"

namespace assay {

/// A dense row-major array. Copies share their elements; clone() makes new ones.
class Tensor {
 public:
  /// An empty float32 vector.
  Tensor() = default;
  /// Zeros, or empty strings.
  Tensor(DType dtype, Shape shape);

  template <class T>
  static Tensor of(Shape shape, std::span<const T> values) {
    Tensor tensor(kDTypeOf<T>, std::move(shape));
    tensor.check_size(values.size());
    std::copy(values.begin(), values.end(), tensor.data<T>().begin());
    return tensor;
  }
  template <class T>
  static Tensor of(Shape shape, std::initializer_list<T> values) {
    return of<T>(std::move(shape), std::span<const T>(values));
  }
  template <class T>
  static Tensor scalar(const T& value) {
    return of<T>({}, {value});
  }
  /// A copy of little-endian `bytes`, which must be exactly the tensor's size. Not for strings.
  static Tensor from_bytes(DType dtype, Shape shape, std::string_view bytes);
  /// A tensor over memory that `elements` owns, or merely points to.
  static Tensor over(DType dtype, Shape shape, std::shared_ptr<void> elements);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int rank() const { return shape_.rank(); }
  std::int64_t size() const { return size_; }

  /// The elements, which must be of T's dtype.
  template <class T>
  std::span<T> data() {
    check_dtype(kDTypeOf<T>);
    return {static_cast<T*>(elements_.get()), static_cast<std::size_t>(size_)};
  }
  template <class T>
  std::span<const T> data() const {
    return const_cast<Tensor*>(this)->data<T>();
  }

  std::byte* bytes() { return static_cast<std::byte*>(elements_.get()); }
  const std::byte* bytes() const { return static_cast<const std::byte*>(elements_.get()); }
  std::size_t byte_size() const { return size_ * element_size_; }
  /// The elements' memory as characters. Not for strings.
  std::string_view byte_view() const;

  /// The same elements under another shape.
  Tensor reshaped(Shape shape) const;
  Tensor clone() const;

  /// Copies `count` elements of `source`, which has this dtype, from its offset `from` to `to`.
  void copy_from(std::int64_t to, const Tensor& source, std::int64_t from, std::int64_t count = 1);

  /// Whether dtype, shape and every bit agree.
  bool operator==(const Tensor& other) const;

 private:
  void check_dtype(DType wanted) const;
  void check_size(std::size_t count) const;

  DType dtype_ = DType::kFloat32;
  Shape shape_ = {0};
  std::int64_t size_ = 0;
  std::size_t element_size_ = sizeof(float);
  std::shared_ptr<void> elements_;
};

/// The bytes that such a tensor takes. Throws, rather than let it be allocated, past size_limit().
std::size_t checked_byte_size(DType dtype, const Shape& shape);

/// "float32[2,3]".
std::string describe_type(DType dtype, const Shape& shape);

}  // namespace assay
