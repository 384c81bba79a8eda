#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/yaml.hpp"

namespace kilnsight {

/// One dotted key, bound to a field that must outlive it. Write `read` and `write` yourself for a field of another
/// type.
struct Setting {
  std::string key;
  std::function<void(const YamlValue&)> read;
  std::function<YamlValue()> write;
  /// Whether an assignment's value is taken as it stands, not as YAML.
  bool verbatim = false;
};

Setting setting(std::string key, bool& field);
Setting setting(std::string key, std::string& field);
Setting setting(std::string key, std::vector<std::string>& field);

/// An int or a double.
template <class Number>
Setting setting(std::string key, Number& field, Bounds bounds) {
  const auto read = [&field, bounds](const YamlValue& value) {
    field = std::is_integral_v<Number> ? value.as_integer(bounds) : value.as_number(bounds);
  };
  return {std::move(key), read, [&field] { return YamlValue::number(field); }};
}

/// The same, but `auto` leaves it unset.
template <class Number>
Setting setting(std::string key, std::optional<Number>& field, Bounds bounds) {
  const auto read = [&field, bounds](const YamlValue& value) {
    value.is_auto() ? field.reset() : setting("", field.emplace(), bounds).read(value);
  };
  return {std::move(key), read, [&field] { return field ? YamlValue::number(*field) : YamlValue::scalar("auto"); }};
}

template <NamedEnum Enum>
Setting setting(std::string key, Enum& field) {
  const auto read = [&field](const YamlValue& value) { field = static_cast<Enum>(value.as_choice(names_of(field))); };
  const auto write = [&field] {
    const auto index = static_cast<std::size_t>(field);
    return YamlValue::scalar(index < names_of(field).size() ? name_of(field) : std::to_string(index));
  };
  return {std::move(key), read, write};
}

/// A strict reader of settings. Unknown or repeated keys and bad values throw InputError with file, line and key.
///
///     Settings settings({setting("http.port", options.port, {1, 65535}), setting("name", options.name)});
///     settings.read_file("station.yaml");
///     settings.assign("http.port=8080");
class Settings {
 public:
  explicit Settings(std::vector<Setting> table) : table_(std::move(table)) {}

  void read_file(const std::filesystem::path& file);
  /// `source` names the text in errors.
  void read(const std::string& yaml, const std::string& source);
  /// Applies "key.path=value".
  void assign(const std::string& assignment, const std::string& place = "--set");
  /// Puts each field's present value through its key's checks. `source` names them in errors.
  void reread(const std::string& source);

  const std::vector<Setting>& table() const { return table_; }
  Names keys() const;
  std::string to_yaml() const;

  /// Whether a file or an assignment gave this key.
  bool given(const std::string& key) const { return given_.contains(key); }
  /// Throws InputError with the place where this key, or one item of its list, was given: for checks across keys.
  [[noreturn]] void refuse(const std::string& key, const std::string& why, std::optional<std::size_t> item = {}) const;

 private:
  void read_value(const YamlValue& value, Names& seen);
  const Setting* find(const std::string& key) const;
  [[noreturn]] void refuse_key(const YamlValue& value) const;

  std::vector<Setting> table_;
  std::map<std::string, YamlValue> given_;
};

}  // namespace kilnsight
