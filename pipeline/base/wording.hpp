#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// How numbers and sentences are written for people.
namespace kilnsight::wording {

/// "1 part", "2 parts".
std::string counted(std::size_t count, std::string_view noun);

/// "53%", "2.4%", "0.03%": never "0%" or "100%" for a share that is not.
std::string percent(double share);

/// A length or an area to two digits, or to the nearest whole number.
std::string measure(double value);

/// Broken between words into lines of at most `width` bytes, each with `indent` before it and a line break after it.
std::string wrapped(std::string_view text, std::string_view indent = "", std::size_t width = 100);

}  // namespace kilnsight::wording
