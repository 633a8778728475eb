#include "graph/near_misses.h"

#include "graph/fail.h"
#include "graph/text.h"

namespace assay {

void reject_lfs_pointer(std::string_view file) {
  if (file.starts_with("version https://git-lfs")) {
    bad_input("this is a Git LFS pointer; fetch the file itself with `git lfs pull`");
  }
}

void reject_other_models(std::string_view file) {
  const auto reject = [](std::string_view what, std::string_view source) {
    bad_input("this is {}, not a GraphDef; freeze {} with convert_variables_to_constants_v2", what,
              source);
  };
  // A FlatBuffer has its identifier after a 4-byte offset.
  if (file.size() >= 8 && file.substr(4, 4) == "TFL3") {
    reject("a TensorFlow Lite model", "the model that it was converted from");
  }
  // Field 1 of a GraphDef is a node. In these two it is a version, which only in ONNX is above 1.
  const bool has_version = file.size() > 2 && file[0] == '\x08' && file[2] == '\x12';
  if (has_version && file[1] > 1) reject("an ONNX model", "a TensorFlow version of it");
  if (has_version ||
      trim(without_byte_order_mark(file)).starts_with("saved_model_schema_version")) {
    reject("a SavedModel", "its signature");
  }
  if (file.starts_with("\x89HDF") || file.starts_with("PK\x03\x04")) {
    reject("an archive, such as Keras saves", "the model in it");
  }
}

}  // namespace assay
