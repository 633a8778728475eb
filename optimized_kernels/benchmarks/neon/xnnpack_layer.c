// Usage: xnnpack_layer float32|int8 pointwise|depthwise RUNS
// Runs a layer of scripts/neon-proxies, with its bias and ReLU6, on XNNPACK.

#include <asm/hwcap.h>
#include <cpuinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <xnnpack.h>

enum { kSide = 56, kOutputs = 128 };

// An int8 layer takes their first bytes.
static float input[kSide * kSide * kOutputs + XNN_EXTRA_BYTES];
static float output[kSide * kSide * kOutputs];
static float filter[64 * kOutputs];
static float bias[kOutputs];

static void check(enum xnn_status status) {
  if (status != xnn_status_success) exit(1);
}

static xnn_operator_t make_layer(bool quantized, bool depthwise) {
  const int padding = depthwise ? 1 : 0;
  const int size = depthwise ? 3 : 1;
  const int groups = depthwise ? kOutputs : 1;
  const int inputs = depthwise ? kOutputs : 64;
  xnn_operator_t layer;
#define GEOMETRY                                                                                \
  padding, padding, padding, padding, size, size, /*strides*/ 1, 1, /*dilations*/ 1, 1, groups, \
      inputs / groups, kOutputs / groups, inputs, kOutputs
  if (quantized) {
    float scales[kOutputs];
    for (int i = 0; i < kOutputs; ++i) scales[i] = 0.5F;
    check(xnn_create_convolution2d_nhwc_qc8(GEOMETRY, 0, 1, scales, (void*)filter, (void*)bias, 0,
                                            1, 0, 6, 0, &layer));
    check(xnn_setup_convolution2d_nhwc_qc8(layer, 1, kSide, kSide, (void*)input, (void*)output,
                                           NULL));
  } else {
    check(xnn_create_convolution2d_nhwc_f32(GEOMETRY, filter, bias, 0, 6, 0, &layer));
    check(xnn_setup_convolution2d_nhwc_f32(layer, 1, kSide, kSide, input, output, NULL));
  }
  return layer;
}

int main(int argc, char** argv) {
  if (argc != 4 || !cpuinfo_initialize()) return 2;
  // cpuinfo goes by /proc/cpuinfo, which under qemu is the host's.
  cpuinfo_isa.dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  check(xnn_initialize(NULL));
  xnn_operator_t layer =
      make_layer(strcmp(argv[1], "int8") == 0, strcmp(argv[2], "depthwise") == 0);
  for (int run = atoi(argv[3]); run > 0; --run) check(xnn_run_operator(layer, NULL));
}
