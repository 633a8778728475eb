#include "optimized_kernels/cpu/isa.h"

#include "graph/tests/matchers.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

#ifdef __aarch64__
constexpr Isa kForeignIsa = Isa::kAvx2;
#else
constexpr Isa kForeignIsa = Isa::kNeon;
#endif

TEST(Isa, OnlyTheAvailableSetsAreChosen) {
  for (const Isa isa : available_isas()) EXPECT_EQ(parse_isa(isa_name(isa)), isa);
  const std::string best(isa_name(best_isa()));
  EXPECT_ERROR(parse_isa("mmx"), "called \"mmx\"; this machine has " + best);
  EXPECT_ERROR(parse_isa(isa_name(kForeignIsa)), "; choose from " + best);
  EXPECT_ERROR(TestGraph().runtime({}, {.isa = kForeignIsa}), "lacks");
}

TEST(Isa, RewritesDecideForTheChosenSet) {
  // Twelve channels fill a vector of any set but AVX-512, and only then is there a kernel to
  // stream.
  TestGraph g;
  const Attributes window = {{"strides", Integers{1, 1, 1, 1}}, {"padding", std::string("SAME")}};
  const std::string wide =
      g.op("Conv2D", {g.input({1, 110, 100, 1}), g.weights({1, 1, 1, 12})}, window);
  const std::string y = g.op("DepthwiseConv2dNative", {wide, g.weights({3, 3, 12, 1})}, window);
  for (const Isa isa : available_isas()) {
    EXPECT_EQ(g.steps({y}, {.isa = isa}).size(), vector_isa(isa) == Isa::kAvx512 ? 2 : 1)
        << isa_name(isa);
    g.expect_agreement({y}, 0, {.isa = isa});
  }
}

}  // namespace

}  // namespace assay::optimized
