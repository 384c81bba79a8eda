#include "station/adapters/modbus_server.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <modbus.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <algorithm>

#include "station/adapters/modbus_request.hpp"
#include "station/log.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

constexpr std::size_t kMostClients = 16;
constexpr int kAcceptWaitMs = 100;
constexpr Duration kLastResultsWait{1000};
/// A client that has been silent for longer may be dead.
constexpr Duration kLongestPoll{10'000};

using ModbusContext = std::unique_ptr<modbus_t, decltype(&modbus_free)>;

int listen_for_plcs(const ModbusSettings& settings) {
  const ModbusContext context(modbus_new_tcp(settings.address.c_str(), settings.port), modbus_free);
  const int socket = modbus_tcp_listen(context.get(), kMostClients);
  sockaddr_in bound{};
  socklen_t size = sizeof bound;
  if (socket < 0 || ::getsockname(socket, reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("cannot serve Modbus on {}:{}", settings.address, settings.port));
  }
  log_info(fmt::format("serving Modbus on {}:{}", settings.address, ntohs(bound.sin_port)));
  return socket;
}

void set_tcp_option(const FileDescriptor& socket, int option, bool on) {
  const int value = on ? 1 : 0;
  ::setsockopt(socket.get(), IPPROTO_TCP, option, &value, sizeof value);
}

}  // namespace

ModbusServer::Client::~Client() { ::shutdown(socket.get(), SHUT_RDWR); }

ModbusServer::ModbusServer(Service& service, ModbusSettings settings)
    : service_(service),
      settings_(std::move(settings)),
      listener_(listen_for_plcs(settings_)),
      handshake_(settings_.in_flight) {
  const auto answer = [this](const Answer& result) {
    const std::scoped_lock lock(mutex_);
    handshake_.answer(result);
  };
  const auto correct = [this](const Answer& told, const Answer& worse) {
    const std::scoped_lock lock(mutex_);
    return handshake_.correct(told.result, worse);
  };
  service_.listen_for_answers({answer, correct});
  acceptor_ = std::jthread([this](const std::stop_token& stop) { accept_clients(stop); });
}

ModbusServer::~ModbusServer() {
  for (const Instant end = Clock::now() + kLastResultsWait; has_results() && Clock::now() < end;) {
    std::this_thread::sleep_for(Duration(10));
  }
  service_.listen_for_answers({});
}

bool ModbusServer::has_results() {
  const std::scoped_lock lock(mutex_);
  return handshake_.has_results();
}

void ModbusServer::accept_clients(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    clients_.remove_if([](const Client& client) { return client.finished.load(); });
    pollfd readable{.fd = listener_.get(), .events = POLLIN};
    if (::poll(&readable, 1, kAcceptWaitMs) <= 0) continue;
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    const int socket = ::accept4(listener_.get(), reinterpret_cast<sockaddr*>(&peer), &size, SOCK_CLOEXEC);
    if (socket < 0) continue;

    std::array<char, INET_ADDRSTRLEN> text{};
    const std::string address = ::inet_ntop(AF_INET, &peer.sin_addr, text.data(), text.size());
    if (!settings_.clients.empty() && std::ranges::count(settings_.clients, address) == 0) {
      log_warning(fmt::format("refused Modbus to {}, which is not in modbus.clients", address));
      ::close(socket);
      continue;
    }
    if (clients_.size() >= kMostClients) make_room();
    Client& client = clients_.emplace_back(socket);
    client.thread = std::jthread([this, &client] {
      serve_client(client);
      const Client* gone = &client;
      last_writer_.compare_exchange_strong(gone, nullptr);
      client.finished = true;
    });
  }
}

// A PLC that loses power leaves its connection open, and must still get in when it returns. The client that wrote last
// is the PLC, and stays. Of the others, the dead and the mute go first, then those that asked once, then those that
// poll.
void ModbusServer::make_room() {
  const Instant now = Clock::now();
  const auto worth = [&](const Client& client) {
    const Instant heard = client.last_heard;
    const std::int64_t requests = now - heard > kLongestPoll ? 0 : client.requests.load();
    return std::tuple(&client == last_writer_, std::min<std::int64_t>(requests, 2), heard);
  };
  clients_.erase(std::ranges::min_element(clients_, {}, worth));
}

void ModbusServer::serve_client(Client& client) {
  set_tcp_option(client.socket, TCP_NODELAY, true);
  const ModbusContext context(modbus_new_tcp(settings_.address.c_str(), settings_.port), modbus_free);
  modbus_set_socket(context.get(), client.socket.get());

  while (const std::optional<ModbusRequest> request = ModbusRequest::receive(client.socket.get())) {
    client.last_heard = Clock::now();
    ++client.requests;
    if (const std::optional<int> code = request->exception()) {
      modbus_reply_exception(context.get(), request->data(), *code);
      continue;
    }
    if (request->is_write()) last_writer_ = &client;
    // The reply is made from a copy, so it shows one moment, and sending it holds no lock.
    std::unique_lock lock(mutex_);
    const HoldingRegisters before = handshake_.holding_registers();
    InputRegisters inputs = handshake_.input_registers(service_.status());
    if (request->reads_input_from(input::route)) handshake_.result_read();
    lock.unlock();
    HoldingRegisters after = before;
    modbus_mapping_t mapping{.nb_input_registers = input::count,
                             .nb_registers = holding::count,
                             .tab_input_registers = inputs.data(),
                             .tab_registers = after.data()};
    // libmodbus writes and replies in one call. The cork holds the reply back until the write has taken effect.
    set_tcp_option(client.socket, TCP_CORK, true);
    modbus_reply(context.get(), request->data(), request->size(), &mapping);
    if (after != before) apply(before, after);
    set_tcp_option(client.socket, TCP_CORK, false);
  }
}

void ModbusServer::apply(const HoldingRegisters& before, const HoldingRegisters& after) {
  std::unique_lock lock(mutex_);
  HoldingRegisters merged = handshake_.holding_registers();
  for (std::size_t index = 0; index < merged.size(); ++index) {
    if (after[index] != before[index]) merged[index] = after[index];
  }
  const PlcRequests requests = handshake_.write(merged);
  lock.unlock();

  if (requests.acknowledge_alarms) acknowledge_alarms();
  const bool right_product = !requests.product || change_product(*requests.product);
  bool taken = false;
  try {
    if (requests.trigger && right_product) service_.trigger(*requests.trigger);
    taken = right_product;
  } catch (const Refusal&) {
    // Answered below.
  }
  lock.lock();
  if (requests.product) handshake_.product_changed(right_product);
  if (requests.trigger && !taken) handshake_.answer({.number = *requests.trigger});
}

void ModbusServer::acknowledge_alarms() try { service_.incidents().acknowledge(); } catch (const Refusal& failure) {
  log_warning(fmt::format("the PLC could not acknowledge the alarms: {}", failure.what()));
}

bool ModbusServer::change_product(int number) {
  const auto products = service_.changeover().products();
  const auto product = std::ranges::find(products, number, &Product::number);
  try {
    if (product == products.end()) throw Refusal(Refusal::Cause::unknown, "no product has this number");
    service_.changeover().apply({.product = (*product)->name});
    return true;
  } catch (const std::exception& error) {
    log_warning(fmt::format("refused the PLC's change to product {}: {}", number, error.what()));
    return false;
  }
}

}  // namespace kilnsight::station
