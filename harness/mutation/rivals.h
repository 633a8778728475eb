#pragma once

#include <span>

#include "graph/tensor.h"

// The fixed tolerances of other test suites. Both want the stored dtypes and shapes, take NaN as
// equal to NaN, compare strings exactly, and give integers the tolerance of floats.
namespace assay::mutation {

/// TensorFlow Lite's zip tests (lite/testing/result_expectations.cc): within 1e-4 of a value below
/// 1e-2, else within 1% of it. So any number passes for an infinity.
bool tflite_accepts(std::span<const Tensor> actual, std::span<const Tensor> stored);

/// ONNX's backend tests: NumPy's assert_allclose, with rtol 1e-3 and atol 1e-7.
bool onnx_accepts(std::span<const Tensor> actual, std::span<const Tensor> stored);

/// No tolerance at all, though 0 equals -0.
bool are_same(std::span<const Tensor> a, std::span<const Tensor> b);

}  // namespace assay::mutation
