#pragma once

#include <map>
#include <mutex>

#include "station/journal/catalogue.hpp"
#include "station/journal/journal.hpp"
#include "station/part.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

/// What is unset stays as it is.
struct SetupChange {
  std::optional<std::string> product;
  std::optional<std::string> lot;
  std::optional<bool> shadow;
  /// Another version of the product's model, or another threshold.
  std::optional<Switch> version;
};

/// The products, and what the line is running now. That survives a restart, unless the station is started with another
/// model or shadow setting.
class Changeover {
 public:
  /// Loads every model, so that a bad one is found now. Throws InputError.
  Changeover(const StationSettings& settings, Journal& journal);

  /// It has no product until the first is taught.
  Setup current() const;
  /// Those that have a model.
  std::vector<std::shared_ptr<const Product>> products() const;
  /// Null if none of those has this name.
  std::shared_ptr<const Product> find(const std::string& name) const;
  /// The running product if none has this name any longer.
  std::shared_ptr<const Product> product(const std::string& name) const;
  /// That product's, or else the default one.
  Recipe recipe(const std::string& name) const;
  /// What the station's settings change in the recipe of this product.
  RecipeChanges recipe_changes(const std::string& name, std::optional<double> max_escape_rate = {}) const;

  /// Naming a product reads its model file again. If that has changed, it runs as a new version. Throws Refusal.
  void apply(const SetupChange& change);

 private:
  /// Null if the settings do not name this product.
  const ProductSettings* listed(const std::string& name) const;
  std::shared_ptr<const Product> load(const std::string& name);
  std::shared_ptr<const Product> load_version(const CatalogueEntry& entry, const Switch& change,
                                              const std::optional<Model>& at_hand = {}) const;
  void adopt_file(const Product& product, std::string_view bytes);
  std::string first_product() const;
  void store(const Setup& setup, const std::optional<Switch>& version = {});

  const StationSettings& settings_;
  Journal& journal_;
  /// Held through a whole change; `mutex_` only for a moment, so that loading a model delays no part.
  std::mutex changing_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Product>> products_;
  Setup setup_;
};

}  // namespace kilnsight::station
