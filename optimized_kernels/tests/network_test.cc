// Promises about whole runs: no allocation, and the same bits on any number of threads.

#include <atomic>
#include <cstdlib>
#include <new>

#include "optimized_kernels/tests/test_graph.h"

namespace {
std::atomic<std::int64_t> allocation_count = 0;
}  // namespace

// Tensors and arenas come from malloc, but each is owned through a block that comes from here.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++allocation_count;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace assay::optimized {
namespace {

using namespace std::string_literals;

/// Uses each family of operators, at a size that is worth sharing between threads.
Names add_network(TestGraph& g) {
  const Attributes window = {
      {"strides", Integers{1, 1, 1, 1}}, {"padding", "SAME"s}, {"ksize", Integers{1, 2, 2, 1}}};
  std::string x = g.op("Conv2D", {g.input({1, 51, 51, 2}), g.weights({3, 3, 2, 21})}, window);
  x = g.op("Relu6", {g.op("BiasAdd", {x, g.weights({21})})});
  x = g.op("Add", {x, g.op("DepthwiseConv2dNative", {x, g.weights({3, 3, 21, 1})}, window)});
  x = g.op("Softsign", {g.op("MaxPool", {x}, window)});
  x = g.op("Conv2DBackpropInput", {g.integers({1, 51, 51, 21}), g.weights({1, 2, 21, 21}), x},
           window);
  x = g.op("ResizeNearestNeighbor",
           {g.op("ResizeBilinear", {x, g.integers({40, 47})}), g.integers({51, 51})});
  const std::string power =
      g.op("Mean", {g.op("Square", {x}), g.integer(3)}, {{"keep_dims", true}});
  x = g.op("Mul", {x, g.op("Rsqrt", {g.op("Add", {power, g.constant(Tensor::scalar(1.0f))})})});
  x = g.op("Mul", {g.op("Mul", {x, g.op("Sigmoid", {x})}), g.weights({21})});
  x = g.op("Sub", {x, g.op("Mean", {x, g.integers({1, 2})})});
  x = g.op("Reshape", {g.op("Transpose", {x, g.integers({0, 3, 1, 2})}), g.integers({21, -1})});
  const std::string wide = g.op("MatMul", {g.input({21, 9}), x}, {{"transpose_a", true}});
  return {g.op("Softmax", {wide}), g.op("Sum", {g.op("Mul", {x, x}), g.integer(1)}),
          g.op("GatherV2", {x, g.integers({3, 1}), g.integer(0)})};
}

TEST(Network, AgreesWithTheReference) {
  TestGraph g;
  g.expect_agreement(add_network(g));
}

TEST(Network, ARunAllocatesNothing) {
  TestGraph g;
  const Names fetches = add_network(g);
  for (const int threads : {1, 2}) {
    Runtime runtime = g.runtime(fetches, {.threads = threads});
    const std::int64_t before_plan = allocation_count;
    runtime.prepare(g.inputs);
    const std::int64_t before_run = allocation_count;
    runtime.run(g.inputs);
    EXPECT_EQ(allocation_count, before_run);
    EXPECT_GT(before_run, before_plan) << "the counter is not connected";
  }
}

TEST(Network, ResultsDoNotDependOnTheThreads) {
  TestGraph g;
  const Names fetches = add_network(g);
  Runtime alone = g.runtime(fetches);
  const std::span<const Tensor> expected = alone.run(g.inputs);
  for (const int threads : {2, 3, 7}) {
    Runtime shared = g.runtime(fetches, {.threads = threads});
    EXPECT_THAT(shared.run(g.inputs), testing::ElementsAreArray(expected)) << threads;
  }
}

}  // namespace
}  // namespace assay::optimized
