#include <cstdio>
#include <string_view>

#include "backends/optimized_backend.h"
#include "backends/serve.h"
#include "graph/error.h"

namespace {

// Parsed by hand: a board's sysroot need not have the harness's libraries.
constexpr const char* kUsage = R"(Usage: assay-worker [--disable-rewrite NAME]...

Serves the optimized runtime to `assay` on standard input and output. For example:
  assay run suite.zip --worker 'board=ssh board ./assay-worker'
)";

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> disabled_rewrites;
  for (int i = 1; i < argc; ++i) {
    const std::string_view flag = argv[i];
    if (flag == "--disable-rewrite" && i + 1 < argc) {
      disabled_rewrites.emplace_back(argv[++i]);
    } else {
      std::fputs(kUsage, flag == "--help" ? stdout : stderr);
      return flag == "--help" ? 0 : 2;
    }
  }
  try {
    assay::backends::serve(
        [&] { return assay::backends::make_optimized_backend(disabled_rewrites); });
  } catch (const assay::Error& error) {
    std::fprintf(stderr, "assay-worker: %s\n", error.what());
    return 2;
  }
  return 0;
}
