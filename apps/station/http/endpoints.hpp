#pragma once

#include <vector>

#include "station/http/exchange.hpp"
#include "station/service/service.hpp"

// The handlers of web/openapi.json's operations. Each responds, or throws HttpError or Refusal.
namespace kilnsight::station {

inline constexpr std::string_view kJsonType = "application/json";

/// Checks the caller and runs the handler, or responds with `{"error": "..."}` if anything fails.
void handle_request(Service& service, Exchange& exchange) noexcept;

struct Call {
  Service& service;
  Exchange& exchange;
  /// The numbers in the path, in order.
  std::vector<RowId> numbers;
};

/// Throws HttpError while the disk has no room.
void refuse_without_room(const Call& call);

// inspection_endpoints.cpp
void post_inspection(const Call& call);
void get_regions(const Call& call);
void list_inspections(const Call& call);
void get_inspection(const Call& call);

// review_endpoints.cpp
void get_dossier(const Call& call);
void get_picture(const Call& call);
void get_heat(const Call& call);
void post_review(const Call& call);
void post_undo(const Call& call);
void post_export(const Call& call);

// status_endpoints.cpp
void get_health(const Call& call);
void get_status(const Call& call);
void post_acknowledgement(const Call& call);
void get_labels(const Call& call);
void put_setup(const Call& call);
void get_trends(const Call& call);

// teach_endpoints.cpp
CatalogueEntry product_in_path(const Call& call);
void list_taught_products(const Call& call);
void post_taught_product(const Call& call);
void get_taught_product(const Call& call);
void put_recipe(const Call& call);
void get_live_frame(const Call& call);
void put_collection(const Call& call);
void post_training_image(const Call& call);
void get_training_image(const Call& call);
void delete_training_image(const Call& call);
void post_training(const Call& call);
void delete_training(const Call& call);

// version_endpoints.cpp
/// A product's `versions` and `switches`.
nlohmann::ordered_json history_json(Database& db, const CatalogueEntry& product);
void get_version(const Call& call);
void post_switch(const Call& call);

// report_endpoints.cpp
void get_report(const Call& call);
void get_live(const Call& call);
void get_live_picture(const Call& call);

// metrics.cpp
void get_metrics(const Call& call);

}  // namespace kilnsight::station
