#include "reference_kernels/ops/elementwise.h"

namespace assay::reference {

Tensor broadcast_operand(const Call& call, int input, DType dtype) {
  return broadcast_to(convert(call.input(input), dtype), call.output_shape(0));
}

Shapes broadcast_shapes(const Operands& in) { return {broadcast(in.shape(0), in.shape(1))}; }

}  // namespace assay::reference
