#pragma once

#include <thread>

#include "station/service/changeover.hpp"
#include "station/teach/training_images.hpp"

namespace kilnsight::station {

/// The last training that was asked for since the station started.
struct TrainingState {
  RowId product = 0;
  /// A TrainingStage or `comparing` while it runs; then `done`, `cancelled` or `failed`.
  std::string stage;
  double share = 0;
  std::string error;
  bool running = false;
};

/// Adds products, collects their images and trains new versions of their models. It never changes what the line runs.
/// Any thread may call any method, and they throw Refusal.
class Teacher {
 public:
  Teacher(const StationSettings& settings, Journal& journal, const Changeover& changeover)
      : settings_(settings), journal_(journal), changeover_(changeover) {}

  /// Those of the settings, and those that were added here.
  std::vector<CatalogueEntry> products() const;
  CatalogueEntry product(RowId id) const;
  CatalogueEntry add_product(const std::string& name);

  /// What its next model will be trained with.
  Recipe recipe(const CatalogueEntry& product) const;
  void set_recipe(CatalogueEntry product, const Recipe& recipe);
  TrainingImages images(const CatalogueEntry& product) const { return TrainingImages(product.folder(settings_.data)); }

  /// Keeps the line's next `count` images under this label.
  void collect(const CatalogueEntry& product, const std::string& label, int count);
  int still_to_collect(RowId product) const;
  /// That of the product whose images are being collected.
  std::optional<CaptureOptions> collected_capture() const;
  /// Every arrival comes past here.
  void offer(const Arrival& arrival) noexcept;

  /// Starts to train, and to compare the new model with the product's present one.
  void train(const CatalogueEntry& product, const std::string& trained_by);
  /// Returns once it has stopped.
  void cancel_training();
  TrainingState training() const;

 private:
  struct Collection {
    CatalogueEntry product;
    CaptureOptions capture;
    std::string label;
    int wanted = 0;
    int being_saved = 0;
    /// Tells it from the one before, whose last images may still be being saved.
    int round = 0;
  };

  Version train_version(const CatalogueEntry& product, const std::string& trained_by, const std::stop_token& stop);
  void report(const std::string& stage, double share);

  const StationSettings& settings_;
  Journal& journal_;
  const Changeover& changeover_;
  /// Apart from `mutex_`, which a thread of the lowest priority may hold: no part must wait for that.
  mutable std::mutex collecting_;
  Collection collection_;
  mutable std::mutex mutex_;
  TrainingState training_;
  /// Held while `trainer_` is replaced or joined.
  std::mutex starting_;
  std::jthread trainer_;
};

}  // namespace kilnsight::station
