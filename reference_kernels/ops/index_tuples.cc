#include "reference_kernels/ops/index_tuples.h"

#include "graph/convert.h"

namespace assay::reference {
namespace {

bool ignores_bad_indices(const Operands& in) {
  const auto& policy = in.attribute<std::string>("bad_indices_policy");
  require(policy.empty() || policy == "DEFAULT" || policy == "ERROR" || policy == "IGNORE",
          "bad_indices_policy must be DEFAULT, ERROR or IGNORE, not {:?}", policy);
  return policy == "IGNORE";
}

}  // namespace

IndexTuples::IndexTuples(const Shape& indices, const Shape& target) {
  require(indices.rank() > 0 && target.rank() > 0 && indices.back() <= target.rank(),
          "indices of shape {} cannot index a tensor of shape {}", indices, target);
  const auto depth = static_cast<int>(indices.back());
  tuples_ = indices.first(indices.rank() - 1);
  indexed_ = target.first(depth);
  slice_ = target.from(depth);
  require(tuples_.element_count() == 0 || target.element_count() > 0,
          "cannot index into an empty tensor of shape {}", target);
}

std::vector<SliceMove> IndexTuples::locate(const Call& call, int input) const {
  const bool lenient = ignores_bad_indices(call);
  // Tuples of length 0 take no memory, however many there are, but their moves do.
  checked_byte_size(DType::kInt64, join(tuples_, {2}));
  const auto values = to_vector<std::int64_t>(call.input(input));
  const std::int64_t count = tuples_.element_count();
  const std::int64_t depth = indexed_.rank();
  const std::int64_t size = slice_size();

  std::vector<SliceMove> moves;
  for (std::int64_t i = 0; i < count; ++i) {
    const Index index(std::span<const std::int64_t>(values).subspan(i * depth, depth));
    if (indexed_.contains(index)) {
      moves.push_back({i * size, indexed_.offset_of(index) * size});
    } else {
      require(lenient, "index {} is out of range for shape {}", index, join(indexed_, slice_));
    }
  }
  return moves;
}

}  // namespace assay::reference
