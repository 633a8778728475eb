// Returns its input, unless $UNRULY or the name of its first fetch tells it to misbehave.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assay_plugin.h"

struct AssayModel {
  char fetch[64];
  int32_t threads;
};

static int live_models;

static int told_to(const char* word) {
  const char* told = getenv("UNRULY");
  return told && strcmp(told, word) == 0;
}

static int is(const AssayModel* model, const char* word) { return strcmp(model->fetch, word) == 0; }

static AssayStatus say(AssayStatus status, const char* text, AssayMessage* message) {
  snprintf(message->text, sizeof message->text, "%s", text);
  return status;
}

static void make_noise(void) {
  puts("ASY1 is how a message starts");
  fflush(stdout);
}

__attribute__((constructor)) static void when_loaded(void) { make_noise(); }

static AssayStatus describe(AssayInfo* info, AssayMessage* message) {
  if (told_to("no_device")) return say(ASSAY_FAILED, "no device is attached", message);
  info->name = told_to("nameless") ? NULL : "unruly";
  info->version = "0.9";
  info->isa = "npu";
  info->emulated = 1;
  info->declares = told_to("new_freedom") ? 64 : ASSAY_DECLARES_FP16 | ASSAY_DECLARES_WINOGRAD;
  info->scope = getenv("UNRULY_SCOPE");
  return ASSAY_OK;
}

static AssayStatus compile(const AssayJob* job, AssayModel** compiled, AssayMessage* message) {
  make_noise();
  if (live_models != 0) abort();
  AssayModel model = {.threads = job->threads};
  snprintf(model.fetch, sizeof model.fetch, "%s", job->fetches[0]);
  if (is(&model, "decline")) return say(ASSAY_UNSUPPORTED, "no such op", message);
  if (is(&model, "reject")) return say(ASSAY_FAILED, "bad shapes", message);
  *compiled = malloc(sizeof model);
  **compiled = model;
  ++live_models;
  return ASSAY_OK;
}

static AssayStatus run(AssayModel* model, AssayRun* call, AssayMessage* message) {
  make_noise();
  AssayTensor output = call->inputs[0];
  if (is(model, "decline_late")) return say(ASSAY_UNSUPPORTED, "no such value", message);
  if (is(model, "no_status")) return 0;
  if (is(model, "no_reason")) return ASSAY_FAILED;
  if (is(model, "no_output")) return ASSAY_OK;
  if (is(model, "endless_message")) {
    memset(message->text, '!', sizeof message->text);
    return ASSAY_FAILED;
  }
  if (is(model, "null_data")) output.data = NULL;
  if (is(model, "negative_rank")) output.rank = -1;
  if (is(model, "unknown_dtype")) output.dtype = 99;
  if (is(model, "borrow")) call->fallback_nodes = model->threads;
  if (is(model, "overwrite")) *(float*)output.data = 9;
  if (is(model, "overread")) (void)((const volatile float*)output.data)[output.shape[0]];
  if (is(model, "timed")) {
    assay_report_time(call, "body", "Loop", 2000);
    assay_report_time(call, "timed", NULL, 1000);
    assay_report_time(call, "body", "Loop", 5000);
  }
  if (is(model, "abort")) abort();
  if (is(model, "hang")) {
    FILE* file = fopen("hung.pid", "w");
    fprintf(file, "%d\n", (int)getpid());
    fclose(file);
    pause();
  }
  call->outputs[0] = output;
  return ASSAY_OK;
}

static void destroy(AssayModel* model) {
  --live_models;
  free(model);
}

const AssayPlugin* assay_plugin(void) {
  static struct {
    AssayPlugin plugin;
    void* newer_member;
  } table = {{ASSAY_ABI_VERSION, sizeof(AssayPlugin), describe, compile, run, destroy}, NULL};
  if (told_to("wrong_version")) ++table.plugin.abi_version;
  if (told_to("short_struct")) table.plugin.struct_size = offsetof(AssayPlugin, destroy);
  if (told_to("long_struct")) table.plugin.struct_size = sizeof table;
  if (told_to("null_function")) table.plugin.run = NULL;
  return told_to("null_table") ? NULL : &table.plugin;
}
