#include "station/service/changeover.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "station/log.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

constexpr std::size_t kLongestLot = 100;

std::string as_assignment(const YamlValue& value) {
  const bool is_nested = value.kind == YamlValue::Kind::list || value.kind == YamlValue::Kind::map;
  return value.path + "=" + (is_nested ? emit_yaml(value) : value.text);
}

std::shared_ptr<const Product> load_product(const ProductSettings& product, const std::vector<YamlValue>& values) {
  RecipeChanges changes{.file = product.recipe};
  std::ranges::transform(values, std::back_inserter(changes.assignments), as_assignment);
  std::ranges::transform(values, std::back_inserter(changes.places), &YamlValue::place);
  return std::make_shared<const Product>(Product{product.name, product.number, {Model::load(product.model), changes}});
}

const char* flag_text(bool flag) { return flag ? "1" : "0"; }

}  // namespace

Changeover::Changeover(const StationSettings& settings, Journal& journal) : settings_(settings), journal_(journal) {
  for (const ProductSettings& product : settings.products)
    products_[product.name] = load_product(product, settings.recipe_values);
  const std::string& first = settings.products.front().name;
  setup_ = {.product = products_.at(first), .shadow = settings.shadow};
  journal.read([&](Database& db) {
    const auto running = products_.find(recall(db, "product").value_or(""));
    if (recall(db, "first_product") == first && running != products_.end()) {
      setup_.product = running->second;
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

Setup Changeover::current() const {
  const std::scoped_lock lock(mutex_);
  return setup_;
}

std::shared_ptr<const Product> Changeover::product(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = products_.find(name);
  return found == products_.end() ? setup_.product : found->second;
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
    const auto product = std::ranges::find(settings_.products, *change.product, &ProductSettings::name);
    if (product == settings_.products.end()) {
      throw Refusal(Refusal::Cause::unknown, "there is no product " + in_quotes(*change.product));
    }
    try {
      setup.product = load_product(*product, settings_.recipe_values);
    } catch (const InputError& error) {
      throw Refusal(Refusal::Cause::conflict, error.what());
    }
  }
  store(setup);
  const std::scoped_lock lock(mutex_);
  products_[setup.product->name] = setup.product;
  setup_ = setup;
}

void Changeover::store(const Setup& setup) {
  journal_.write([&](Database& db) {
    remember(db, "first_product", settings_.products.front().name);
    remember(db, "first_shadow", flag_text(settings_.shadow));
    remember(db, "product", setup.product->name);
    remember(db, "lot", setup.lot);
    remember(db, "shadow", flag_text(setup.shadow));
  });
  log_info(fmt::format("running {} with model {}, lot {}{}", in_quotes(setup.product->name),
                       setup.product->inspector.model().id(), in_quotes(setup.lot),
                       setup.shadow ? ", in shadow mode" : ""));
}

}  // namespace kilnsight::station
