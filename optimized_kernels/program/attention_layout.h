#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "optimized_kernels/microkernels/functions.h"

namespace assay::optimized {

/// Element [i,j] of matrix m is at starts[m] + i * row_stride + j * column_stride.
struct Matrices {
  std::vector<std::int64_t> starts;
  std::int64_t row_stride;
  std::int64_t column_stride;

  bool operator==(const Matrices&) const = default;
};

/// Of the op Attention. For each head, output = f(query keyᵀ) value, where f is `score_ops` in turn
/// and works on each row alone. Its inputs are the query, the key, the value, and those of f.
struct AttentionLayout {
  struct Softmax {
    float sharpness = 1;
  };
  struct Arithmetic {
    Binary function;
    int side;  ///< Which operand the scores are.
    int input;
    Matrices operand;
  };
  /// Replaces the scores at which the mask is `hides`.
  struct Masking {
    bool hides;
    float filler;
    int input;
    Matrices mask;
  };
  using ScoreOp = std::variant<UnaryCall, Softmax, Arithmetic, Masking>;

  std::int64_t queries;
  std::int64_t keys;
  std::int64_t depth;
  std::int64_t value_depth;
  Matrices query;              ///< [queries, depth], with dense rows.
  Matrices key;                ///< [depth, keys], with dense rows or columns.
  Matrices value;              ///< [keys, value_depth], with dense rows or columns.
  Matrices output;             ///< [queries, value_depth], with dense rows.
  bool is_transposed = false;  ///< Whether the output has taken a Transpose in.
  std::vector<ScoreOp> score_ops;
};

}  // namespace assay::optimized
