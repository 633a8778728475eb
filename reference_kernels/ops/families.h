#pragma once

#include <span>

#include "reference_kernels/table/op_def.h"

namespace assay::reference {

using Family = std::span<const OpDef>;

Family activation_ops();
Family algebra_ops();
Family audio_ops();
Family block_ops();
Family cast_ops();
Family comparison_ops();
Family complex_ops();
Family concat_ops();
Family control_flow_ops();
Family convolution_ops();
Family dequantize_ops();
Family detection_ops();
Family diagonal_ops();
Family fake_quant_ops();
Family fill_ops();
Family fourier_ops();
Family gather_ops();
Family identity_ops();
Family lite_index_ops();
Family logic_ops();
Family math_ops();
Family matrix_product_ops();
Family normalization_ops();
Family pad_ops();
Family pooling_ops();
Family quantization_ops();
Family random_ops();
Family reduction_ops();
Family reorder_ops();
Family resize_ops();
Family scatter_ops();
Family segment_ops();
Family select_ops();
Family shape_ops();
Family slice_ops();
Family suppression_ops();
Family tensor_array_ops();
Family tensor_list_ops();
Family wav_ops();

// Listed by hand, because linkers drop self-registering objects from a static library.
inline constexpr Family (*kFamilies[])() = {
    // clang-format off
    activation_ops,
    algebra_ops,
    audio_ops,
    block_ops,
    cast_ops,
    comparison_ops,
    complex_ops,
    concat_ops,
    control_flow_ops,
    convolution_ops,
    dequantize_ops,
    detection_ops,
    diagonal_ops,
    fake_quant_ops,
    fill_ops,
    fourier_ops,
    gather_ops,
    identity_ops,
    lite_index_ops,
    logic_ops,
    math_ops,
    matrix_product_ops,
    normalization_ops,
    pad_ops,
    pooling_ops,
    quantization_ops,
    random_ops,
    reduction_ops,
    reorder_ops,
    resize_ops,
    scatter_ops,
    segment_ops,
    select_ops,
    shape_ops,
    slice_ops,
    suppression_ops,
    tensor_array_ops,
    tensor_list_ops,
    wav_ops,
    // clang-format on
};

}  // namespace assay::reference
