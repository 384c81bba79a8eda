#include "kilnsight/pipeline/recipe.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "checks/observation.hpp"
#include "config/camera_file.hpp"
#include "config/grading_rules.hpp"
#include "config/part_pattern.hpp"
#include "config/recipe_settings.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

/// These say how files are stored or named, or what is done with the evidence; the rest shaped the model.
bool adjustable_after_training(const std::string& key) {
  const auto in_section = [&](const char* section) { return key.starts_with(section); };
  return std::ranges::any_of(std::array{"routing.", "parts.", "grading.", "checks.", "size."}, in_section) ||
         key == "training.good_class" ||
         (in_section("capture.") && key != "capture.find_part" && key != "capture.region" &&
          key != "capture.white_patch");
}

void check_grades(const GradingOptions& grading, const Settings& settings) {
  const Names& grades = grading.grades;
  if (grades.size() == 1 && grading.sellable.empty())
    settings.refuse("grading.grades", "the last grade is not sold, so list at least two, or set grading.sellable");
  if (grading.sellable.size() > grades.size() ||
      !std::is_permutation(grading.sellable.begin(), grading.sellable.end(), grades.begin()))
    settings.refuse("grading.sellable", "list the first few of grading.grades, which has the best one first");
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
  if (!recipe.stages.backbone.empty() && recipe.classifier.level == Level::image)
    settings.refuse("stages.backbone", "it judges cells, so it needs classifier.level: cell");
  check_grades(grading, settings);
  fuzzy::Vocabulary terms;
  check("grading.terms", {}, [&] { terms = grading_vocabulary(grading); });
  for (std::size_t i = 0; i < grading.rules.size(); ++i) {
    check("grading.rules", i, [&] { read_grading_rule(grading.rules[i], terms, recipe, nullptr); });
  }
}

void apply_changes(const RecipeChanges& changes, Settings& settings, CaptureOptions& capture) {
  if (changes.file) settings.read_file(*changes.file);
  const std::string in_file = capture.calibration;
  const bool file_gave_it = settings.given("capture.calibration");
  for (std::size_t k = 0; k < changes.assignments.size(); ++k) {
    settings.assign(changes.assignments[k], k < changes.places.size() ? changes.places[k] : "--set");
  }
  if (settings.given("capture.calibration")) capture.camera.reset();
  read_camera(capture, file_gave_it && capture.calibration == in_file ? changes.file->parent_path() : "");
}

std::string value_in_words(const Setting& entry) {
  std::string yaml = emit_yaml(entry.write());
  yaml.pop_back();
  return yaml;
}

}  // namespace

Names SizeOptions::calibre_names() const {
  Names names;
  names.reserve(calibres.size());
  for (const Calibre& calibre : calibres) names.push_back(calibre.name);
  return names;
}

Recipe load_recipe(const RecipeChanges& changes) {
  Recipe recipe;
  Settings settings = recipe_settings(recipe);
  apply_changes(changes, settings, recipe.capture);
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
  apply_changes(changes, settings, recipe.capture);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Setting& entry = settings.table()[i];
    if (!adjustable_after_training(entry.key) && value_in_words(entry) != before[i]) {
      settings.refuse(entry.key, fmt::format("the model was trained with {}; train again to use {}", before[i],
                                             value_in_words(entry)));
    }
  }
  // The file that trained a model says `auto` for these, and may be given again.
  if (!recipe.capture.white_colour) recipe.capture.white_colour = trained.capture.white_colour;
  if (!recipe.capture.gains) recipe.capture.gains = trained.capture.gains;
  // The sizes that training saw are in millimetres with a camera's geometry, and in pixels without.
  if ((geometry_of(recipe.capture) == nullptr) != (geometry_of(trained.capture) == nullptr))
    settings.refuse("capture.calibration",
                    "a model that is to gain or lose a chessboard's calibration must be trained again");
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
