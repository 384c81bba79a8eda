#pragma once

#include "station/http/exchange.hpp"
#include "station/service/service.hpp"

namespace kilnsight::station {

/// Checks the caller and responds, with `{"error": "..."}` if anything fails.
void handle_request(Service& service, Exchange& exchange) noexcept;

}  // namespace kilnsight::station
