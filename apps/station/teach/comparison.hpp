#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>

#include "station/journal/journal.hpp"
#include "station/part.hpp"

namespace kilnsight::station {

/// A quarter of the product's parts that were reviewed after `last_result`. A new model does not learn from them, so
/// that it can be compared with the running one on parts whose truth is known.
std::set<RowId> held_back_reviews(Database& db, const std::string& product, RowId last_result);

/// What two models make of the `held_back` parts and of the newest kept ones that have no review. Parts that either has
/// trained on are left out. `go_on` is told the share that is done; if it says no, this throws Cancelled.
nlohmann::ordered_json compare_models(const Journal& journal, const Product& running, const Inspector& candidate,
                                      const std::set<RowId>& held_back, const std::function<bool(double)>& go_on);

}  // namespace kilnsight::station
