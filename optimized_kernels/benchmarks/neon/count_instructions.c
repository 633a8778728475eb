// A plug-in for qemu 7.2 that prints how many instructions a program of one thread executed.

#include <inttypes.h>
#include <stdio.h>

// Debian ships no qemu-plugin.h. This is what is needed of version 1 of its interface.
struct qemu_plugin_tb;
enum { kInlineAdd };
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb* block);
void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb* block, int op, void* counter,
                                              uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct qemu_plugin_tb*));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void*), void* context);

int qemu_plugin_version = 1;

static uint64_t executed;

static void instrument(uint64_t id, struct qemu_plugin_tb* block) {
  qemu_plugin_register_vcpu_tb_exec_inline(block, kInlineAdd, &executed,
                                           qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t id, void* context) { dprintf(1, "%" PRIu64 "\n", executed); }

int qemu_plugin_install(uint64_t id, const void* info, int argc, char** argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
  qemu_plugin_register_atexit_cb(id, report, NULL);
  return 0;
}
