// Usage: parser-fuzzer --parser=NAME [--seeds=FOLDER] [LIBFUZZER_ARGUMENT...]
// --seeds first writes valid inputs into that folder. libFuzzer ignores flags with two dashes.

#include <google/protobuf/message_lite.h>

#include <cstdint>
#include <filesystem>
#include <fstream>

#include "base/fail.h"
#include "harness/tests/parsers/parsers.h"

namespace {

using assay::harness::parsers::Parser;

const Parser* parser = nullptr;

std::string_view flag_value(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return "";
}

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(const int* count, char*** values) {
  const std::span arguments(*values, *count);
  for (const Parser& each : assay::harness::parsers::all_parsers()) {
    if (each.name == flag_value(arguments, "--parser=")) parser = &each;
  }
  assay::require(parser != nullptr, "--parser= must name a parser");
  if (const std::filesystem::path folder = flag_value(arguments, "--seeds="); !folder.empty()) {
    int number = 0;
    for (const std::string& seed : parser->seeds()) {
      std::ofstream(folder / fmt::format("seed-{}", number++)) << seed;
    }
  }
#if GOOGLE_PROTOBUF_VERSION < 4022000
  google::protobuf::SetLogHandler(nullptr);
#endif
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  accepts(*parser, as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  assay::harness::Random random(seed);
  if (parser->mutate != nullptr && !random.one_in(4)) {
    if (const auto changed = try_mutating(*parser, as_text(data, size), random)) {
      return changed->copy(reinterpret_cast<char*>(data), most);
    }
  }
  return LLVMFuzzerMutate(data, size, most);
}

}  // extern "C"
