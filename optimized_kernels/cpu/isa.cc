#include "optimized_kernels/cpu/isa.h"

#include <hwy/targets.h>

#include <algorithm>
#include <vector>

#include "base/fail.h"
#include "optimized_kernels/cpu/targets.h"

#if HWY_ARCH_X86_64
#include <cpuid.h>
#elif HWY_ARCH_ARM_A64
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace assay::optimized {
namespace {

struct IsaRow {
  Isa isa;
  std::string_view name;
  Isa vectors;
};

/// Fastest first.
constexpr IsaRow kIsaRows[] = {
    {Isa::kAvx512Vnni, "avx512_vnni", Isa::kAvx512},
    {Isa::kAvx512, "avx512", Isa::kAvx512},
    {Isa::kAvxVnni, "avx_vnni", Isa::kAvx2},
    {Isa::kAvx2, "avx2", Isa::kAvx2},
    {Isa::kNeonI8mm, "neon_i8mm", Isa::kNeon},
    {Isa::kNeonDot, "neon_dot", Isa::kNeon},
    {Isa::kNeon, "neon", Isa::kNeon},
    {Isa::kPortable, "portable", Isa::kPortable},
};

const IsaRow& row_of(Isa isa) { return *std::ranges::find(kIsaRows, isa, &IsaRow::isa); }

std::int64_t highway_targets(Isa vectors) {
  if (vectors == Isa::kAvx512) return HWY_AVX3;
  if (vectors == Isa::kAvx2) return HWY_AVX2;
  return vectors == Isa::kNeon ? ASSAY_NEON_TARGETS : ~(ASSAY_X86_TARGETS | ASSAY_NEON_TARGETS);
}

/// Whether the processor has what `isa` adds to its vectors.
bool has_dot_products(Isa isa) {
#if HWY_ARCH_X86_64
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (isa == Isa::kAvx512Vnni) {
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_AVX512VNNI) != 0;
  }
  if (isa == Isa::kAvxVnni) {
    constexpr unsigned kAvxVnniBit = 1U << 4;
    return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && (eax & kAvxVnniBit) != 0;
  }
#elif HWY_ARCH_ARM_A64
  const bool has_dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  if (isa == Isa::kNeonDot) return has_dot;
  if (isa == Isa::kNeonI8mm) return has_dot && (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0;
#endif
  return isa == vector_isa(isa);
}

std::int64_t runnable_targets() {
#if HWY_ARCH_X86_64
  std::int64_t targets = HWY_TARGETS & (hwy::SupportedTargets() | ~ASSAY_X86_TARGETS);
  // These also ask whether the system saves the registers, which Highway 1.0 takes for granted
  // where XSAVE is off. A static initializer may get here before the compiler's own has run.
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2")) targets &= ~ASSAY_X86_TARGETS;
  if (!__builtin_cpu_supports("avx512f")) targets &= ~HWY_AVX3;
  return targets;
#else
  return HWY_TARGETS;
#endif
}

}  // namespace

Isa vector_isa(Isa isa) { return row_of(isa).vectors; }

std::string_view isa_name(Isa isa) { return row_of(isa).name; }

std::span<const Isa> available_isas() {
  static const std::vector<Isa> isas = [] {
    std::vector<Isa> runnable;
    for (const IsaRow& row : kIsaRows) {
      if ((highway_targets(row.vectors) & runnable_targets()) != 0 && has_dot_products(row.isa)) {
        runnable.push_back(row.isa);
      }
    }
    return runnable;
  }();
  return isas;
}

Isa best_isa() {
  if (available_isas().empty()) bad_input("this build has no kernels for this processor");
  return available_isas().front();
}

Isa parse_isa(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Isa isa : available_isas()) {
    if (isa_name(isa) == name) return isa;
    names.push_back(isa_name(isa));
  }
  if (std::ranges::count(kIsaRows, name, &IsaRow::name) == 0) {
    bad_input("no instruction set is called {:?}; this machine has {}", name,
              fmt::join(names, ", "));
  }
  bad_input("this processor or this build lacks {}; choose from {}", name, fmt::join(names, ", "));
}

}  // namespace assay::optimized
