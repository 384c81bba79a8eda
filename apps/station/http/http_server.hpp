#pragma once

#include <atomic>

#include "station/http/connections.hpp"
#include "station/service/service.hpp"

struct mg_context;

namespace kilnsight::station {

/// Serves the API and the review page with CivetWeb.
class HttpServer {
 public:
  /// Throws std::runtime_error if it cannot listen.
  explicit HttpServer(Service& service);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  /// Lets the responses that are under way go out.
  ~HttpServer();

 private:
  static int begin_request(mg_connection* connection);

  Service& service_;
  Connections connections_;
  std::atomic<int> active_requests_ = 0;
  mg_context* context_ = nullptr;
};

}  // namespace kilnsight::station
