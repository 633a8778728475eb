// Times the products beside the reference, and as a share of the machine's measured FMA peak.

#include <benchmark/benchmark.h>

#include <ctime>
#include <random>

#include "base/fail.h"
#include "optimized_kernels/cpu/memory.h"
#include "optimized_kernels/microkernels/f32/gemm.h"
#include "optimized_kernels/microkernels/f32/reduce.h"
#include "optimized_kernels/runtime.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::optimized {
namespace {

constexpr std::int64_t kPeakRounds = 100'000;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// Times `work`, which does that many flops. The peak is measured between the iterations, so that
/// both see the same clock speed and the same neighbours.
template <class Work>
void measure(benchmark::State& state, Isa isa, double flops, const Work& work) {
  double work_seconds = 0;
  double peak_seconds = 0;
  double peak_flops = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double start = cpu_seconds();
    peak_flops += static_cast<double>(f32::gemm_kernel(isa).fma_peak(kPeakRounds));
    const double middle = cpu_seconds();
    work();
    const double seconds = cpu_seconds() - middle;
    state.SetIterationTime(seconds);
    work_seconds += seconds;
    peak_seconds += middle - start;
  }
  const double rate = flops * static_cast<double>(state.iterations()) / work_seconds;
  state.counters["GFLOP/s"] = rate / 1e9;
  state.counters["peak_GFLOP/s"] = peak_flops / peak_seconds / 1e9;
  state.counters["%_of_peak"] = 100 * rate / (peak_flops / peak_seconds);
}

Tensor random_tensor(const Shape& shape) {
  static std::minstd_rand engine;
  Tensor tensor(DType::kFloat32, shape);
  for (float& value : tensor.data<float>())
    value = std::uniform_real_distribution(-1.f, 1.f)(engine);
  return tensor;
}

/// The GEMM micro-kernel alone, on operands that fit in L1.
void time_gemm_tile(benchmark::State& state, Isa isa) {
  constexpr std::int64_t kDepth = 64;
  constexpr int kCalls = 2000;
  const f32::GemmKernel& gemm = f32::gemm_kernel(isa);
  const Tensor a = random_tensor({gemm.mr, kDepth});
  const Tensor b = random_tensor({kDepth, gemm.nr});
  Tensor c(DType::kFloat32, {gemm.mr, gemm.nr});
  std::vector<std::int64_t> row_offsets(gemm.mr);
  for (int row = 0; row < gemm.mr; ++row) row_offsets[row] = row * kDepth;
  const Segment segment{0, kDepth};
  const f32::GemmArgs args{gemm.mr,
                           gemm.nr,
                           a.data<float>().data(),
                           row_offsets.data(),
                           {&segment, 1},
                           b.data<float>().data(),
                           b.size(),
                           c.data<float>().data(),
                           gemm.nr};
  measure(state, isa, 2.0 * kCalls * kDepth * gemm.mr * gemm.nr, [&] {
    for (int call = 0; call < kCalls; ++call) gemm.run(args);
  });
}

/// A matrix times a vector reads each weight once, so its limit is how fast as many bytes are
/// summed. The two take turns in long stretches, so that each has the caches to itself.
void time_matrix_vector(benchmark::State& state, std::int64_t depth, std::int64_t columns) {
  constexpr int kStretch = 20;
  const Tensor weights = random_tensor({depth, columns});
  const Tensor inputs[] = {random_tensor({1, depth})};
  Runtime runtime(
      {.nodes = {{"x", "Placeholder", {}, {}, {{"dtype", DType::kFloat32}}},
                 {"w", "Const", {}, {}, {{"dtype", DType::kFloat32}, {"value", weights}}},
                 {"y", "MatMul", {{"x"}, {"w"}}}}},
      {{"x"}}, {{"y"}});
  const std::shared_ptr<float> plain = allocate_zeros<float>(weights.size());
  const auto seconds_of = [](const auto& work) {
    work();
    const double start = cpu_seconds();
    for (int i = 0; i < kStretch; ++i) work();
    return (cpu_seconds() - start) / kStretch;
  };
  double product_seconds = 0;
  double sum_seconds = 0;
  for ([[maybe_unused]] auto iteration : state) {
    float sum = 0;
    sum_seconds += seconds_of([&] {
      f32::reduction_kernels(best_isa())
          .reduce[Reduction::kSum]
          .rows({1, weights.size(), plain.get(), 0, &sum});
    });
    const double seconds = seconds_of([&] { runtime.run(inputs); });
    state.SetIterationTime(seconds);
    product_seconds += seconds;
  }
  state.counters["GB/s"] =
      static_cast<double>(weights.byte_size() * state.iterations()) / product_seconds / 1e9;
  state.counters["%_of_bandwidth"] = 100 * sum_seconds / product_seconds;
}

