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

// inspection_endpoints.cpp
void post_inspection(const Call& call);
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

// metrics.cpp
void get_metrics(const Call& call);

}  // namespace kilnsight::station
