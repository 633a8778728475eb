#pragma once

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/stubs/common.h>

#include <string>

#include "base/fail.h"

namespace assay {

/// Keeps the first error in a text message, which protobuf would otherwise log.
struct FirstTextError : google::protobuf::io::ErrorCollector {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view message) override {
    keep(line, column, std::string(message));
  }
#else
  void AddError(int line, int column, const std::string& message) override {
    keep(line, column, message);
  }
#endif

  void keep(int line, int column, const std::string& message) {
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }

  std::string text;
};

}  // namespace assay
