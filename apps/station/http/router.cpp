#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "station/http/endpoints.hpp"
#include "station/http/guard.hpp"
#include "station/log.hpp"
#include "station/refusal.hpp"
#include "web_files.hpp"

namespace kilnsight::station {
namespace {

struct Endpoint {
  std::string_view method;
  /// `#` stands for a number.
  std::string_view path;
  void (*handler)(const Call&);
};

constexpr std::array kEndpoints = {
    Endpoint{"POST", "/api/v1/inspections", post_inspection},
    Endpoint{"GET", "/api/v1/inspections", list_inspections},
    Endpoint{"GET", "/api/v1/inspections/#", get_inspection},
    Endpoint{"GET", "/api/v1/inspections/#/evidence", get_dossier},
    Endpoint{"GET", "/api/v1/inspections/#/shots/#/picture", get_picture},
    Endpoint{"GET", "/api/v1/inspections/#/shots/#/heat", get_heat},
    Endpoint{"POST", "/api/v1/inspections/#/review", post_review},
    Endpoint{"POST", "/api/v1/inspections/#/undo", post_undo},
    Endpoint{"GET", "/api/v1/labels", get_labels},
    Endpoint{"POST", "/api/v1/exports", post_export},
    Endpoint{"GET", "/api/v1/status", get_status},
    Endpoint{"POST", "/api/v1/alarms/acknowledge", post_acknowledgement},
    Endpoint{"PUT", "/api/v1/setup", put_setup},
    Endpoint{"GET", "/api/v1/trends", get_trends},
    Endpoint{"GET", "/api/v1/live", get_live},
    Endpoint{"GET", "/api/v1/live/#/picture", get_live_picture},
    Endpoint{"GET", "/api/v1/reports", get_report},
    Endpoint{"GET", "/api/v1/reports/regions", get_regions},
    Endpoint{"GET", "/api/v1/teach/products", list_taught_products},
    Endpoint{"POST", "/api/v1/teach/products", post_taught_product},
    Endpoint{"GET", "/api/v1/teach/products/#", get_taught_product},
    Endpoint{"PUT", "/api/v1/teach/products/#/recipe", put_recipe},
    Endpoint{"GET", "/api/v1/teach/products/#/frame", get_live_frame},
    Endpoint{"PUT", "/api/v1/teach/products/#/collection", put_collection},
    Endpoint{"POST", "/api/v1/teach/products/#/images", post_training_image},
    Endpoint{"GET", "/api/v1/teach/products/#/images/#", get_training_image},
    Endpoint{"DELETE", "/api/v1/teach/products/#/images/#", delete_training_image},
    Endpoint{"POST", "/api/v1/teach/products/#/training", post_training},
    Endpoint{"DELETE", "/api/v1/teach/products/#/training", delete_training},
    Endpoint{"GET", "/api/v1/teach/products/#/versions/#", get_version},
    Endpoint{"POST", "/api/v1/teach/products/#/switches", post_switch},
    Endpoint{"GET", "/metrics", get_metrics},
    Endpoint{"GET", "/healthz", get_health},
};

/// The numbers in `path`, if it fits the pattern.
std::optional<std::vector<RowId>> match_path(std::string_view pattern, std::string_view path) {
  std::vector<RowId> numbers;
  for (const char expected : pattern) {
    if (expected == '#') {
      const auto [end, error] = std::from_chars(path.data(), path.data() + path.size(), numbers.emplace_back());
      if (error != std::errc()) return std::nullopt;
      path.remove_prefix(end - path.data());
    } else {
      if (!path.starts_with(expected)) return std::nullopt;
      path.remove_prefix(1);
    }
  }
  return path.empty() ? std::optional(numbers) : std::nullopt;
}

/// The page's files hold no data, so anyone may have them.
bool send_page_file(Exchange& exchange) {
  static const std::map<std::string_view, std::string_view> kTypes = {{"html", "text/html; charset=utf-8"},
                                                                      {"css", "text/css; charset=utf-8"},
                                                                      {"js", "text/javascript; charset=utf-8"},
                                                                      {"svg", "image/svg+xml"},
                                                                      {"json", kJsonType}};
  if (!exchange.path().starts_with('/')) return false;
  const std::string_view name = exchange.path() == "/" ? "index.html" : exchange.path().substr(1);
  const std::string_view content = web::embedded_file(name);
  if (!content.empty()) exchange.respond(200, kTypes.at(name.substr(name.rfind('.') + 1)), content);
  return !content.empty();
}

void dispatch(Service& service, Exchange& exchange) {
  const HttpSettings& http = service.settings().http;
  const std::string_view method = exchange.method() == "HEAD" ? "GET" : exchange.method();
  check_host(exchange, http.token);
  if (method == "GET" && send_page_file(exchange)) return;
  if (exchange.path() != "/healthz") check_caller(exchange, http);
  if (method != "GET" && exchange.path().starts_with("/api/v1/teach/")) check_engineer(exchange, http);

  std::vector<std::string_view> allowed;
  for (const Endpoint& endpoint : kEndpoints) {
    const std::optional<std::vector<RowId>> numbers = match_path(endpoint.path, exchange.path());
    if (!numbers) continue;
    if (endpoint.method == method) return endpoint.handler({service, exchange, *numbers});
    allowed.push_back(endpoint.method);
  }
  if (allowed.empty()) throw HttpError(404, "there is no such address; /openapi.json lists them");
  const std::string methods = fmt::format("{}", fmt::join(allowed, ", "));
  exchange.add_header("Allow", methods);
  throw HttpError(405, "this address takes " + methods);
}

void send_error(Exchange& exchange, int status, const std::string& message) {
  // A response that has begun can only be broken off, which the client will notice.
  if (exchange.has_responded()) return exchange.hang_up();
  if (status == 401) exchange.add_header("WWW-Authenticate", "Bearer");
  if (status == 503) exchange.add_header("Retry-After", "1");
  exchange.respond(status, kJsonType, json_text({{"error", message}}));
}

}  // namespace

void refuse_without_room(const Call& call) {
  if (const std::string fault = call.service.status().fault; !fault.empty()) throw HttpError(507, fault);
}

void handle_request(Service& service, Exchange& exchange) noexcept {
  try {
    dispatch(service, exchange);
  } catch (const HttpError& error) {
    send_error(exchange, error.status, error.what());
  } catch (const Refusal& refusal) {
    send_error(exchange, static_cast<int>(refusal.cause), refusal.what());
  } catch (const nlohmann::json::exception& error) {
    send_error(exchange, 400, fmt::format("the body is not as expected: {}", error.what()));
  } catch (const InputError& error) {
    send_error(exchange, 422, error.what());
  } catch (const std::exception& error) {
    log_warning(fmt::format("{} {} failed: {}", exchange.method(), exchange.path(), error.what()));
    send_error(exchange, 500, error.what());
  }
}

}  // namespace kilnsight::station
