#pragma once

#include <CLI/CLI.hpp>

namespace assay::cli {

/// After a failed parse: throws, with the closest name, if a command or a flag was mistyped.
void reject_mistyped_words(const CLI::App& app);

}  // namespace assay::cli
