// Just enough of protobuf's wire format to walk a GraphDef, so that the example needs no library.
#pragma once

#include <stdbool.h>
#include <string.h>

#include "assay_plugin.h"

// Field numbers, from TensorFlow's graph.proto and node_def.proto.
enum { GRAPH_NODE = 1, NODE_NAME = 1, NODE_OP = 2, NODE_INPUT = 3 };

static inline uint64_t take_varint(AssayBytes* bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && bytes->size > 0; shift += 7) {
    const uint8_t byte = (uint8_t)*bytes->data++;
    --bytes->size;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

/// Moves `message` past its next string or message field of that number, if it has one.
static inline bool take_field(AssayBytes* message, uint64_t number, AssayBytes* field) {
  enum { VARINT = 0, FIXED64 = 1, DELIMITED = 2, FIXED32 = 5 };
  while (message->size > 0) {
    const uint64_t tag = take_varint(message), type = tag & 7;
    const uint64_t size = type == FIXED64 ? 8 : type == FIXED32 ? 4 : take_varint(message);
    if (type == VARINT) continue;
    if (size > message->size) return false;
    message->data += size;
    message->size -= size;
    if (type == DELIMITED && tag >> 3 == number) {
      field->data = message->data - size;
      field->size = size;
      return true;
    }
  }
  return false;
}

/// The first such field, or an empty one.
static inline AssayBytes field_of(AssayBytes message, uint64_t number) {
  AssayBytes field = {"", 0};
  take_field(&message, number, &field);
  return field;
}

static inline AssayBytes bytes_of(const char* text) {
  const AssayBytes bytes = {text, strlen(text)};
  return bytes;
}

static inline bool same_bytes(AssayBytes a, AssayBytes b) {
  return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static inline bool find_node(AssayBytes graph, AssayBytes name, AssayBytes* node) {
  while (take_field(&graph, GRAPH_NODE, node)) {
    if (same_bytes(field_of(*node, NODE_NAME), name)) return true;
  }
  return false;
}
