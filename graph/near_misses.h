#pragma once

#include <string_view>

// Files that people bring in place of the one that is wanted. Each function throws an error that
// says what the file is and what to do, or else does nothing.
namespace assay {

/// A SavedModel is a folder with this in it.
inline constexpr std::string_view kSavedModelFile = "saved_model.pb";

/// How much of a file tells them apart.
inline constexpr int kTellingBytes = 64;

void reject_lfs_pointer(std::string_view file);

/// For a file that should be a GraphDef.
void reject_other_models(std::string_view file);

}  // namespace assay
