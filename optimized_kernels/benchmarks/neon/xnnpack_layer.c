// Usage: xnnpack_layer pointwise|depthwise RUNS
// Runs a layer of scripts/neon-proxies, with its bias and ReLU6, on XNNPACK.

#include <stdlib.h>
#include <string.h>
#include <xnnpack.h>

enum { kSide = 56, kOutputs = 128 };

static float input[kSide * kSide * kOutputs + XNN_EXTRA_BYTES];
static float output[kSide * kSide * kOutputs];
static float filter[64 * kOutputs];
static float bias[kOutputs];

static void check(enum xnn_status status) {
  if (status != xnn_status_success) exit(1);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int depthwise = strcmp(argv[1], "depthwise") == 0;
  const int padding = depthwise ? 1 : 0;
  const int size = depthwise ? 3 : 1;
  const int groups = depthwise ? kOutputs : 1;
  const int inputs = depthwise ? kOutputs : 64;
  xnn_operator_t layer;
  check(xnn_initialize(NULL));
  check(xnn_create_convolution2d_nhwc_f32(
      padding, padding, padding, padding, size, size, /*strides*/ 1, 1, /*dilations*/ 1, 1, groups,
      inputs / groups, kOutputs / groups, inputs, kOutputs, filter, bias, 0, 6, 0, &layer));
  check(xnn_setup_convolution2d_nhwc_f32(layer, 1, kSide, kSide, input, output, NULL));
  for (int run = atoi(argv[2]); run > 0; --run) check(xnn_run_operator(layer, NULL));
}
