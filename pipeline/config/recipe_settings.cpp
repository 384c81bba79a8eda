#include "config/recipe_settings.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "checks/check.hpp"
#include "config/term_setting.hpp"
#include "kilnsight/features/descriptor.hpp"
#include "kilnsight/features/image_texture.hpp"

namespace kilnsight {
namespace {

Setting region_setting(std::string key, std::optional<cv::Rect>& region) {
  const auto read = [&region](const YamlValue& value) {
    region.reset();
    if (value.is_auto()) return;
    const std::vector<YamlValue> items = value.as_list();
    if (items.size() != 4) value.refuse("expected [x, y, width, height] in pixels, or auto");
    constexpr double kFar = 1e6;
    region = cv::Rect(items[0].as_integer({0, kFar}), items[1].as_integer({0, kFar}), items[2].as_integer({1, kFar}),
                      items[3].as_integer({1, kFar}));
  };
  const auto write = [&region] {
    if (!region) return YamlValue::scalar("auto");
    YamlValue list{.kind = YamlValue::Kind::list};
    for (const int number : {region->x, region->y, region->width, region->height}) {
      list.items.push_back(YamlValue::number(number));
    }
    return list;
  };
  return {std::move(key), read, write};
}

Setting stage_setting(std::string key, Names& stages, const Names& known) {
  Setting entry = setting(std::move(key), stages);
  entry.read = [&stages, known](const YamlValue& value) {
    stages.clear();
    for (const YamlValue& item : value.as_list()) {
      const std::string& stage = known[item.as_choice(known)];
      if (std::ranges::count(stages, stage) > 0) item.refuse(in_quotes(stage) + " is listed twice");
      stages.push_back(stage);
    }
    if (stages.empty()) value.refuse("list at least one stage");
  };
  return entry;
}

Setting confident_defect_setting(std::string key, Route& route) {
  Setting entry = setting(std::move(key), route);
  entry.read = [&route](const YamlValue& value) {
    route = value.as_choice({"review", "reject"}) == 0 ? Route::review : Route::reject;
  };
  return entry;
}

/// `auto`, `off`, or [least, most], where either may be `auto`.
Setting tolerance_setting(const std::string& check, CheckOptions& checks) {
  const auto read = [check, &checks](const YamlValue& value) {
    checks.erase(check);
    if (value.is_auto()) return;
    Tolerance& tolerance = checks[check] = {-HUGE_VAL, HUGE_VAL};
    if (lower_case(value.text) == "off") return;
    const std::vector<YamlValue> limits = value.as_list();
    if (limits.size() != 2) value.refuse("expected auto, off or [least, most]");
    const auto limit = [](const YamlValue& item) {
      return item.is_auto() ? std::nullopt : std::optional(item.as_number());
    };
    tolerance = {limit(limits[0]), limit(limits[1])};
    if (tolerance.most && tolerance.least > tolerance.most) value.refuse("the least must not be above the most");
  };
  const auto write = [check, &checks] {
    if (!checks.contains(check)) return YamlValue::scalar("auto");
    const auto [least, most] = checks.at(check);
    if (least == -HUGE_VAL && most == HUGE_VAL) return YamlValue::scalar("off");
    const auto limit = [](std::optional<double> value) {
      return value ? YamlValue::number(*value) : YamlValue::scalar("auto");
    };
    return YamlValue{.kind = YamlValue::Kind::list, .items = {limit(least), limit(most)}};
  };
  return {"checks." + check, read, write};
}

Setting colour_setting(std::string key, std::optional<Rgb>& colour, Bounds bounds) {
  const auto read = [&colour, bounds](const YamlValue& value) {
    colour.reset();
    if (!value.is_auto()) std::ranges::copy(value.as_numbers(3, bounds), colour.emplace().begin());
  };
  return {std::move(key), read, [&colour] { return colour ? YamlValue::numbers(*colour) : YamlValue::scalar("auto"); }};
}

/// `auto`, the side of a square, or both sides in either order.
Setting nominal_setting(std::string key, std::optional<cv::Size2d>& nominal) {
  const auto read = [&nominal](const YamlValue& value) {
    nominal.reset();
    if (value.is_auto()) return;
    const std::vector<double> sides = value.as_numbers(value.as_list().size() == 1 ? 1 : 2, {0, 1e6, true});
    nominal = {std::ranges::max(sides), std::ranges::min(sides)};
  };
  const auto write = [&nominal] {
    return nominal ? YamlValue::numbers(std::array{nominal->width, nominal->height}) : YamlValue::scalar("auto");
  };
  return {std::move(key), read, write};
}

/// Parts are sorted into folders of these names.
void require_folder_name(const YamlValue& value, const std::string& name) {
  if (name.empty() || name.size() > 64 || name.starts_with('.') || name.find_first_of("/\\") != name.npos ||
      printable(name) != name)
    value.refuse(in_quotes(name) + " must be a plain name of up to 64 bytes, with no slash");
}

Setting calibre_setting(std::string key, std::vector<Calibre>& calibres) {
  const auto read = [&calibres](const YamlValue& value) {
    calibres.clear();
    for (const YamlValue& item : value.as_map()) {
      require_folder_name(item, item.name);
      const std::vector<double> range = item.as_numbers(2, {0, 1e6});
      if (range[0] >= range[1]) item.refuse("the least length must be below the most");
      for (const Calibre& other : calibres) {
        if (range[0] < other.most && other.least < range[1])
          item.refuse("it overlaps the calibre " + in_quotes(other.name));
      }
      calibres.push_back({item.name, range[0], range[1]});
    }
  };
  const auto write = [&calibres] {
    YamlValue map{.kind = YamlValue::Kind::map};
    for (const auto& [name, least, most] : calibres)
      map.items.emplace_back(YamlValue::numbers(std::array{least, most})).name = name;
    return map;
  };
  return {std::move(key), read, write};
}

Setting grade_setting(std::string key, Names& grades) {
  Setting entry = setting(std::move(key), grades);
  entry.read = [&grades](const YamlValue& value) {
    grades.clear();
    for (const YamlValue& item : value.as_list()) {
      require_folder_name(item, item.as_text());
      if (std::ranges::count(grades, item.text) > 0) item.refuse(in_quotes(item.text) + " is listed twice");
      grades.push_back(item.text);
    }
  };
  return entry;
}

}  // namespace

Settings recipe_settings(Recipe& recipe) {
  constexpr Bounds kRate{0, 0.5, true};
  std::vector<Setting> table = {
      setting("capture.find_part", recipe.capture.find_part),
      region_setting("capture.region", recipe.capture.region),
      setting("capture.pixel_size_mm", recipe.capture.pixel_size_mm, {0, 1000, true}),
      setting("capture.bit_depth", recipe.capture.bit_depth, {8, 16}),
      setting("capture.bayer", recipe.capture.bayer),
      setting("capture.calibration", recipe.capture.calibration),
      region_setting("capture.white_patch", recipe.capture.white_patch),
      colour_setting("capture.white_colour", recipe.capture.white_colour, {0, 1, true}),
      colour_setting("capture.gains", recipe.capture.gains, {0.1, 10}),
      setting("prints.find", recipe.prints.find),
      nominal_setting("size.nominal", recipe.size.nominal),
      calibre_setting("size.calibres", recipe.size.calibres),
      setting("shades.find", recipe.shades.find, {1, 12}),
      stage_setting("stages.cell", recipe.stages.cell, features::texture_stage_names()),
      stage_setting("stages.image", recipe.stages.image, features::image_stage_names()),
      setting("stages.backbone", recipe.stages.backbone),
      setting("stages.backbone_pixels", recipe.stages.backbone_pixels, {10'000, 20'000'000}),
      setting("normalisation", recipe.normalisation),
      setting("classifier.level", recipe.classifier.level),
      setting("classifier.kind", recipe.classifier.kind),
      setting("classifier.clustering", recipe.classifier.clustering),
      setting("classifier.start", recipe.classifier.start),
      setting("classifier.restarts", recipe.classifier.restarts, {1, 100}),
      setting("classifier.good_prototypes", recipe.classifier.good_prototypes, {1, 256}),
      setting("classifier.defect_prototypes", recipe.classifier.defect_prototypes, {1, 256}),
      setting("classifier.fuzzifier", recipe.classifier.fuzzifier, {1, 10, true}),
      setting("classifier.neighbours", recipe.classifier.neighbours, {1, 256}),
      setting("classifier.fuzzify", recipe.classifier.fuzzify),
      setting("training.seed", recipe.training.seed, {0}),
      setting("training.good_class", recipe.training.good_class),
      setting("routing.automatic_above", recipe.routing.automatic_above, {0.5, 1, true}),
      setting("routing.ambiguous_below", recipe.routing.ambiguous_below, {0.5, 1}),
      setting("routing.max_escape_rate", recipe.routing.max_escape_rate, kRate),
      setting("routing.max_false_reject_rate", recipe.routing.max_false_reject_rate, kRate),
      confident_defect_setting("routing.confident_defect", recipe.routing.confident_defect),
      setting("routing.max_attempts", recipe.routing.max_attempts, {1, 100}),
      setting("parts.pattern", recipe.parts.pattern),
      setting("parts.views", recipe.parts.views, {1, 256}),
      setting("parts.combine", recipe.parts.combine),
      term_setting("grading.terms", recipe.grading.terms),
      setting("grading.rules", recipe.grading.rules),
      setting("grading.conjunction", recipe.grading.conjunction),
      setting("grading.unit", recipe.grading.unit),
      grade_setting("grading.grades", recipe.grading.grades),
      grade_setting("grading.sellable", recipe.grading.sellable),
  };
  for (const Check& check : all_checks()) {
    if (table.back().key != "checks." + check.key()) table.push_back(tolerance_setting(check.key(), recipe.checks));
  }
  return Settings(std::move(table));
}

}  // namespace kilnsight
