#pragma once

#include <string_view>
#include <vector>

namespace assay {

/// `text` without the white space at its ends.
std::string_view trim(std::string_view text);

/// The trimmed pieces between separators. Blank text has none.
std::vector<std::string_view> split(std::string_view text, char separator);

/// `file` without the UTF-8 byte-order mark that some editors put first.
std::string_view without_byte_order_mark(std::string_view file);

/// How many letters must be added, dropped or replaced to turn one into the other, in any case.
std::size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace assay
