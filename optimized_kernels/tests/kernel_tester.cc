#include "optimized_kernels/tests/kernel_tester.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <numeric>
#include <random>
#include <system_error>

#include "optimized_kernels/microkernels/f32/window.h"

namespace assay::optimized {
namespace {

std::minstd_rand float_engine;
std::minstd_rand byte_engine;

std::int64_t random_below(std::int64_t limit) {
  return static_cast<std::int64_t>(float_engine()) % limit;
}

std::vector<KernelVariant> kernel_variants() {
  std::vector<KernelVariant> variants;
  for (const Isa isa : available_isas()) {
    variants.push_back({isa, true});
    variants.push_back({isa, false});
  }
  return variants;
}

}  // namespace

std::shared_ptr<std::byte> guarded_bytes(std::size_t size, bool guard_end) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t usable = (size + page - 1) / page * page, mapped = usable + 2 * page;
  void* mapping = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::byte* start = static_cast<std::byte*>(mapping) + page;
  if (mapping == MAP_FAILED || mprotect(start, usable, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  if (guard_end) start += usable - size;
  for (std::size_t i = 0; i < size; ++i) start[i] = static_cast<std::byte>(byte_engine() >> 8);
  return {start, [=](std::byte*) { munmap(mapping, mapped); }};
}

GuardedFloats::GuardedFloats(std::int64_t size, bool guard_end) : GuardedArray(size, guard_end) {
  for (float& x : std::span(data(), size))
    x = static_cast<float>(random_below(20001) - 10000) / 10000;
}

void GuardedFloats::add_specials() const {
  for (const float special : {kNan, kInfinity, -kInfinity}) data()[random_below(size())] = special;
}

std::span<const float> special_floats() {
  static const std::vector<float> values = [] {
    using Limits = std::numeric_limits<float>;
    std::vector<float> both;
    for (const float value : {0.0f,          Limits::denorm_min(),
                              1e-40f,        Limits::min(),
                              1e-20f,        1e-4f,
                              0.5f,          1.0f,
                              2.0f,          3.0f,
                              9.5f,          19.0f,
                              87.0f,         88.7f,
                              89.0f,         103.0f,
                              200.0f,        8388609.0f,
                              3e9f,          1e30f,
                              Limits::max(), kInfinity,
                              kNan}) {
      both.insert(both.end(), {value, -value});
    }
    return both;
  }();
  return values;
}

testing::AssertionResult is_close(float actual, double expected, double allowance) {
  const auto rounded = static_cast<float>(expected);
  const bool close = std::isfinite(rounded)
                         ? std::abs(actual - expected) <= allowance
                         : actual == rounded || (std::isnan(actual) && std::isnan(rounded));
  if (close) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " is not " << expected << " ± " << allowance;
}

f32::Epilogue choose_epilogue(int variant, const GuardedFloats& bias,
                              const GuardedFloats& residual) {
  return {.bias = (variant & 1) != 0 ? bias.data() : nullptr,
          .residual = (variant & 2) != 0 ? residual.data() : nullptr,
          .min = (variant & 4) != 0 ? -0.5f : -kInfinity,
          .max = (variant & 8) != 0 ? 0.75f : kInfinity};
}

double apply_epilogue(double sum, const f32::Epilogue& epilogue, std::int64_t column,
                      std::int64_t offset) {
  if (epilogue.bias != nullptr) sum += epilogue.bias[column];
  if (epilogue.residual != nullptr) sum += epilogue.residual[offset];
  if (sum < epilogue.min) return epilogue.min;
  return sum > epilogue.max ? epilogue.max : sum;
}

void Microkernel::SetUp() {
  float_engine.seed(1);
  byte_engine.seed(2);
}

std::vector<std::int64_t> Microkernel::sizes() {
  const std::int64_t lanes = f32::window_kernels(isa()).lanes;
  std::vector<std::int64_t> sizes(lanes + 1);
  std::iota(sizes.begin(), sizes.end(), 1);
  sizes.insert(sizes.end(), {4 * lanes - 1, 4 * lanes, 5 * lanes + 1});
  return sizes;
}

INSTANTIATE_TEST_SUITE_P(, Microkernel, testing::ValuesIn(kernel_variants()),
                         [](const testing::TestParamInfo<KernelVariant>& variant) {
                           return std::string(isa_name(variant.param.isa)) +
                                  (variant.param.guard_end ? "_guard_end" : "_guard_start");
                         });

}  // namespace assay::optimized
