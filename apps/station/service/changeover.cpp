#include "station/service/changeover.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "model/model_file.hpp"
#include "station/journal/history.hpp"
#include "station/log.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

constexpr std::size_t kLongestLot = 100;

std::string as_assignment(const YamlValue& value) {
  const bool is_nested = value.kind == YamlValue::Kind::list || value.kind == YamlValue::Kind::map;
  return value.path + "=" + (is_nested ? emit_yaml(value) : value.text);
}

const char* flag_text(bool flag) { return flag ? "1" : "0"; }

/// The id of the model that a product's file held when it was last read.
std::string last_in_file(Database& db, RowId product) {
  std::string model;
  for (const Version& version : versions_of(db, product)) {
    if (version.trained_by.empty()) model = version.model;
  }
  return model;
}

}  // namespace

Changeover::Changeover(const StationSettings& settings, Journal& journal) : settings_(settings), journal_(journal) {
  for (const ProductSettings& product : settings.products) products_[product.name] = load(product.name);
  for (const CatalogueEntry& entry : journal.read(catalogue)) {
    if (entry.number == 0 || products_.contains(entry.name)) continue;
    if (std::ranges::count(settings.products, entry.number, &ProductSettings::number) > 0) {
      throw InputError(fmt::format("products: the number {} belongs to {}, which was taught at this station",
                                   entry.number, in_quotes(entry.name)));
    }
    if (auto product = load(entry.name)) products_[entry.name] = std::move(product);
  }
  setup_ = {.product = find(first_product()), .shadow = settings.shadow};
  journal.read([&](Database& db) {
    const auto running = find(recall(db, "product").value_or(""));
    if (running && (recall(db, "first_product") == first_product() || !setup_.product)) {
      setup_.product = running;
      setup_.lot = recall(db, "lot").value_or("");
    }
    if (recall(db, "first_shadow") == flag_text(settings.shadow)) setup_.shadow = recall(db, "shadow") == "1";
  });
  try {
    store(setup_);
  } catch (const Refusal& full_disk) {
    log_warning(full_disk.what());  // The station still starts, to say what is wrong.
  }
}

std::string Changeover::first_product() const {
  return settings_.products.empty() ? "" : settings_.products.front().name;
}

const ProductSettings* Changeover::listed(const std::string& name) const {
  const auto found = std::ranges::find(settings_.products, name, &ProductSettings::name);
  return found == settings_.products.end() ? nullptr : &*found;
}

RecipeChanges Changeover::recipe_changes(const std::string& name, std::optional<double> max_escape_rate) const {
  RecipeChanges changes{.file = listed(name) ? listed(name)->recipe : std::nullopt};
  std::ranges::transform(settings_.recipe_values, std::back_inserter(changes.assignments), as_assignment);
  std::ranges::transform(settings_.recipe_values, std::back_inserter(changes.places), &YamlValue::place);
  if (max_escape_rate) {
    changes.assignments.push_back(fmt::format("routing.max_escape_rate={}", *max_escape_rate));
    changes.places.emplace_back("the threshold");
  }
  return changes;
}

std::shared_ptr<const Product> Changeover::load(const std::string& name) {
  const CatalogueEntry entry =
      journal_.read([&](Database& db) { return find_entry(db, name); }).value_or(CatalogueEntry());
  const ProductSettings* product = listed(name);
  std::optional<Model> in_file;
  if (product) {
    const std::string bytes = read_file(product->model, kLargestModel);
    const Model& model = in_file.emplace(Model::from_bytes(bytes, product->model.string()));
    // An earlier copy may have been lost with the rest of the data folder.
    if (model.id() != journal_.read([&](Database& db) { return last_in_file(db, entry.id); }) ||
        !std::filesystem::exists(entry.model_file(settings_.data, model.id()))) {
      auto loaded = std::make_shared<const Product>(
          Product{name, product->number, {model, recipe_changes(name)}, product->model});
      adopt_file(*loaded, bytes);
      return loaded;
    }
  }
  const std::vector<Switch> switches = journal_.read([&](Database& db) { return switches_of(db, entry.id); });
  return switches.empty() || (!product && entry.number == 0) ? nullptr : load_version(entry, switches.back(), in_file);
}

