#pragma once

#include "graph/files.h"

namespace assay::harness {

using assay::check_file_size;
using assay::check_writable;
using assay::read_file;
using assay::write_file;

}  // namespace assay::harness
