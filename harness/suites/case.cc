#include "harness/suites/case.h"

#include <algorithm>
#include <cmath>
#include <complex>

#include "base/fail.h"
#include "base/files.h"
#include "formats/graphdef/graph_def.h"
#include "formats/tflite/import/import.h"
#include "graph/convert.h"

namespace assay::harness {

Format format_of_file(std::string_view file_name) {
  return file_name.ends_with(".tflite") ? Format::kTfLite : Format::kGraphDef;
}

void Case::set_graph(std::string file, std::string_view file_name) {
  if (format_of_file(file_name) == Format::kTfLite) {
    set_tflite(std::move(file), file_name);
    return;
  }
  with_context(
      [&] { return file_name; },
      [&] {
        const bool is_text = encoding_of(file_name) == Encoding::kText;
        job.model = {Format::kGraphDef, is_text ? graph_def_to_binary(file) : std::move(file)};
        graph = import_model(job.model);
      });
}

tflite::File Case::set_tflite(std::string file, std::string_view file_name) {
  return with_context([&] { return file_name; },
                      [&] {
                        reject_lfs_pointer(file);
                        job.model = {Format::kTfLite, std::move(file)};
                        tflite::File parsed = tflite::parse_file(job.model.bytes);
                        graph = tflite::import_file(parsed);
                        return parsed;
                      });
}

std::string Case::warning() const {
  bool has_nan = false;
  for (const Tensor& output : expected) {
    if (output.size() == 0) continue;
    if (!kInexact.has(output.dtype())) return "";
    const auto is_nan = [](std::complex<double> x) {
      return std::isnan(x.real()) || std::isnan(x.imag());
    };
    if (!std::ranges::all_of(to_vector<std::complex<double>>(output), is_nan)) return "";
    has_nan = true;
  }
  return has_nan ? "it stores nothing but NaN, which a wrong backend may give too" : "";
}

}  // namespace assay::harness
