#pragma once

#include "optimized_kernels/operators/table.h"

// Each is defined in the file of its name, and listed in operator_table().
namespace assay::optimized {

OperatorFamily gather_operators();
OperatorFamily movement_operators();
OperatorFamily nearest_operators();

namespace f32 {
OperatorFamily attention_operators();
OperatorFamily chain_operators();
OperatorFamily convolution_operators();
OperatorFamily elementwise_operators();
OperatorFamily matmul_operators();
OperatorFamily reduction_operators();
OperatorFamily resize_operators();
OperatorFamily sliding_operators();
}  // namespace f32

namespace q8 {
OperatorFamily batch_matmul_operators();
OperatorFamily conversion_operators();
OperatorFamily convolution_layers_operators();
OperatorFamily depthwise_layers_operators();
OperatorFamily elementwise_operators();
OperatorFamily reduction_operators();
OperatorFamily resize_operators();

}  // namespace q8

namespace plain {
OperatorFamily arg_extreme_operators();
OperatorFamily binary_operators();
OperatorFamily cast_operators();
OperatorFamily crop_operators();
OperatorFamily folds_operators();
OperatorFamily fourier_operators();
OperatorFamily generators_operators();
OperatorFamily math_operators();
OperatorFamily select_operators();
OperatorFamily top_k_operators();
}  // namespace plain

}  // namespace assay::optimized
