#pragma once

#include "optimized_kernels/operators/q8/elementwise.h"
#include "optimized_kernels/operators/q8/layer.h"

namespace assay::optimized::q8 {

/// The elementwise steps that follow a layer, applied to a piece while it is in the cache.
class Tail {
 public:
  Tail(const Step& step, Isa isa) {
    for (const QuantizedLayer::Link& link : layer_of(step).tail) {
      links_.push_back({range_function(*link.step, isa).value(), link.side, link.other});
    }
  }

  bool empty() const { return links_.empty(); }

  /// On `count` elements at `y`, which are those from `offset` on of the layer's output.
  void operator()(const Buffers& buffers, std::int64_t offset, std::uint8_t* y,
                  std::int64_t count) const {
    for (const Link& link : links_) {
      const std::uint8_t* other =
          link.other ? buffers.input<std::uint8_t>(*link.other) + offset : y;
      link.function(link.side == 0 ? y : other, link.side == 0 ? other : y, y, count);
    }
  }

 private:
  struct Link {
    RangeFunction function;
    int side;
    std::optional<int> other;
  };

  std::vector<Link> links_;
};

}  // namespace assay::optimized::q8
