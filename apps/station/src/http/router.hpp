#pragma once

#include "http/exchange.hpp"
#include "service/service.hpp"

namespace kilnsight::station {

/// Checks the caller and responds, with `{"error": "..."}` if anything fails.
void handle_request(Service& service, Exchange& exchange) noexcept;

}  // namespace kilnsight::station
