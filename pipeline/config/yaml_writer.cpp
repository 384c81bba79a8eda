#include <yaml-cpp/emitter.h>

#include "base/text.hpp"
#include "config/yaml.hpp"

namespace kilnsight {
namespace {

void emit_value(YAML::Emitter& out, const YamlValue& value) {
  switch (value.kind) {
    case YamlValue::Kind::nothing:
      out << YAML::Null;
      break;
    case YamlValue::Kind::scalar:
      // Left to itself, yaml-cpp writes some control characters bare and cannot read them back.
      if (printable(value.text) != value.text) out << YAML::DoubleQuoted;
      out << value.text;
      break;
    case YamlValue::Kind::list:
      if (std::ranges::none_of(value.items,
                               [](const YamlValue& item) { return item.text.find(' ') != item.text.npos; })) {
        out << YAML::Flow;
      }
      out << YAML::BeginSeq;
      for (const YamlValue& item : value.items) emit_value(out, item);
      out << YAML::EndSeq;
      break;
    case YamlValue::Kind::map:
      if (value.items.empty()) out << YAML::Flow;
      out << YAML::BeginMap;
      for (const YamlValue& item : value.items) {
        emit_value(out, YamlValue::scalar(item.name));
        emit_value(out, item);
      }
      out << YAML::EndMap;
      break;
  }
}

}  // namespace

std::string emit_yaml(const YamlValue& value) {
  YAML::Emitter out;
  emit_value(out, value);
  return std::string(out.c_str()) + '\n';
}

}  // namespace kilnsight
