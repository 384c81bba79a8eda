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
Setting setting(std::string key, int& field, Bounds bounds);
Setting setting(std::string key, double& field, Bounds bounds);
/// `auto` leaves these two unset.
Setting setting(std::string key, std::optional<int>& field, Bounds bounds);
Setting setting(std::string key, std::optional<double>& field, Bounds bounds);
Setting setting(std::string key, std::string& field);
Setting setting(std::string key, std::filesystem::path& field);
Setting setting(std::string key, std::vector<std::string>& field);

/// An enum whose values have these names, in its order.
template <class Enum>
requires std::is_enum_v<Enum> Setting setting(std::string key, Enum& field, const Names& names) {
  return {std::move(key),
          [&field, names](const YamlValue& value) { field = static_cast<Enum>(value.as_choice(names)); },
          [&field, names] {
            const auto index = static_cast<std::size_t>(field);
            return YamlValue::scalar(index < names.size() ? names[index] : std::to_string(index));
          }};
}

template <NamedEnum Enum>
Setting setting(std::string key, Enum& field) {
  return setting(std::move(key), field, names_of(field));
}

/// A strict reader of settings. Unknown or repeated keys and bad values throw InputError with file, line and key.
///
///     Settings settings({setting("http.port", options.port, {1, 65535}), setting("watch", options.folder)});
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
