#pragma once

#include <string>
#include <string_view>

// How data gets into a page, where data.js reads it.
namespace assay::reports {

/// A script element of that class, which holds the JSON deflated, in base64.
std::string data_block(std::string_view kind, std::string_view json);

/// What a browser shows if it may not run the script, as on Jenkins by default.
std::string plain_block(std::string_view text);

/// The page with the blocks in the place that it keeps for them.
std::string with_data(std::string page, std::string_view blocks);

}  // namespace assay::reports
