#include "table/rule_file.hpp"

#include "config/term_setting.hpp"
#include "kilnsight/fuzzy/sets.hpp"

namespace kilnsight::table {
namespace {

/// The rules stay YAML values, which know their lines.
Settings rule_file_settings(fuzzy::RuleBase& base, std::vector<YamlValue>& rules) {
  const Setting rule_list{"rules", [&rules](const YamlValue& value) { rules = value.as_list(); },
                          [&rules] { return YamlValue{.kind = YamlValue::Kind::list, .items = rules}; }};
  return Settings({term_setting("terms", base.terms), rule_list, setting("conjunction", base.conjunction)});
}

fuzzy::Rule checked_rule(const YamlValue& value, const fuzzy::Vocabulary& terms) {
  try {
    fuzzy::Rule rule = fuzzy::parse_rule(value.as_text());
    for (const std::vector<fuzzy::Condition>& conditions : rule.alternatives) {
      for (const fuzzy::Condition& condition : conditions) fuzzy::check_term(fuzzy::term_of(condition, terms));
    }
    return rule;
  } catch (const std::invalid_argument& error) {
    value.refuse(error.what());
  }
}

}  // namespace

fuzzy::RuleBase read_rule_file(const std::filesystem::path& file) {
  fuzzy::RuleBase base;
  std::vector<YamlValue> rules;
  Settings settings = rule_file_settings(base, rules);
  settings.read_file(file);
  if (rules.empty()) YamlValue{.place = file.string(), .path = "rules"}.refuse("there are none");
  for (const YamlValue& rule : rules) base.rules.push_back(checked_rule(rule, base.terms));
  return base;
}

std::string rule_file_text(fuzzy::RuleBase base) {
  std::vector<YamlValue> rules;
  rules.reserve(base.rules.size());
  for (const fuzzy::Rule& rule : base.rules) rules.push_back(YamlValue::scalar(fuzzy::to_text(rule)));
  return rule_file_settings(base, rules).to_yaml();
}

}  // namespace kilnsight::table
