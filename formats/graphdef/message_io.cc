#include "formats/graphdef/message_io.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <climits>

#include "base/fail.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/graphdef/text_errors.h"

namespace assay {
namespace {

void parse_text_message(std::string_view file, google::protobuf::Message& message) {
  file = without_byte_order_mark(file);
  FirstTextError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kMaxNesting);
  google::protobuf::io::ArrayInputStream stream(file.data(), static_cast<int>(file.size()));
  if (!parser.Parse(&stream, &message)) {
    bad_input("not a text {}: {}", message.GetDescriptor()->name(), error.text);
  }
}

}  // namespace

void parse_message(std::string_view file, Encoding encoding, google::protobuf::Message& message) {
  if (file.size() > INT_MAX) bad_input("a protocol buffer cannot be 2 GiB or larger");
  if (encoding == Encoding::kText) {
    parse_text_message(file, message);
  } else if (!message.ParseFromArray(file.data(), static_cast<int>(file.size()))) {
    bad_input("not a binary {}; a text one needs a name that ends in .pbtxt",
              message.GetDescriptor()->name());
  }
}

std::string serialize_message(const google::protobuf::Message& message, Encoding encoding) {
  std::string file;
  const bool written = encoding == Encoding::kText
                           ? google::protobuf::TextFormat::PrintToString(message, &file)
                           : message.SerializeToString(&file);
  if (!written) bad_input("a protocol buffer cannot be 2 GiB or larger");
  return file;
}

}  // namespace assay