std::shared_ptr<const Product> Changeover::load_version(const CatalogueEntry& entry, const Switch& change,
                                                        const std::optional<Model>& at_hand) const {
  const Version version = journal_.read([&](Database& db) { return find_version(db, entry.id, change.version); });
  const std::filesystem::path file = entry.model_file(settings_.data, version.model);
  const Model model = at_hand && at_hand->id() == version.model ? *at_hand : Model::load(file);
  const ProductSettings* product = listed(entry.name);
  return std::make_shared<const Product>(Product{entry.name,
                                                 product ? product->number : entry.number,
                                                 {model, recipe_changes(entry.name, change.max_escape_rate)},
                                                 product ? product->model : file});
}

// The copy lets the line go back to this model after its file is overwritten.
void Changeover::adopt_file(const Product& product, std::string_view bytes) try {
  const Model& model = product.inspector.model();
  CatalogueEntry entry;
  journal_.write([&](Database& db) { entry = save_entry(db, {.name = product.name}); });
  const std::filesystem::path copy = entry.model_file(settings_.data, model.id());
  std::filesystem::create_directories(copy.parent_path());
  write_file(copy, bytes);
  journal_.write([&](Database& db) {
    add_switch(db, entry.id,
               {.version = add_version(db, entry.id, {.model = model.id(), .last_result = last_result(db)})});
    add_model_labels(db, product.name, model);
  });
} catch (const std::exception& full_disk) {
  log_warning(
      fmt::format("the model of {} runs, but no copy could be kept: {}", in_quotes(product.name), full_disk.what()));
}

Setup Changeover::current() const {
  const std::scoped_lock lock(mutex_);
  return setup_;
}

std::vector<std::shared_ptr<const Product>> Changeover::products() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<const Product>> all;
  all.reserve(products_.size());
  for (const ProductSettings& product : settings_.products) all.push_back(products_.at(product.name));
  for (const auto& [name, product] : products_) {
    if (!listed(name)) all.push_back(product);
  }
  return all;
}

std::shared_ptr<const Product> Changeover::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = products_.find(name);
  return found == products_.end() ? nullptr : found->second;
}

std::shared_ptr<const Product> Changeover::product(const std::string& name) const {
  const auto found = find(name);
  return found ? found : current().product;
}

Recipe Changeover::recipe(const std::string& name) const {
  const auto found = product(name);
  return found ? found->inspector.recipe() : Recipe();
}

void Changeover::apply(const SetupChange& change) {
  const std::scoped_lock changing(changing_);
  Setup setup = current();
  setup.lot = change.lot.value_or(setup.lot);
  setup.shadow = change.shadow.value_or(setup.shadow);
  if (setup.lot.size() > kLongestLot) {
    throw Refusal(Refusal::Cause::invalid, fmt::format("lot is longer than {} bytes", kLongestLot));
  }
  if (change.product) {
    try {
      const auto entry = [&](Database& db) { return find_entry(db, *change.product).value(); };
      setup.product = change.version ? load_version(journal_.read(entry), *change.version) : load(*change.product);
    } catch (const InputError& error) {
      throw Refusal(Refusal::Cause::conflict, error.what());
    }
    if (!setup.product) throw Refusal(Refusal::Cause::unknown, "there is no product " + in_quotes(*change.product));
  }
  store(setup, change.version);
  const std::scoped_lock lock(mutex_);
  if (setup.product) products_[setup.product->name] = setup.product;
  setup_ = setup;
}

void Changeover::store(const Setup& setup, const std::optional<Switch>& version) {
  journal_.write([&](Database& db) {
    remember(db, "first_product", first_product());
    remember(db, "first_shadow", flag_text(settings_.shadow));
    remember(db, "product", setup.product_name());
    remember(db, "lot", setup.lot);
    remember(db, "shadow", flag_text(setup.shadow));
    if (!version) return;
    add_switch(db, find_entry(db, setup.product->name).value().id, *version);
    add_model_labels(db, setup.product->name, setup.product->inspector.model());
  });
  if (!setup.product) return log_info("no product is running: teach one on the page");
  log_info(fmt::format("running {} with model {}, lot {}{}", in_quotes(setup.product->name),
                       setup.product->inspector.model().id(), in_quotes(setup.lot),
                       setup.shadow ? ", in shadow mode" : ""));
}

}  // namespace kilnsight::station
