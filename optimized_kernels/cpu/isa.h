#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace assay::optimized {

/// An instruction set that micro-kernels are written for.
enum class Isa : std::uint8_t {
  kPortable,
  kAvx2,
  kAvx512,
  kNeon,
  // These add 8-bit dot products to one of those.
  kAvxVnni,
  kAvx512Vnni,
  kNeonDot,
  kNeonI8mm,
};

/// The set without its dot products, which is all that Highway's kernels use.
Isa vector_isa(Isa isa);

/// Such as "avx2" or "neon_dot".
std::string_view isa_name(Isa isa);

/// The sets that this build has and this processor can run, fastest first.
std::span<const Isa> available_isas();

/// The default for those who call the runtime. Nothing within it asks.
Isa best_isa();

/// Throws, with a list of the available sets, unless `name` is one of them.
Isa parse_isa(std::string_view name);

}  // namespace assay::optimized
