#include "graph/convert.h"

#include <cmath>
#include <limits>
#include <type_traits>

#include "base/fail.h"
#include "graph/float_format.h"
#include "graph/quantized_dtypes.h"

namespace assay {
namespace {

/// The one switch on dtype: calls `visit(T{})` with the element type of a number or boolean.
template <class Visit>
void visit_element_type(DType dtype, Visit visit) {
  switch (dtype) {
    // clang-format off
    case DType::kFloat16: return visit(Float16{});
    case DType::kBFloat16: return visit(BFloat16{});
    case DType::kFloat32: return visit(float{});
    case DType::kFloat64: return visit(double{});
    case DType::kInt8: return visit(std::int8_t{});
    case DType::kInt16: return visit(std::int16_t{});
    case DType::kInt32: return visit(std::int32_t{});
    case DType::kInt64: return visit(std::int64_t{});
    case DType::kUInt8: return visit(std::uint8_t{});
    case DType::kUInt16: return visit(std::uint16_t{});
    case DType::kUInt32: return visit(std::uint32_t{});
    case DType::kUInt64: return visit(std::uint64_t{});
    case DType::kBool: return visit(bool{});
    case DType::kComplex64: return visit(std::complex<float>{});
    case DType::kComplex128: return visit(Complex{});
    // clang-format on
    default:
      unsupported("{} does not convert to or from numbers", dtype);
  }
}

/// The type that holds every value of T exactly.
template <class T>
using Lossless = std::conditional_t<
    kComplexes.has(kDTypeOf<T>), Complex,
    std::conditional_t<kFloats.has(kDTypeOf<T>), double,
                       std::conditional_t<std::is_same_v<T, std::uint64_t>, T, std::int64_t>>>;

template <class To>
To truncate_saturating(double x) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(x)) return 0;
  if (x <= static_cast<double>(Limits::lowest())) return Limits::lowest();
  if (x >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<To>(x);
}

template <class To, class From>
To convert_element(From x) {
  if constexpr (std::is_same_v<To, bool>) {
    return x != From{};
  } else if constexpr (std::is_same_v<From, Complex> && !kComplexes.has(kDTypeOf<To>)) {
    return convert_element<To>(x.real());
  } else if constexpr (std::is_same_v<From, double> && std::is_integral_v<To>) {
    return truncate_saturating<To>(x);
  } else {
    return static_cast<To>(x);
  }
}

Tensor widen_losslessly(const Tensor& tensor) {
  Tensor wide = tensor;
  visit_element_type(tensor.dtype(), [&]<class T>(T) {
    if constexpr (!std::is_same_v<T, Lossless<T>>) {
      wide = Tensor(kDTypeOf<Lossless<T>>, tensor.shape());
      const auto from = tensor.data<T>();
      std::transform(from.begin(), from.end(), wide.data<Lossless<T>>().begin(),
                     [](T x) { return static_cast<Lossless<T>>(x); });
    }
  });
  return wide;
}

/// The same elements, as a quantized dtype or as the integer that one is stored as.
Tensor relabelled(Tensor tensor, DType dtype) {
  const auto owner = std::make_shared<Tensor>(std::move(tensor));
  return Tensor::over(dtype, owner->shape(), {owner, owner->bytes()});
}

}  // namespace

Tensor convert(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  if (kQuantized.has(dtype)) return relabelled(convert(tensor, unquantized(dtype)), dtype);
  if (kQuantized.has(tensor.dtype())) {
    return convert(relabelled(tensor, unquantized(tensor.dtype())), dtype);
  }
  // Going through four wide types takes 75 loops, where every pair would take 225.
  Tensor wide = widen_losslessly(tensor);
  if (wide.dtype() == dtype) return wide;
  Tensor result(dtype, tensor.shape());
  visit_element_type(wide.dtype(), [&]<class From>(From) {
    if constexpr (std::is_same_v<From, Lossless<From>>) {
      const auto from = wide.data<From>();
      visit_element_type(dtype, [&]<class To>(To) {
        std::transform(from.begin(), from.end(), result.data<To>().begin(),
                       [](From x) { return convert_element<To>(x); });
      });
    }
  });
  return result;
}

std::vector<double> magnitudes(const Tensor& tensor) {
  std::vector<double> result = to_vector<double>(tensor);
  if (kComplexes.has(tensor.dtype())) {
    const std::vector<Complex> numbers = to_vector<Complex>(tensor);
    std::transform(numbers.begin(), numbers.end(), result.begin(),
                   [](Complex z) { return std::abs(z); });
  } else {
    for (double& x : result) x = std::abs(x);
  }
  return result;
}

std::string format_element(const Tensor& tensor, std::int64_t offset) {
  if (tensor.dtype() == DType::kString) {
    return fmt::format("{:?}", tensor.data<std::string>()[offset]);
  }
  if (kQuantized.has(tensor.dtype())) {
    return format_element(convert(tensor, unquantized(tensor.dtype())), offset);
  }
  std::string text;
  visit_element_type(tensor.dtype(), [&]<class T>(T) {
    const T x = tensor.data<T>()[offset];
    if constexpr (kComplexes.has(kDTypeOf<T>)) {
      text = fmt::format("{}{:+}j", x.real(), x.imag());
    } else if constexpr (std::is_class_v<T>) {
      text = fmt::format("{:.5g}", static_cast<double>(x));
    } else {
      text = fmt::format("{}", x);
    }
  });
  return text;
}

std::string summarize(const Tensor& tensor, std::int64_t limit) {
  std::vector<std::string> shown;
  for (std::int64_t i = 0; i < std::min(limit, tensor.size()); ++i) {
    shown.push_back(format_element(tensor, i));
  }
  if (tensor.size() > limit) shown.emplace_back("...");
  return fmt::format("{} {{{}}}", describe_type(tensor.dtype(), tensor.shape()),
                     fmt::join(shown, ", "));
}

}  // namespace assay
