#pragma once

#include "station/http/exchange.hpp"
#include "station/station_settings.hpp"

// Who may talk to the station. Each check throws HttpError.
namespace kilnsight::station {

/// With no token, the station must be called by a loopback name: a site can point a name of its own at 127.0.0.1.
void check_host(const Exchange& exchange, const std::string& token);

/// Refuses what a browser sends for another site's page, and a missing or wrong token if one is set.
void check_caller(const Exchange& exchange, const HttpSettings& http);

/// Where there is an engineer's token, the caller must have that one.
void check_engineer(const Exchange& exchange, const HttpSettings& http);

}  // namespace kilnsight::station
