#pragma once

// Highway's targets, whose names and number change with its version.

#include <hwy/detect_targets.h>

#ifdef HWY_ALL_NEON
#define ASSAY_NEON_TARGETS HWY_ALL_NEON
#elif defined(HWY_NEON_WITHOUT_AES)
#define ASSAY_NEON_TARGETS (HWY_NEON | HWY_NEON_WITHOUT_AES)
#else
#define ASSAY_NEON_TARGETS HWY_NEON
#endif

#define ASSAY_X86_TARGETS (HWY_AVX2 | HWY_AVX3)
#define ASSAY_PORTABLE_TARGETS (HWY_EMU128 | HWY_SCALAR)

/// Whether the code at hand is being compiled for AArch64's NEON. Its parentheses make `#if` fail,
/// and not be false, where this header is missing.
#define ASSAY_IS_NEON() (HWY_ARCH_ARM_A64 && (HWY_TARGET & ASSAY_NEON_TARGETS) != 0)

// A target that the kernels do not know would compile, and run without their tuning.
#if HWY_ARCH_ARM_A64 && (HWY_TARGETS & ~ASSAY_NEON_TARGETS) != 0
#error "On AArch64, Highway must compile for NEON alone"
#elif HWY_ARCH_X86_64 && (HWY_TARGETS & ASSAY_X86_TARGETS) == 0
#error "On x86-64, Highway must compile for AVX2 or AVX3"
#elif HWY_ARCH_X86_64 && (HWY_TARGETS & ~(ASSAY_X86_TARGETS | ASSAY_PORTABLE_TARGETS)) != 0
#error "On x86-64, Highway must compile for no vectors but AVX2 and AVX3"
#endif
