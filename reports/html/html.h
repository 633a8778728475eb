#pragma once

#include <string>

#include "reports/results/results.h"
#include "reports/speed/timings.h"

namespace assay::reports {

/// One page that needs no other file and no network. Its markup, style and script are in html/.
std::string render_html(const Report& report);

/// Such a page of the support tables alone.
std::string render_support_html(const Report& report);

/// Such a page of what `assay bench` measured.
std::string render_bench_html(const speed::Timings& timings);

}  // namespace assay::reports
