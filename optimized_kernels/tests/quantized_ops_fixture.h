#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "graph/convert.h"
#include "optimized_kernels/tests/test_graph.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::optimized {

/// Graphs of builtins as a .tflite's import spells them: Dequantize, float ops and Quantize.
class QuantizedOps : public testing::Test, protected TestGraph {
 protected:
  struct Stored {
    std::string name;
    float scale;
    int zero_point;
  };

  Tensor random_bytes(Shape shape, DType dtype = DType::kInt8) {
    Tensor tensor(dtype, std::move(shape));
    std::generate_n(tensor.bytes(), tensor.size(),
                    [&] { return static_cast<std::byte>(engine_() >> 8); });
    return tensor;
  }
  Stored stored(Shape shape, float scale = 0.05f, int zero_point = 3, DType dtype = DType::kInt8) {
    return {feed(random_bytes(std::move(shape), dtype)), scale, zero_point};
  }
  /// All 256 integers, along the one axis of `shape` that is not 1.
  Stored every_byte(Shape shape, float scale, int zero_point) {
    Tensor tensor(DType::kInt8, std::move(shape));
    for (int i = 0; i < 256; ++i) tensor.bytes()[i] = static_cast<std::byte>(i);
    return {feed(tensor), scale, zero_point};
  }
  std::string number(float value) { return constant(Tensor::scalar(value)); }

  std::string real(const Stored& x) {
    return op("lite.Dequantize", {x.name}, scaling(x.scale, x.zero_point));
  }
  Stored quantize(const std::string& real, float scale = 0.08f, int zero_point = -5,
                  DType dtype = DType::kInt8) {
    Attributes attributes = scaling(scale, zero_point);
    attributes.set("dtype", dtype);
    const std::string name = op("lite.Quantize", {real}, attributes);
    unrounded_[name] = real;
    return {name, scale, zero_point};
  }

  /// The plan's steps that do any work.
  Names working_steps(const Names& fetches, Options options = {}) const {
    Names ops = steps(fetches, std::move(options));
    std::erase(ops, "Reshape");
    return ops;
  }

  /// Expects these steps, and that `y` is the rounding of what is within 1/32 of a step of the
  /// reference's floats. If no step is a float op, every instruction set must give the same bits.
  void expect_band(const Stored& y, const Names& expected) const {
    EXPECT_EQ(working_steps({y.name}), expected);
    const TensorName fetches[] = {{unrounded_.at(y.name)}};
    const std::vector<double> reals = to_vector<double>(
        reference::Interpreter(graph, reference::make_feeds(feeds, inputs), fetches)
            .run(inputs)[0]);
    const Tensor result = run(y);
    const std::vector<double> integers = to_vector<double>(result);
    const double lowest = result.dtype() == DType::kInt8 ? -128 : 0;
    for (std::size_t i = 0; i < reals.size(); ++i) {
      const double exact = std::clamp(reals[i] / y.scale + y.zero_point, lowest, lowest + 255);
      ASSERT_NEAR(integers[i], exact, 0.5 + 1.0 / 32) << "at " << i;
    }
    if (std::ranges::count(expected, "lite.Dequantize") > 0) return;
    for (const Isa isa : available_isas()) {
      EXPECT_EQ(run(y, {.threads = isa == best_isa() ? 2 : 1, .isa = isa}), result)
          << isa_name(isa);
    }
  }

  Tensor run(const Stored& y, Options options = {}) const {
    return runtime({y.name}, std::move(options)).run(inputs)[0].clone();
  }

 private:
  static Attributes scaling(float scale, int zero_point) {
    return {{"scale", std::vector{scale}}, {"zero_point", Integers{zero_point}}};
  }

  std::minstd_rand engine_;
  std::map<std::string, std::string> unrounded_;
};

}  // namespace assay::optimized
