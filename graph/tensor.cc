#include "graph/tensor.h"

#include <cstring>

#include "base/fail.h"
#include "base/limits.h"
#include "graph/tensor_budget.h"

namespace assay {
namespace {

std::shared_ptr<void> allocate_zeros(DType dtype, std::int64_t count, std::size_t bytes) {
  TensorBudget::Charge charge(bytes);
  if (dtype == DType::kString) {
    return {new std::string[count],
            [charge = std::move(charge)](std::string* strings) { delete[] strings; }};
  }
  void* memory = std::calloc(std::max<std::size_t>(bytes, 1), 1);
  if (memory == nullptr) throw_out_of_memory(fmt::format("a tensor of {} bytes", bytes));
  return {memory, [charge = std::move(charge)](void* elements) { std::free(elements); }};
}

}  // namespace

std::size_t checked_byte_size(DType dtype, const Shape& shape) {
  require(shape.rank() <= kMaxRank, "rank {} is above the limit of {}", shape.rank(), kMaxRank);
  const auto size = static_cast<std::int64_t>(element_size(dtype));
  const std::int64_t count = shape.element_count();
  if (count > size_limit() / size) {
    bad_input("a {} tensor is above the size limit of {} bytes", describe_type(dtype, shape),
              size_limit());
  }
  return count * size;
}

std::string describe_type(DType dtype, const Shape& shape) {
  return fmt::format("{}{}", dtype, shape);
}

Tensor::Tensor(DType dtype, Shape shape) {
  const std::size_t bytes = checked_byte_size(dtype, shape);
  auto elements = allocate_zeros(dtype, shape.element_count(), bytes);
  *this = over(dtype, std::move(shape), std::move(elements));
}

Tensor Tensor::over(DType dtype, Shape shape, std::shared_ptr<void> elements) {
  Tensor tensor;
  tensor.dtype_ = dtype;
  tensor.size_ = shape.element_count();
  tensor.shape_ = std::move(shape);
  tensor.element_size_ = element_size(dtype);
  tensor.elements_ = std::move(elements);
  return tensor;
}

Tensor Tensor::from_bytes(DType dtype, Shape shape, std::string_view bytes) {
  if (dtype == DType::kString) bad_input("strings cannot be stored as raw bytes");
  const std::size_t needed = checked_byte_size(dtype, shape);
  if (bytes.size() != needed) {
    bad_input("{} takes {} bytes, but there are {}", describe_type(dtype, shape), needed,
              bytes.size());
  }
  Tensor tensor(dtype, std::move(shape));
  char* elements = reinterpret_cast<char*>(tensor.bytes());
  if (dtype == DType::kBool) {
    // A bool that holds anything but 0 or 1 is undefined behaviour.
    std::transform(bytes.begin(), bytes.end(), elements, [](char byte) { return byte != 0; });
  } else {
    bytes.copy(elements, needed);
  }
  return tensor;
}

std::string_view Tensor::byte_view() const {
  return {reinterpret_cast<const char*>(bytes()), byte_size()};
}

Tensor Tensor::reshaped(Shape shape) const {
  require(shape.element_count() == size_, "cannot reshape {} to {}", shape_, shape);
  return over(dtype_, std::move(shape), elements_);
}

Tensor Tensor::clone() const {
  Tensor copy(dtype_, shape_);
  copy.copy_from(0, *this, 0, size_);
  return copy;
}

void Tensor::copy_from(std::int64_t to, const Tensor& source, std::int64_t from,
                       std::int64_t count) {
  if (count == 0) return;
  source.check_dtype(dtype_);
  require(count > 0 && to >= 0 && from >= 0 && count <= size_ - to && count <= source.size_ - from,
          "cannot copy {} elements at {} of {} to {} of {}", count, from, source.shape_, to,
          shape_);
  if (dtype_ == DType::kString) {
    std::copy_n(&source.data<std::string>()[from], count, &data<std::string>()[to]);
  } else {
    std::memmove(bytes() + to * element_size_, source.bytes() + from * element_size_,
                 count * element_size_);
  }
}

bool Tensor::operator==(const Tensor& other) const {
  if (dtype_ != other.dtype_ || shape_ != other.shape_) return false;
  if (dtype_ != DType::kString) return byte_view() == other.byte_view();
  const auto strings = data<std::string>();
  return std::equal(strings.begin(), strings.end(), other.data<std::string>().begin());
}

void Tensor::check_dtype(DType wanted) const {
  require(dtype_ == wanted, "expected a tensor of {}, not {}", wanted, dtype_);
}

void Tensor::check_size(std::size_t count) const {
  require(static_cast<std::int64_t>(count) == size_, "shape {} takes {} values, not {}", shape_,
          size_, count);
}

}  // namespace assay
