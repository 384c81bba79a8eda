#pragma once

#include <vector>

#include "station/journal/database.hpp"
#include "station/part.hpp"

// The products that the station knows, every version of their models, and who put each on the line.
namespace kilnsight::station {

struct CatalogueEntry {
  RowId id = 0;
  std::string name;
  /// What a PLC calls a product that was taught here; 0 for one that the settings number.
  int number = 0;
  /// As YAML. If it is empty, the next model is trained as the present one was.
  std::string recipe;

  /// Its training images and its models are in here.
  std::filesystem::path folder(const std::filesystem::path& data) const {
    return data / "products" / std::to_string(id);
  }
  std::filesystem::path model_file(const std::filesystem::path& data, const std::string& model) const {
    return folder(data) / "models" / (model + ".ksm");
  }
};

struct Version {
  /// From 1 for each product.
  int number = 0;
  Timestamp time = 0;
  std::string model;
  /// Empty if it came from the product's model file.
  std::string trained_by;
  /// It learned from no review after this result.
  RowId last_result = 0;
  /// What training said, as JSON.
  std::string summary = "{}";
};

struct Switch {
  Timestamp time = 0;
  int version = 0;
  /// If unset, the recipe's own.
  std::optional<double> max_escape_rate;
  /// Empty if the product's model file had changed.
  std::string switched_by;
};

std::vector<CatalogueEntry> catalogue(Database& db);
std::optional<CatalogueEntry> find_entry(Database& db, const std::string& name);
/// Adds the product unless it is there, and stores its recipe if it has one.
CatalogueEntry save_entry(Database& db, const CatalogueEntry& entry);

/// Both are oldest first. The last switch says what the product runs.
std::vector<Version> versions_of(Database& db, RowId product);
std::vector<Switch> switches_of(Database& db, RowId product);
/// Throws Refusal if there is none.
Version find_version(Database& db, RowId product, RowId number);
/// Gives its number.
int add_version(Database& db, RowId product, const Version& version);
void add_switch(Database& db, RowId product, const Switch& change);

/// A product's defect names, in an order to which names are only added, so that no key moves.
std::vector<std::string> defect_labels(Database& db, const std::string& product);
/// Adds the model's defect classes, then the names that reviews have used.
void add_model_labels(Database& db, const std::string& product, const Model& model);
void add_label(Database& db, const std::string& product, const std::string& label);
/// Takes the newest name away again if no review has it, as after a slip of the pen.
void drop_unused_label(Database& db, const std::string& product);

/// Throws Refusal unless `name` can stand for a person or a product.
void check_name(const std::string& field, const std::string& name);

}  // namespace kilnsight::station
