// Runs several elementwise ops on one block at a time, so that their results stay in L1.

#include "optimized_kernels/operators/f32/chain.h"

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/microkernels/f32/elementwise.h"
#include "optimized_kernels/operators/families.h"

namespace assay::optimized::f32 {
namespace {

constexpr std::int64_t kChainBlock = 512;

class Chain {
 public:
  Chain(std::vector<Link> links, const Step& step, const Target& target, Operator& owner)
      : kernels_(&elementwise_kernels(target.isa)),
        threads_(target.threads),
        links_(std::move(links)),
        size_(step.output().size()) {
    for (const EdgePtr& edge : step.inputs) {
      Input& input = inputs_.emplace_back(Input{.period = edge->size()});
      if (input.period == size_) {
        owner.in_place.push_back(static_cast<int>(inputs_.size()) - 1);
      } else if (input.period > 1) {
        input.tiled_at = owner.reserve<float>(tiled_size(input));
      }
    }
  }

  void operator()(const Buffers& buffers) const {
    for (int i = 0; i < std::ssize(inputs_); ++i) {
      if (inputs_[i].tiled_at) tile(inputs_[i], buffers.input<float>(i), buffers);
    }
    parallel_for(threads_, divide_up(size_, kChainBlock), kChainBlock * std::ssize(links_),
                 [&](std::int64_t begin, std::int64_t end) {
                   for (std::int64_t block = begin; block < end; ++block) {
                     run_block(block * kChainBlock, buffers);
                   }
                 });
  }

 private:
  /// Element i of the output reads element i % period.
  struct Input {
    std::int64_t period;
    /// Where it is repeated in the scratch memory, until a block can start at any of its elements.
    std::optional<std::size_t> tiled_at;
  };

  std::int64_t tiled_size(const Input& input) const {
    return std::min(size_, input.period + kChainBlock);
  }

  void tile(const Input& input, const float* values, const Buffers& buffers) const {
    float* tiled = buffers.scratch_at<float>(*input.tiled_at);
    std::copy_n(values, input.period, tiled);
    for (std::int64_t done = input.period; done < tiled_size(input); done *= 2) {
      std::copy_n(tiled, std::min(done, tiled_size(input) - done), tiled + done);
    }
  }

  void run_block(std::int64_t start, const Buffers& buffers) const {
    alignas(kCacheLine) float results[kMostLinks - 1][kChainBlock];
    const auto read = [&](const Link::Operand& operand) -> BinaryOperand {
      if (operand.is_link) return {results[operand.index]};
      const Input& input = inputs_[operand.index];
      if (input.tiled_at)
        return {buffers.scratch_at<float>(*input.tiled_at) + start % input.period};
      if (input.period == size_) return {buffers.input<float>(operand.index) + start};
      return {.data = buffers.input<float>(operand.index), .repeats = true};
    };
    const std::int64_t count = std::min(kChainBlock, size_ - start);
    for (std::size_t i = 0; i < links_.size(); ++i) {
      const Link& link = links_[i];
      float* y = i + 1 < links_.size() ? results[i] : buffers.output<float>() + start;
      if (const auto* f = std::get_if<UnaryCall>(&link.function)) {
        kernels_->unary[f->function]({count, read(link.operands[0]).data, y, f->alpha, f->beta});
      } else {
        kernels_->binary[std::get<Binary>(link.function)](
            {1, count, read(link.operands[0]), read(link.operands[1]), y});
      }
    }
  }

  const ElementwiseKernels* kernels_;
  int threads_;
  std::vector<Link> links_;
  std::int64_t size_;
  std::vector<Input> inputs_;
};

std::optional<Operator> make_chain(const Step& step, const Target& target) {
  return chain_of(std::get<ChainLinks>(step.detail).links, step, target);
}

constexpr OperatorDef kChainOperators[] = {
    {"Chain", DType::kFloat32, make_chain},
};

}  // namespace

Operator chain_of(std::vector<Link> links, const Step& step, const Target& target) {
  Operator op;
  op.run = Chain(std::move(links), step, target, op);
  return op;
}

OperatorFamily chain_operators() { return kChainOperators; }

}  // namespace assay::optimized::f32
