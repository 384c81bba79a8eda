#pragma once

#include <map>
#include <mutex>

#include "station/journal/journal.hpp"
#include "station/part.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

/// What is unset stays as it is.
struct SetupChange {
  std::optional<std::string> product;
  std::optional<std::string> lot;
  std::optional<bool> shadow;
};

/// The products, and what the line is running now. That survives a restart, unless the station is started with another
/// model or shadow setting.
class Changeover {
 public:
  /// Loads every model, so that a bad one is found now. Throws InputError.
  Changeover(const StationSettings& settings, Journal& journal);

  Setup current() const;
  /// The running product if none has this name any longer.
  std::shared_ptr<const Product> product(const std::string& name) const;

  /// Naming a product reads its model file again, which is how a new model comes in. Throws Refusal.
  void apply(const SetupChange& change);

 private:
  void store(const Setup& setup);

  const StationSettings& settings_;
  Journal& journal_;
  /// Held through a whole change; `mutex_` only for a moment, so that loading a model delays no part.
  std::mutex changing_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Product>> products_;
  Setup setup_;
};

}  // namespace kilnsight::station
