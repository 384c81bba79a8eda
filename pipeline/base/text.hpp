#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {

/// The one of `valid` that is the fewest edits from `name`; empty if there is none.
std::string nearest_name(std::string_view name, const Names& valid);

/// With A to Z in lower case.
std::string lower_case(std::string_view text);

/// Text that is safe on one line of a terminal or log: control characters, marks that reorder text, and bytes that are
/// not UTF-8 become escapes such as `\x1b`.
std::string printable(std::string_view text);

/// A user's word or value for a message: printable, in quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// The finite number that the whole text spells, with a decimal point whatever the locale.
std::optional<double> plain_number(std::string_view text);

}  // namespace kilnsight
