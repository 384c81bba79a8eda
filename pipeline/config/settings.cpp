#include "config/settings.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace kilnsight {
namespace {

void set_origin(YamlValue& value, const std::string& place, const std::string& key) {
  value.place = place;
  value.path = value.path.empty() ? key : key + "." + value.path;
  for (YamlValue& item : value.items) set_origin(item, place, key);
}

void insert_at_key(YamlValue& map, const std::string& key, YamlValue value) {
  const std::size_t dot = key.find('.');
  const std::string name = key.substr(0, dot);
  if (dot == std::string::npos) {
    value.name = name;
    map.items.push_back(std::move(value));
    return;
  }
  auto section = std::ranges::find(map.items, name, &YamlValue::name);
  if (section == map.items.end()) section = map.items.insert(section, {.kind = YamlValue::Kind::map, .name = name});
  insert_at_key(*section, key.substr(dot + 1), std::move(value));
}

}  // namespace

Setting setting(std::string key, bool& field) {
  return {std::move(key), [&field](const YamlValue& value) { field = value.as_flag(); },
          [&field] { return YamlValue::scalar(field ? "true" : "false"); }};
}

Setting setting(std::string key, std::string& field) {
  return {std::move(key), [&field](const YamlValue& value) { field = value.as_text(); },
          [&field] { return YamlValue::scalar(field); }, true};
}

Setting setting(std::string key, std::vector<std::string>& field) {
  const auto read = [&field](const YamlValue& value) {
    field.clear();
    for (const YamlValue& item : value.as_list()) field.push_back(item.as_text());
  };
  const auto write = [&field] {
    YamlValue list{.kind = YamlValue::Kind::list};
    for (const std::string& text : field) list.items.push_back(YamlValue::scalar(text));
    return list;
  };
  return {std::move(key), read, write};
}

void Settings::read_file(const std::filesystem::path& file) {
  read(kilnsight::read_file(file, kMaxYamlBytes), file.string());
}

void Settings::read(const std::string& yaml, const std::string& source) {
  const YamlValue root = parse_yaml(yaml, source);
  Names seen;
  for (const YamlValue& item : root.as_map()) read_value(item, seen);
}

void Settings::assign(const std::string& assignment, const std::string& place) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) YamlValue{.place = place}.refuse(in_quotes(assignment) + " is not key.path=value");
  std::string key = assignment.substr(0, equals);
  std::erase(key, ' ');
  const std::string text = assignment.substr(equals + 1);
  const Setting* known = find(key);
  if (known == nullptr) refuse_key({.place = place, .path = key});

  const std::string source = place + " " + key;
  YamlValue value = known->verbatim ? YamlValue::scalar(decode_text(text, source)) : parse_yaml(text, source);
  set_origin(value, place, key);
  known->read(value);
  given_[key] = std::move(value);
}

void Settings::reread(const std::string& source) {
  for (const Setting& entry : table_) {
    YamlValue value = entry.write();
    set_origin(value, source, entry.key);
    entry.read(value);
    given_[entry.key] = std::move(value);
  }
}

Names Settings::keys() const {
  Names names;
  for (const Setting& entry : table_) names.push_back(entry.key);
  return names;
}

std::string Settings::to_yaml() const {
  YamlValue root{.kind = YamlValue::Kind::map};
  for (const Setting& entry : table_) insert_at_key(root, entry.key, entry.write());
  return emit_yaml(root);
}

void Settings::refuse(const std::string& key, const std::string& why, std::optional<std::size_t> item) const {
  if (!given(key)) YamlValue{.place = "settings in force", .path = key}.refuse(why);
  const YamlValue& value = given_.at(key);
  (item && *item < value.items.size() ? value.items[*item] : value).refuse(why);
}

void Settings::read_value(const YamlValue& value, Names& seen) {
  if (const Setting* known = find(value.path)) {
    // Once as "a.b" and once as "b" under "a".
    if (std::ranges::count(seen, value.path) > 0) value.refuse("given twice");
    seen.push_back(value.path);
    known->read(value);
    given_[value.path] = value;
    return;
  }
  const std::string section = value.path + ".";
  if (std::ranges::none_of(table_, [&](const Setting& entry) { return entry.key.starts_with(section); })) {
    refuse_key(value);
  }
  for (const YamlValue& item : value.as_map()) read_value(item, seen);
}

const Setting* Settings::find(const std::string& key) const {
  const auto found = std::ranges::find(table_, key, &Setting::key);
  return found == table_.end() ? nullptr : &*found;
}

void Settings::refuse_key(const YamlValue& value) const {
  const std::string last_word = "." + value.path.substr(value.path.rfind('.') + 1);
  Names candidates = keys();
  // The right name in the wrong section is most often a slip of indentation.
  Names misplaced;
  for (const Setting& entry : table_) {
    if (("." + entry.key).ends_with(last_word)) misplaced.push_back(entry.key);
    const std::size_t dot = entry.key.rfind('.');
    if (dot != std::string::npos && !value.name.empty()) candidates.push_back(entry.key.substr(0, dot));
  }
  value.refuse(fmt::format("unknown key; did you mean '{}'?",
                           nearest_name(value.path, misplaced.empty() ? candidates : misplaced)));
}

}  // namespace kilnsight
