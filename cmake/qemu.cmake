# The command that runs a static aarch64 program. qemu's default CPU has SVE; this one has only NEON.
set(ASSAY_QEMU qemu-aarch64 -cpu cortex-a72)
