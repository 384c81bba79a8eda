#include "station/teach/teacher.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "io/images/encoders.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "station/journal/export.hpp"
#include "station/journal/history.hpp"
#include "station/journal/reviews.hpp"
#include "station/log.hpp"
#include "station/service/analysis.hpp"
#include "station/teach/comparison.hpp"
#include "station/teach/idle_time.hpp"

namespace kilnsight::station {
namespace {

namespace fs = std::filesystem;

/// Taught products are numbered from here, which leaves the low numbers to the settings.
constexpr int kFirstTaughtNumber = 101;
constexpr std::size_t kMostProducts = 1000;
/// Of the progress bar; comparing takes the rest.
constexpr double kTrainingShare = 0.9;

/// The last result whose review the product's present model may have learned from.
RowId learned_up_to(Database& db, RowId product) {
  const std::vector<Switch> switches = switches_of(db, product);
  return switches.empty() ? 0 : find_version(db, product, switches.back().version).last_result;
}

}  // namespace

std::vector<CatalogueEntry> Teacher::products() const {
  std::vector<CatalogueEntry> entries = journal_.read(catalogue);
  // One that the settings no longer name keeps its versions, in case they name it again.
  std::erase_if(entries,
                [&](const CatalogueEntry& entry) { return entry.number == 0 && !changeover_.find(entry.name); });
  return entries;
}

CatalogueEntry Teacher::product(RowId id) const {
  for (const CatalogueEntry& entry : products()) {
    if (entry.id == id) return entry;
  }
  throw Refusal(Refusal::Cause::unknown, fmt::format("there is no product with the id {}", id));
}

CatalogueEntry Teacher::add_product(const std::string& name) {
  check_name("name", name);
  CatalogueEntry entry{
      .name = name, .number = kFirstTaughtNumber, .recipe = to_yaml(load_recipe(changeover_.recipe_changes(name)))};
  journal_.write([&](Database& db) {
    const std::vector<CatalogueEntry> known = catalogue(db);
    if (find_entry(db, name) || changeover_.find(name))
      throw Refusal(Refusal::Cause::conflict, "there is a product " + in_quotes(name) + " already");
    if (known.size() >= kMostProducts)
      throw Refusal(Refusal::Cause::conflict, fmt::format("a station has at most {} products", kMostProducts));
    while (std::ranges::count(known, entry.number, &CatalogueEntry::number) > 0 ||
           std::ranges::count(settings_.products, entry.number, &ProductSettings::number) > 0)
      ++entry.number;
    entry = save_entry(db, entry);
  });
  return entry;
}

Recipe Teacher::recipe(const CatalogueEntry& product) const {
  const auto present = changeover_.find(product.name);
  if (product.recipe.empty()) return changeover_.recipe(product.name);
  Recipe stored = parse_recipe(product.recipe, "the recipe");
  if (present) {
    const Recipe& running = present->inspector.recipe();
    // The camera's file may be long gone, but the model has a copy.
    if (stored.capture.calibration == running.capture.calibration) stored.capture.camera = running.capture.camera;
    stored.routing.max_escape_rate = running.routing.max_escape_rate;
  }
  return stored;
}

void Teacher::set_recipe(CatalogueEntry product, const Recipe& recipe) {
  // No request may name a file for the station to read.
  if (recipe.capture.calibration != this->recipe(product).capture.calibration)
    throw Refusal(Refusal::Cause::invalid,
                  "capture.calibration names a file, so only the station's settings can set it");
  if (const std::string& backbone = recipe.stages.backbone;
      !backbone.empty() && backbone != kUsualBackbone && backbone != this->recipe(product).stages.backbone)
    throw Refusal(
        Refusal::Cause::invalid,
        fmt::format("only the station's settings can set stages.backbone to another than {}", kUsualBackbone));
  check_recipe(recipe);
  product.recipe = to_yaml(recipe);
  journal_.write([&](Database& db) { save_entry(db, product); });
}

void Teacher::collect(const CatalogueEntry& product, const std::string& label, int count) {
  TrainingImages::check(label);
  Collection collection{product, recipe(product).capture, label, count};
  const std::scoped_lock lock(collecting_);
  collection.round = collection_.round + 1;
  collection_ = std::move(collection);
}

int Teacher::still_to_collect(RowId product) const {
  const std::scoped_lock lock(collecting_);
  return collection_.product.id == product ? collection_.wanted : 0;
}

std::optional<CaptureOptions> Teacher::collected_capture() const {
  const std::scoped_lock lock(collecting_);
  return collection_.wanted > 0 ? std::optional(collection_.capture) : std::nullopt;
}

void Teacher::offer(const Arrival& arrival) noexcept {
  std::unique_lock lock(collecting_);
  if (collection_.wanted <= collection_.being_saved || !arrival.failure.empty()) return;
  ++collection_.being_saved;
  const Collection collection = collection_;
  // Packing a large frame takes long, and neither the cameras nor the other workers may wait for that.
  lock.unlock();
  bool is_new = false;
  try {
    const std::string packed = arrival.pixels.empty() ? "" : lossless_file(arrival.pixels, encode_png);
    is_new =
        images(collection.product).add(collection.label, packed.empty() ? arrival.bytes : packed, collection.capture);
  } catch (const std::exception& error) {
    if (!arrival.may_grow) log_warning(fmt::format("an image could not be collected: {}", error.what()));
  }
  lock.lock();
  if (collection_.round != collection.round) return;
  --collection_.being_saved;
  collection_.wanted -= is_new ? 1 : 0;
}

void Teacher::train(const CatalogueEntry& product, const std::string& trained_by) {
  check_name("by", trained_by);
  const std::scoped_lock starting(starting_);
  {
    const std::scoped_lock lock(mutex_);
    if (training_.running) throw Refusal(Refusal::Cause::conflict, "a model is being trained already");
    training_ = {.product = product.id, .stage = name_of(TrainingStage::reading), .running = true};
  }
  trainer_ = std::jthread([this, product, trained_by](const std::stop_token& stop) {
    TrainingState end{.product = product.id, .stage = "done", .share = 1};
    try {
      Version version;
      run_in_idle_time([&] { version = train_version(product, trained_by, stop); });
      // At the usual priority, since results wait for whoever holds the journal.
      journal_.write([&](Database& db) { add_version(db, product.id, version); });
    } catch (const Cancelled&) {
      end.stage = "cancelled";
    } catch (const std::exception& error) {
      end.stage = "failed";
      end.error = error.what();
    }
    log_info(fmt::format("training of {}: {} {}", in_quotes(product.name), end.stage, printable(end.error)));
    const std::scoped_lock lock(mutex_);
    training_ = end;
  });
}

Version Teacher::train_version(const CatalogueEntry& product, const std::string& trained_by,
                               const std::stop_token& stop) {
  Recipe settled = recipe(product);
  settled.training.good_class.clear();
  const auto present = changeover_.find(product.name);
  const fs::path reviews = product.folder(settings_.data) / "reviews";
  fs::remove_all(reviews);
  Version version{.trained_by = trained_by};
  std::set<RowId> held_back;
  std::vector<fs::path> folders;
  if (!images(product).list().empty()) folders.push_back(images(product).folder());
  journal_.read([&](Database& db) {
    version.last_result = last_result(db);
    if (!present) return;
    held_back = held_back_reviews(db, product.name, learned_up_to(db, product.id));
    if (!write_reviews(db, *present, reviews, held_back).empty()) folders.push_back(reviews);
  });
  if (folders.empty()) throw InputError("this product has no images yet: collect good parts first");

  Names warnings;
  const Notify warn = [&](const std::string& warning) { warnings.push_back(warning); };
  const Training training = kilnsight::train(load_dataset(folders, settled, warn, DatasetUse::training), settled, warn,
                                             [&](const TrainingProgress& progress) {
                                               report(name_of(progress.stage), kTrainingShare * progress.share);
                                               return !stop.stop_requested();
                                             });
  // Throws now, and not at the switch, if the station's settings do not fit the new model.
  const Inspector candidate(training.model, changeover_.recipe_changes(product.name, settled.routing.max_escape_rate));
  nlohmann::ordered_json summary = {{"text", summary_in_words(training)},
                                    {"backbone_may_help", training.summary.backbone_may_help},
                                    {"warnings", warnings},
                                    {"suspects", nlohmann::ordered_json::array()}};
  for (const Suspect& suspect : training.summary.suspects)
    summary["suspects"].push_back({{"file", suspect.file}, {"why", suspect.why}});
  if (present) {
    summary["comparison"] = compare_models(journal_, *present, candidate, held_back, [&](double share) {
      report("comparing", std::lerp(kTrainingShare, 1, share));
      return !stop.stop_requested();
    });
  }
  version.model = training.model.id();
  version.summary = json_text(summary);
  const fs::path file = product.model_file(settings_.data, version.model);
  fs::create_directories(file.parent_path());
  training.model.save(file);
  fs::remove_all(reviews);
  return version;
}

void Teacher::report(const std::string& stage, double share) {
  const std::scoped_lock lock(mutex_);
  training_.stage = stage;
  training_.share = share;
}

void Teacher::cancel_training() {
  const std::scoped_lock starting(starting_);
  trainer_ = {};
}

TrainingState Teacher::training() const {
  const std::scoped_lock lock(mutex_);
  return training_;
}

}  // namespace kilnsight::station