/// One op of a fed input and constant weights.
struct Layer {
  std::string op;
  Shape input;
  Shape weights;
  std::int64_t stride = 1;

  Graph graph() const {
    const Attributes window = {{"strides", std::vector<std::int64_t>{1, stride, stride, 1}},
                               {"padding", std::string("SAME")}};
    return {
        .nodes = {
            {"x", "Placeholder", {}, {}, {{"dtype", DType::kFloat32}}},
            {"w", "Const", {}, {}, {{"dtype", DType::kFloat32}, {"value", random_tensor(weights)}}},
            {"y", op, {{"x"}, {"w"}}, {}, window}}};
  }

  /// Each weight meets each output row or pixel once.
  double flops(const Shape& output) const {
    return 2 * static_cast<double>(output.without(output.rank() - 1).element_count() *
                                   weights.element_count());
  }
};

void time_layer(benchmark::State& state, const Layer& layer, bool on_reference) {
  const Graph graph = layer.graph();
  const std::vector<TensorName> feeds = {{"x"}};
  const std::vector<TensorName> fetches = {{"y"}};
  const Tensor inputs[] = {random_tensor(layer.input)};
  Runtime runtime(graph, feeds, fetches);
  const double flops = layer.flops(runtime.run(inputs)[0].shape());
  if (on_reference) {
    const reference::Interpreter interpreter(graph, reference::make_feeds(feeds, inputs), fetches);
    measure(state, best_isa(), flops, [&] { interpreter.run(inputs); });
  } else {
    measure(state, best_isa(), flops, [&] { runtime.run(inputs); });
  }
}

void register_benchmarks() {
  const Layer layers[] = {
      {"MatMul", {128, 384}, {384, 1536}},
      {"MatMul", {128, 1536}, {1536, 384}},
      {"MatMul", {512, 512}, {512, 512}},
      {"MatMul", {1024, 1024}, {1024, 1024}},
      {"Conv2D", {1, 224, 224, 3}, {3, 3, 3, 32}, 2},
      {"Conv2D", {1, 224, 224, 3}, {7, 7, 3, 64}, 2},
      {"Conv2D", {1, 112, 112, 16}, {1, 1, 16, 96}},
      {"Conv2D", {1, 56, 56, 144}, {1, 1, 144, 24}},
      {"Conv2D", {1, 56, 56, 64}, {1, 1, 64, 128}},
      {"Conv2D", {1, 14, 14, 1024}, {1, 1, 1024, 256}},
      {"Conv2D", {1, 7, 7, 512}, {1, 1, 512, 2048}},
      {"Conv2D", {1, 56, 56, 64}, {3, 3, 64, 64}},
      {"Conv2D", {1, 28, 28, 128}, {3, 3, 128, 128}},
      {"Conv2D", {1, 14, 14, 256}, {3, 3, 256, 256}},
      {"Conv2D", {1, 7, 7, 512}, {3, 3, 512, 512}},
      {"DepthwiseConv2dNative", {1, 56, 56, 128}, {3, 3, 128, 1}},
      {"DepthwiseConv2dNative", {1, 14, 14, 512}, {3, 3, 512, 1}},
      {"DepthwiseConv2dNative", {1, 7, 7, 960}, {3, 3, 960, 1}},
      {"DepthwiseConv2dNative", {1, 112, 112, 96}, {3, 3, 96, 1}, 2},
      {"DepthwiseConv2dNative", {1, 14, 14, 672}, {5, 5, 672, 1}},
      {"DepthwiseConv2dNative", {1, 56, 56, 144}, {5, 5, 144, 1}, 2},
  };
  const auto configure = [](auto* row) { row->UseManualTime()->Unit(benchmark::kMillisecond); };
  for (const Isa isa : available_isas()) {
    if (isa != vector_isa(isa)) continue;
    const std::string name = fmt::format("GemmTile/{}", isa_name(isa));
    configure(benchmark::RegisterBenchmark(name.c_str(), time_gemm_tile, isa));
  }
  for (const auto& [depth, columns] : {std::pair(128, 512), {1280, 1000}, {4096, 4096}}) {
    const std::string name =
        fmt::format("MatrixVector/{}/{}/{}", depth, columns, isa_name(best_isa()));
    configure(benchmark::RegisterBenchmark(name.c_str(), time_matrix_vector, depth, columns));
  }
  for (const Layer& layer : layers) {
    for (const bool on_reference : {false, true}) {
      const std::string name =
          fmt::format("{}/{}/{}/stride={}/{}", layer.op, layer.input, layer.weights, layer.stride,
                      on_reference ? "reference" : isa_name(best_isa()));
      configure(benchmark::RegisterBenchmark(name.c_str(), time_layer, layer, on_reference));
    }
  }
}

}  // namespace
}  // namespace assay::optimized

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  assay::optimized::register_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
