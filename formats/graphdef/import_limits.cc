#include "formats/graphdef/import_limits.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <climits>
#include <span>

#include "base/fail.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/graphdef/attribute_proto.h"
#include "formats/graphdef/text_errors.h"

namespace assay {
namespace {

namespace io = google::protobuf::io;

/// The low three bits of a tag. The others are the field's number.
enum WireType {
  kVarint = 0,
  kFixed64 = 1,
  kDelimited = 2,
  kGroupStart = 3,
  kGroupEnd = 4,
  kFixed32 = 5
};

/// A group's fields are left to be read as its message's own, which can only count too many.
bool skip_field(io::CodedInputStream& input, std::uint32_t tag) {
  std::uint64_t number = 0;
  int length = 0;
  switch (tag % 8) {
    // clang-format off
    case kVarint: return input.ReadVarint64(&number);
    case kFixed64: return input.Skip(8);
    case kDelimited: return input.ReadVarintSizeAsInt(&length) && input.Skip(length);
    case kGroupStart: case kGroupEnd: return true;
    case kFixed32: return input.Skip(4);
    default: return false;
      // clang-format on
  }
}

/// Adds how often the field at the end of `path` occurs, and stops once that is past the limit.
void count_binary_fields(io::CodedInputStream& input, std::span<const int> path, int& count) {
  for (std::uint32_t tag = 0; count <= kMaxNodes && (tag = input.ReadTag()) != 0;) {
    const bool matches = tag % 8 == kDelimited && static_cast<int>(tag / 8) == path[0];
    if (matches && path.size() > 1) {
      const io::CodedInputStream::Limit outer = input.ReadLengthAndPushLimit();
      count_binary_fields(input, path.subspan(1), count);
      input.PopLimit(outer);
    } else {
      count += matches;
      if (!skip_field(input, tag)) return;
    }
  }
}

int count_binary_nodes(std::string_view file) {
  static constexpr int kInGraph[] = {proto::GraphDef::kNodeFieldNumber};
  static constexpr int kInFunctions[] = {proto::GraphDef::kLibraryFieldNumber,
                                         proto::GraphDef::Library::kFunctionFieldNumber,
                                         proto::FunctionDef::kNodeDefFieldNumber};
  int count = 0;
  for (const auto path : {std::span<const int>(kInGraph), std::span<const int>(kInFunctions)}) {
    io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(file.data()),
                               static_cast<int>(file.size()));
    count_binary_fields(input, path, count);
  }
  return count;
}

int count_text_nodes(std::string_view file) {
  FirstTextError ignored;
  io::ArrayInputStream stream(file.data(), static_cast<int>(file.size()));
  io::Tokenizer tokens(&stream, &ignored);
  tokens.set_comment_style(io::Tokenizer::SH_COMMENT_STYLE);
  int count = 0;
  while (count <= kMaxNodes && tokens.Next()) {
    count += tokens.current().text == "node" || tokens.current().text == "node_def";
  }
  return count;
}

void add_constant_bytes(const google::protobuf::RepeatedPtrField<proto::NodeDef>& nodes,
                        double& total) {
  for (const proto::NodeDef& node : nodes) {
    for (const proto::AttrEntry& entry : node.attr()) {
      if (!entry.value().has_tensor()) continue;
      // One that is too large by itself is never unpacked, and is an error only if it is needed.
      const double bytes = unpacked_bytes(entry.value().tensor());
      if (bytes <= static_cast<double>(size_limit())) total += bytes;
    }
  }
}

}  // namespace

void check_node_count(std::string_view file, Encoding encoding) {
  // A node takes at least 2 bytes, or 6 characters.
  const bool is_text = encoding == Encoding::kText;
  if (file.size() > INT_MAX || file.size() / (is_text ? 6 : 2) <= kMaxNodes) return;
  const int count =
      is_text ? count_text_nodes(without_byte_order_mark(file)) : count_binary_nodes(file);
  if (count > kMaxNodes) bad_input("the graph is above the limit of {} nodes", kMaxNodes);
}

void check_constant_bytes(const proto::GraphDef& graph) {
  double total = 0;
  add_constant_bytes(graph.node(), total);
  for (const proto::FunctionDef& function : graph.library().function()) {
    add_constant_bytes(function.node_def(), total);
  }
  if (total > static_cast<double>(total_size_limit())) {
    bad_input("the graph's constants take {:.0f} bytes, above {} times the size limit of {}", total,
              kTotalSizeFactor, size_limit());
  }
}

}  // namespace assay
