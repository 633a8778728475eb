#include "harness/mutation/rivals.h"

#include <cmath>

#include "graph/convert.h"

namespace assay::mutation {
namespace {

bool all_close(std::span<const Tensor> actual, std::span<const Tensor> stored,
               bool (*is_close)(Complex z, Complex e), DTypeSet exact = DType::kString) {
  const auto matches = [&](const Tensor& z, const Tensor& e) {
    if (z == e) return true;
    if (z.dtype() != e.dtype() || z.shape() != e.shape() || exact.has(e.dtype())) return false;
    const std::vector<Complex> values = to_vector<Complex>(z);
    return std::equal(values.begin(), values.end(), to_vector<Complex>(e).begin(), is_close);
  };
  return std::equal(actual.begin(), actual.end(), stored.begin(), stored.end(), matches);
}

bool is_same_number(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

bool is_close_for_tflite(double z, double e) {
  if (std::isnan(z) || std::isnan(e)) return is_same_number(z, e);
  return !(std::abs(z - e) > (std::abs(e) < 1e-2 ? 1e-4 : 1e-2 * std::abs(e)));
}

}  // namespace

bool tflite_accepts(std::span<const Tensor> actual, std::span<const Tensor> stored) {
  return all_close(actual, stored, [](Complex z, Complex e) {
    return is_close_for_tflite(z.real(), e.real()) && is_close_for_tflite(z.imag(), e.imag());
  });
}

bool onnx_accepts(std::span<const Tensor> actual, std::span<const Tensor> stored) {
  return all_close(actual, stored, [](Complex z, Complex e) {
    if (std::isfinite(std::abs(e))) return std::abs(z - e) <= 1e-7 + 1e-3 * std::abs(e);
    return z == e || (std::isnan(z.real() + z.imag()) && std::isnan(e.real() + e.imag()));
  });
}

bool are_same(std::span<const Tensor> a, std::span<const Tensor> b) {
  const auto is_same = [](Complex x, Complex y) {
    return is_same_number(x.real(), y.real()) && is_same_number(x.imag(), y.imag());
  };
  return all_close(a, b, is_same, kAnyType - kInexact);
}

}  // namespace assay::mutation
