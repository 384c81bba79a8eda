#include "station/http/guard.hpp"

#include "base/text.hpp"
#include "station/network.hpp"

namespace kilnsight::station {
namespace {

/// Takes as long wherever the first difference is.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t index = 0; index < given.size(); ++index) difference |= given[index] ^ secret[index % secret.size()];
  return difference == 0;
}

bool bears(const Exchange& exchange, const std::string& token) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string authorization = exchange.header("Authorization");
  return !token.empty() && lower_case(authorization).starts_with(kScheme) &&
         is_same_secret(authorization.substr(kScheme.size()), token);
}

}  // namespace

void check_host(const Exchange& exchange, const std::string& token) {
  const std::string host = lower_case(exchange.header("Host"));
  const std::string name = host.substr(0, host.rfind(':'));
  if (token.empty() && !host.empty() && name != "localhost" && !is_loopback(name)) {
    throw HttpError(403, "with no http.token set, the station answers only to localhost and 127.0.0.1");
  }
}

void check_caller(const Exchange& exchange, const HttpSettings& http) {
  const std::string origin = lower_case(exchange.header("Origin"));
  const std::string host = lower_case(exchange.header("Host"));
  const std::string site = exchange.header("Sec-Fetch-Site");
  const bool own_origin = origin.empty() || origin == "http://" + host || origin == "https://" + host;
  // The browser's own word counts first, since a proxy in front may have changed Host.
  if (site.empty() ? !own_origin : site != "same-origin" && site != "none") {
    throw HttpError(403, "pages of other sites may not use the station");
  }
  if (!http.token.empty() && !bears(exchange, http.token) && !bears(exchange, http.engineer_token)) {
    throw HttpError(401, "this needs the station's token, as 'Authorization: Bearer TOKEN'");
  }
}

void check_engineer(const Exchange& exchange, const HttpSettings& http) {
  if (!http.engineer_token.empty() && !bears(exchange, http.engineer_token))
    throw HttpError(403, "changing models and thresholds needs the engineer's token, which is http.engineer_token");
}

}  // namespace kilnsight::station
