#include "kilnsight/pipeline/recipe.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "checks/check.hpp"
#include "config/grading_rules.hpp"
#include "config/part_pattern.hpp"
#include "config/settings.hpp"
#include "config/term_setting.hpp"
#include "kilnsight/features/descriptor.hpp"
#include "kilnsight/features/image_texture.hpp"
#include "kilnsight/pipeline/error.hpp"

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

/// Every key of a recipe. A new one also needs a line in configs/default.yaml and in docs/recipe.md.
Settings recipe_settings(Recipe& recipe) {
  constexpr Bounds kRate{0, 0.5, true};
  std::vector<Setting> table = {
      setting("capture.find_part", recipe.capture.find_part),
      region_setting("capture.region", recipe.capture.region),
      setting("capture.pixel_size_mm", recipe.capture.pixel_size_mm, {0, 1000, true}),
      setting("capture.bit_depth", recipe.capture.bit_depth, {8, 16}),
      setting("capture.bayer", recipe.capture.bayer),
      stage_setting("stages.cell", recipe.stages.cell, features::texture_stage_names()),
      stage_setting("stages.image", recipe.stages.image, features::image_stage_names()),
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
  };
  for (const Check& check : all_checks()) {
    if (table.back().key != "checks." + check.key()) table.push_back(tolerance_setting(check.key(), recipe.checks));
  }
  return Settings(std::move(table));
}

/// These say how files are stored or named, or what is done with the evidence; the rest shaped the model.
bool adjustable_after_training(const std::string& key) {
  return key.starts_with("routing.") || key.starts_with("parts.") || key.starts_with("grading.") ||
         key == "capture.pixel_size_mm" || key == "capture.bit_depth" || key == "capture.bayer" ||
         key.starts_with("checks.") || key == "training.good_class";
}

void check_across_keys(const Recipe& recipe, const Settings& settings) {
  const RoutingOptions& routing = recipe.routing;
  if (routing.ambiguous_below > routing.automatic_above) {
    settings.refuse(settings.given("routing.ambiguous_below") ? "routing.ambiguous_below" : "routing.automatic_above",
                    fmt::format("ambiguous_below ({}) must not be above automatic_above ({})", routing.ambiguous_below,
                                routing.automatic_above));
  }
  const auto check = [&](const std::string& key, std::optional<std::size_t> item, const auto& test) {
    try {
      test();
    } catch (const InputError& error) {
      settings.refuse(key, error.what(), item);
    }
  };
  check("parts.pattern", {}, [&] { const PartPattern pattern(recipe.parts.pattern); });
  const GradingOptions& grading = recipe.grading;
  if (grading.unit == Unit::mm && !recipe.capture.pixel_size_mm) {
    settings.refuse(settings.given("capture.pixel_size_mm") ? "capture.pixel_size_mm" : "grading.unit",
                    "the grading terms are in millimetres, so capture.pixel_size_mm must be a number");
  }
  fuzzy::Vocabulary terms;
  check("grading.terms", {}, [&] { terms = grading_vocabulary(grading); });
  for (std::size_t i = 0; i < grading.rules.size(); ++i) {
    check("grading.rules", i, [&] { read_grading_rule(grading.rules[i], terms, nullptr); });
  }
}

void apply_changes(const RecipeChanges& changes, Settings& settings) {
  if (changes.file) settings.read_file(*changes.file);
  for (std::size_t k = 0; k < changes.assignments.size(); ++k) {
    settings.assign(changes.assignments[k], k < changes.places.size() ? changes.places[k] : "--set");
  }
}

std::string value_in_words(const Setting& entry) {
  std::string yaml = emit_yaml(entry.write());
  yaml.pop_back();
  return yaml;
}

}  // namespace

Recipe load_recipe(const RecipeChanges& changes) {
  Recipe recipe;
  Settings settings = recipe_settings(recipe);
  apply_changes(changes, settings);
  check_across_keys(recipe, settings);
  return recipe;
}

void check_recipe(const Recipe& recipe) {
  Recipe copy = recipe;
  Settings settings = recipe_settings(copy);
  settings.reread("the recipe");
  // An unknown check has no setting to read it, so an assignment gets it refused by name.
  for (const auto& [check, tolerance] : recipe.checks) settings.assign("checks." + check + "=auto", "the recipe");
  check_across_keys(copy, settings);
}

Recipe adjust_recipe(const Recipe& trained, const RecipeChanges& changes) {
  Recipe recipe = trained;
  Settings settings = recipe_settings(recipe);
  Names before;
  for (const Setting& entry : settings.table()) before.push_back(value_in_words(entry));
  apply_changes(changes, settings);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Setting& entry = settings.table()[i];
    if (!adjustable_after_training(entry.key) && value_in_words(entry) != before[i]) {
      settings.refuse(entry.key, fmt::format("the model was trained with {}; train again to use {}", before[i],
                                             value_in_words(entry)));
    }
  }
  // The model's own terms keep their meaning when a pixel size comes or goes.
  const bool own_terms = !recipe.grading.terms.empty() && !settings.given("grading.terms");
  if (own_terms && recipe.grading.unit == Unit::as_records) {
    recipe.grading.unit = trained.capture.pixel_size_mm ? Unit::mm : Unit::px;
  }
  check_across_keys(recipe, settings);
  return recipe;
}

std::string to_yaml(const Recipe& recipe) {
  Recipe copy = recipe;
  return recipe_settings(copy).to_yaml();
}

Recipe parse_recipe(const std::string& yaml, const std::string& source) {
  Recipe recipe;
  Settings settings = recipe_settings(recipe);
  settings.read(yaml, source);
  check_across_keys(recipe, settings);
  return recipe;
}

std::vector<std::string> recipe_keys() {
  Recipe recipe;
  return recipe_settings(recipe).keys();
}

}  // namespace kilnsight
