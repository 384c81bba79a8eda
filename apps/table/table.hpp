#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kilnsight/fuzzy/bands.hpp"
#include "kilnsight/fuzzy/choices.hpp"

// The fuzzy methods on any CSV table. Each command throws InputError for a bad table or option.
namespace kilnsight::table {

enum class Format { table, csv, json };
enum class Decimal { detect, point, comma };

/// How to read a table, and write the result.
struct TableOptions {
  std::filesystem::path file;
  /// The header's row as a spreadsheet numbers it; found if unset.
  std::optional<int> header_row;
  Decimal decimal = Decimal::detect;
  /// The feature columns; if empty, every column of numbers that is no id and is not in `ignore`.
  std::vector<std::string> features;
  std::vector<std::string> ignore;
  Format format = Format::table;
};

/// How to cluster a table, or each of its classes.
struct FitOptions {
  fuzzy::Scaling scaling = fuzzy::Scaling::zscore;
  /// Whether each feature becomes three: low, medium and high.
  bool fuzzify = false;
  fuzzy::Method method = fuzzy::Method::fcm;
  fuzzy::Start start = fuzzy::Start::kmeans;
  /// If unset, 20 for up to 2,000 rows, and 3 for more.
  std::optional<int> restarts;
  int max_iterations = 300;
  double tolerance = 1e-6;
  int seed = 1;
};

struct ClusterCommand {
  TableOptions table;
  FitOptions fit;
  /// Chosen by validity if unset.
  std::optional<int> clusters;
  double fuzzifier = 2;
  /// A table of centres to start from, or empty.
  std::filesystem::path first_centres;
  /// An SVG file to write, or empty.
  std::filesystem::path plot;
};

enum class Classifier { prototypes, neighbours, patterns, rules };

struct ClassifyCommand {
  TableOptions table;
  FitOptions fit;
  Classifier classifier = Classifier::prototypes;
  /// The column of classes.
  std::string label = "class";
  /// The table to learn from. If empty, the labelled rows of the table itself, each judged while held out.
  std::filesystem::path training;
  /// A column whose equal values, such as one part's, are held out together.
  std::string group;
  /// Unset means `auto`: the count for each class by validity, then m by held-out accuracy.
  std::optional<int> prototypes = 4;
  std::optional<double> fuzzifier = 2;
  int neighbours = 7;
  /// For neighbours: columns that hold a graded label, one for each class, or grades made from the neighbours' classes.
  std::vector<std::string> grades;
  bool graded = false;
  /// For patterns; with `degrees`, the features are a fuzzy set as they stand, and are not fuzzified.
  fuzzy::Closeness closeness = fuzzy::Closeness::hamming;
  bool degrees = false;
  /// For rules: a YAML file of terms and rules.
  std::filesystem::path rules;
  fuzzy::Bands bands;
};

struct RankCommand {
  TableOptions table;
  std::string label = "class";
  fuzzy::Fuzziness measure = fuzzy::Fuzziness::index;
};

struct RulesCommand {
  TableOptions table;
  FitOptions fit;
  std::string label = "class";
  /// For each class; chosen by validity if unset.
  std::optional<int> prototypes = 2;
  double fuzzifier = 2;
  int conditions = 3;
  /// A YAML file to write for ClassifyCommand::rules, or empty.
  std::filesystem::path save;
};

struct Answer {
  /// In the chosen format.
  std::string text;
  /// Lines for a person: which columns were used, and warnings.
  std::vector<std::string> notes;
};

Answer run(const ClusterCommand& command);
Answer run(const ClassifyCommand& command);
Answer run(const RankCommand& command);
Answer run(const RulesCommand& command);

}  // namespace kilnsight::table
