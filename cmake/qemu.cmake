# The command that runs a static aarch64 program. qemu's default CPU has SVE; this one has only NEON.
set(ASSAY_QEMU qemu-aarch64 -cpu cortex-a72)
# Further CPUs for the 8-bit kernels: the first has dot products, and the second i8mm too.
set(ASSAY_QEMU_DOT_CPUS cortex-a76 max)
