#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <vector>

#include "kilnsight/features/camera.hpp"
#include "kilnsight/fuzzy/choices.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {

enum class Bayer { none, rggb, bggr, grbg, gbrg };

using Rgb = std::array<double, 3>;

struct CaptureOptions {
  /// Whether to look for the part against a background; if not, the whole frame is surface.
  bool find_part = true;
  /// The only part of the frame to inspect.
  std::optional<cv::Rect> region;
  /// The side of a pixel on the part; with it, regions are measured in millimetres.
  std::optional<double> pixel_size_mm;
  /// Values in 16-bit files run from 0 to 2^bit_depth - 1. If unset, a frame that may hold fewer bits is refused.
  std::optional<int> bit_depth;
  Bayer bayer = Bayer::none;
  /// A file from `kilnsight calibrate`, and its content. A model keeps the content, so the file is read only once.
  std::string calibration;
  std::shared_ptr<const features::Camera> camera;
  /// Something white that lies in every frame, and its usual colour from 0 to 1, which training measures.
  std::optional<cv::Rect> white_patch;
  std::optional<Rgb> white_colour;
  /// Every frame is multiplied by these. `kilnsight relight` sets them after a change of lamp.
  std::optional<Rgb> gains;
};

struct PrintOptions {
  /// Whether training looks for faces that repeat.
  bool find = true;
};

/// A range of a part's length.
struct Calibre {
  std::string name;
  double least = 0;
  double most = 0;
};

/// In the records' unit.
struct SizeOptions {
  /// The longer side is its width. If unset, the usual size of the training parts.
  std::optional<cv::Size2d> nominal;
  std::vector<Calibre> calibres;

  std::vector<std::string> calibre_names() const;
};

struct ShadeOptions {
  /// How many shades fuzzy c-means is to find among the good parts. Unset means `auto`.
  std::optional<int> find = 1;
};

enum class Level { cell, image };
enum class ClassifierKind { prototypes, neighbours };

struct ClassifierOptions {
  /// Whether each cell is classified, or one feature vector for the whole image.
  Level level = Level::cell;
  ClassifierKind kind = ClassifierKind::prototypes;
  fuzzy::Method clustering = fuzzy::Method::fcm;
  fuzzy::Start start = fuzzy::Start::kmeans;
  int restarts = 1;
  /// Prototypes for the good class and for each defect class, and the fuzzifier m. Unset means `auto`.
  std::optional<int> good_prototypes = 8;
  std::optional<int> defect_prototypes = 3;
  std::optional<double> fuzzifier = 1.2;
  /// The k of fuzzy k-nearest neighbours.
  int neighbours = 7;
  /// Whether each feature becomes three: low, medium and high.
  bool fuzzify = false;
};

struct TrainingOptions {
  int seed = 1;
  /// The folder of good images; if empty, `good` or `ok` in any case.
  std::string good_class;
};

enum class Route { accept, review, resample, reject };

struct RoutingOptions {
  /// Membership above which a verdict is automatic, and below which no class is given.
  double automatic_above = 0.8;
  double ambiguous_below = 0.6;
  double max_escape_rate = 0.02;
  double max_false_reject_rate = 0.01;
  /// `review` or `reject`.
  Route confident_defect = Route::review;
  /// Shots of a part before `resample` turns into `review`.
  int max_attempts = 3;
};

enum class Combine { worst, mean };

struct PartOptions {
  /// A regular expression searched in an image's path; its first group is the part's id.
  std::string pattern;
  /// Images that a part must have.
  int views = 1;
  Combine combine = Combine::worst;
};

enum class Unit { as_records, px, mm };

/// The plant's own rules, such as "IF length is long AND contrast is high THEN reject".
struct GradingOptions {
  /// The terms of each variable.
  std::map<std::string, std::vector<fuzzy::Term>> terms;
  std::vector<std::string> rules;
  fuzzy::Conjunction conjunction = fuzzy::Conjunction::min;
  /// Of the terms' lengths and areas.
  Unit unit = Unit::as_records;
  /// The best comes first.
  std::vector<std::string> grades;
  /// If empty, all grades but the last.
  std::vector<std::string> sellable;

  bool sells(const std::string& grade) const {
    return sellable.empty() ? grade != grades.back() : std::ranges::count(sellable, grade) > 0;
  }

  /// Of a part that nothing else grades: the best if it is sold, and else the last, unless that is sold too.
  std::optional<std::string> usual_grade(bool sold) const {
    if (grades.empty() || (!sold && sells(grades.back()))) return std::nullopt;
    return sold ? grades.front() : grades.back();
  }
};

inline constexpr const char* kUsualBackbone = "facebook/dinov2-small";

struct StageOptions {
  /// Texture stages for `classifier.level: cell`.
  std::vector<std::string> cell = {"bandpass", "gradient", "ridge", "lines", "grain", "streak", "chroma"};
  /// Whole-image stages, for `classifier.level: image` and the `features` command.
  std::vector<std::string> image = {"glcm", "lbp", "gabor", "colour"};
  /// A pretrained network as a second opinion: its name at the Hugging Face hub, or a folder. Empty for none.
  std::string backbone;
  /// It sees the frame at a resolution that leaves no more pixels than this.
  int backbone_pixels = 150'000;
};

/// The values of a check that pass. An unset limit is none or, in a recipe, the one that training set.
struct Tolerance {
  std::optional<double> least;
  std::optional<double> most;

  bool allows(double value) const { return value >= least.value_or(-HUGE_VAL) && value <= most.value_or(HUGE_VAL); }
};

/// By the check's name.
using CheckOptions = std::map<std::string, Tolerance>;

struct Recipe {
  CaptureOptions capture;
  CheckOptions checks;
  PrintOptions prints;
  SizeOptions size;
  ShadeOptions shades;
  StageOptions stages;
  fuzzy::Scaling normalisation = fuzzy::Scaling::zscore;
  ClassifierOptions classifier;
  TrainingOptions training;
  RoutingOptions routing;
  PartOptions parts;
  GradingOptions grading;
};

/// What `-c FILE` and `--set key.path=value` say, applied in that order.
struct RecipeChanges {
  std::optional<std::filesystem::path> file;
  std::vector<std::string> assignments;
  /// For errors: where each of the assignments was written, if not on the command line.
  std::vector<std::string> places;
};

/// The default recipe with these changes. Throws InputError.
Recipe load_recipe(const RecipeChanges& changes);

/// Applies the rules of a recipe file to one that was built in C++. Throws InputError.
void check_recipe(const Recipe& recipe);

/// A trained model's recipe with changes to routing, parts, grading, tolerances, sizes, or how frames are captured.
/// Throws InputError for a change that needs training again.
Recipe adjust_recipe(const Recipe& trained, const RecipeChanges& changes);

std::string to_yaml(const Recipe& recipe);
/// `source` names the text in errors.
Recipe parse_recipe(const std::string& yaml, const std::string& source);

/// Every key, such as "routing.max_attempts".
std::vector<std::string> recipe_keys();

}  // namespace kilnsight
