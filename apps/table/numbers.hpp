#pragma once

#include <optional>
#include <string_view>

namespace kilnsight::table {

/// A finite number as a spreadsheet shows it, with '.' or ',' as the decimal mark: "-1.5e3", "1 234,5", "12%".
std::optional<double> read_number(std::string_view text, char decimal_mark);

}  // namespace kilnsight::table
