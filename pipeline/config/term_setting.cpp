#include "config/term_setting.hpp"

#include <cmath>

#include "base/text.hpp"
#include "kilnsight/fuzzy/sets.hpp"

namespace kilnsight {
namespace {

double read_term_point(const YamlValue& value) {
  const std::string word = lower_case(value.as_text());
  if (word == ".inf" || word == "inf") return HUGE_VAL;
  if (word == "-.inf" || word == "-inf") return -HUGE_VAL;
  return value.as_number();
}

YamlValue write_term_point(double point) {
  return std::isinf(point) ? YamlValue::scalar(point > 0 ? ".inf" : "-.inf") : YamlValue::number(point);
}

fuzzy::Term read_term(const YamlValue& value) {
  if (value.kind != YamlValue::Kind::map || value.items.size() != 1) {
    value.refuse("expected {triangle: [a, b, c]}, {trapezoid: [a, b, c, d]} or {gaussian: [centre, sigma]}");
  }
  const YamlValue& points = value.items.front();
  const YamlValue shape{
      .kind = YamlValue::Kind::scalar, .text = points.name, .place = points.place, .path = value.path};
  fuzzy::Term term{.name = value.name, .shape = static_cast<fuzzy::Shape>(shape.as_choice(names_of(fuzzy::Shape{})))};
  for (const YamlValue& point : points.as_list()) term.points.push_back(read_term_point(point));
  try {
    fuzzy::check_term(term);
  } catch (const std::invalid_argument& error) {
    value.refuse(error.what());
  }
  return term;
}

YamlValue write_term(const fuzzy::Term& term) {
  YamlValue points{.kind = YamlValue::Kind::list, .name = name_of(term.shape)};
  for (const double point : term.points) points.items.push_back(write_term_point(point));
  return {.kind = YamlValue::Kind::map, .items = {points}, .name = term.name};
}

}  // namespace

Setting term_setting(std::string key, std::map<std::string, std::vector<fuzzy::Term>>& terms) {
  const auto read = [&terms](const YamlValue& value) {
    terms.clear();
    for (const YamlValue& variable : value.as_map()) {
      for (const YamlValue& term : variable.as_map()) terms[variable.name].push_back(read_term(term));
    }
  };
  const auto write = [&terms] {
    YamlValue variables{.kind = YamlValue::Kind::map};
    for (const auto& [name, its_terms] : terms) {
      variables.items.push_back({.kind = YamlValue::Kind::map, .name = name});
      for (const fuzzy::Term& term : its_terms) variables.items.back().items.push_back(write_term(term));
    }
    return variables;
  };
  return {std::move(key), read, write};
}

}  // namespace kilnsight
