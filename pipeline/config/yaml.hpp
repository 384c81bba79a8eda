#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {

inline constexpr std::size_t kMaxYamlBytes = 256 * kKibibyte;
inline constexpr std::size_t kMaxYamlDepth = 16;
/// Counted with every alias written out.
inline constexpr std::size_t kMaxYamlValues = 20'000;

/// The numbers that a setting allows.
struct Bounds {
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();
  /// Whether `least` and `most` themselves are refused.
  bool exclusive = false;
};

/// A YAML value that knows where it was written. Each `as_` function throws InputError with file, line and key.
struct YamlValue {
  enum class Kind { nothing, scalar, list, map };

  Kind kind = Kind::nothing;
  std::string text;
  /// Of a list or a map, in the order written.
  std::vector<YamlValue> items;
  /// Its key, if it is in a map.
  std::string name;
  /// File and line, and the dotted keys that lead to it.
  std::string place;
  std::string path;

  static YamlValue scalar(std::string text) { return {.kind = Kind::scalar, .text = std::move(text)}; }
  static YamlValue number(double value);
  static YamlValue numbers(std::span<const double> values);

  bool is_auto() const;
  bool as_flag() const;
  int as_integer(Bounds bounds = {}) const;
  double as_number(Bounds bounds = {}) const;
  /// A list of `count` of them or, for zero, of any length.
  std::vector<double> as_numbers(std::size_t count, Bounds bounds = {}) const;
  const std::string& as_text() const;
  /// An index into `names`, whatever the case.
  std::size_t as_choice(const Names& names) const;
  /// A lone scalar is a list of one.
  std::vector<YamlValue> as_list() const;
  const std::vector<YamlValue>& as_map() const;

  [[noreturn]] void refuse(const std::string& why) const;
};

/// One YAML document. Throws InputError, naming `source`, for bad syntax, a repeated key or text past a limit.
YamlValue parse_yaml(const std::string& text, const std::string& source);

std::string emit_yaml(const YamlValue& value);

}  // namespace kilnsight
