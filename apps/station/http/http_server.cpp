#include "station/http/http_server.hpp"

#include <civetweb.h>
#include <fmt/core.h>

#include "station/http/endpoints.hpp"
#include "station/log.hpp"

namespace kilnsight::station {
namespace {

/// A connection holds a thread. These are beyond one for each place in the queue, so that a full queue is refused at
/// once and the page still answers.
constexpr int kSpareThreads = 32;
constexpr Duration kLastResponsesWait{2000};

int thread_count(const StationSettings& settings) { return settings.queue.limit + kSpareThreads; }

HttpServer& server_of(const mg_connection* connection) {
  return *static_cast<HttpServer*>(mg_get_user_data(mg_get_context(connection)));
}

}  // namespace

HttpServer::HttpServer(Service& service)
    : service_(service), connections_(thread_count(service.settings()), service.settings().http.deadline) {
  const HttpSettings& http = service.settings().http;
  const std::string address = fmt::format("{}:{}", http.address, http.port);
  const std::string threads = std::to_string(thread_count(service.settings()));
  const std::vector<std::pair<const char*, const char*>> settings = {
      {"listening_ports", address.c_str()}, {"num_threads", threads.c_str()},  {"tcp_nodelay", "1"},
      {"enable_keep_alive", "yes"},         {"keep_alive_timeout_ms", "5000"}, {"request_timeout_ms", "20000"},
      {"access_control_allow_origin", ""},  {"enable_auth_domain_check", "no"}};
  std::vector<const char*> options;
  for (const auto& [name, value] : settings) options.insert(options.end(), {name, value});
  options.push_back(nullptr);

  mg_callbacks callbacks{};
  callbacks.begin_request = begin_request;
  callbacks.init_connection = [](const mg_connection* connection, void**) {
    server_of(connection).connections_.opened(connection);
    return 0;
  };
  callbacks.connection_close = [](const mg_connection* connection) {
    server_of(connection).connections_.closing(connection);
  };
  callbacks.log_message = [](const mg_connection*, const char* message) {
    log_warning(message);
    return 1;
  };
  mg_init_library(0);
  context_ = mg_start(&callbacks, this, options.data());
  if (!context_) throw std::runtime_error(fmt::format("cannot serve HTTP on {}; is the port in use?", address));
  mg_server_port bound{};
  mg_get_server_ports(context_, 1, &bound);
  log_info(fmt::format("serving the page and the API on http://{}:{}/", http.address, bound.port));
}

HttpServer::~HttpServer() {
  for (const Instant end = Clock::now() + kLastResponsesWait; active_requests_ > 0 && Clock::now() < end;) {
    std::this_thread::sleep_for(Duration(5));
  }
  mg_stop(context_);
  mg_exit_library();
}

int HttpServer::begin_request(mg_connection* connection) {
  HttpServer& server = server_of(connection);
  server.connections_.resume(connection);
  ++server.active_requests_;
  try {
    // CivetWeb's threads have stacks of 100 kB, too little to decode an image or load a model on.
    std::thread([&] {
      Exchange exchange(connection, server.connections_);
      handle_request(server.service_, exchange);
      exchange.discard_unread_body();
    }).join();
  } catch (const std::system_error& error) {
    mg_send_http_error(connection, 503, "%s", error.what());
  }
  --server.active_requests_;
  server.connections_.wait(connection, Connections::Wait::for_request);
  return 200;  // Any status tells CivetWeb that the request has been dealt with.
}

}  // namespace kilnsight::station
