#pragma once

#include <string>
#include <string_view>

#include "graph/shape.h"

namespace assay {

struct NpyHeader {
  /// The dtype as NumPy spells it: "<f4".
  std::string descr;
  bool fortran_order = false;
  Shape shape;
};

/// Reads the Python dict literal that describes a .npy file's array, however it is laid out.
NpyHeader parse_npy_header(std::string_view text);

}  // namespace assay
