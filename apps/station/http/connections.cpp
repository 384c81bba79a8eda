#include "station/http/connections.hpp"

#include <civetweb.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "station/network.hpp"

namespace kilnsight::station {
namespace {

constexpr Duration kBetweenPatrols{100};
/// Threads to keep free, and how long a client may take even when they are not.
constexpr int kFreeThreads = 8;
constexpr Duration kGrace{2000};

/// CivetWeb bounds only the silence between two bytes, and tells nobody its sockets.
std::optional<int> socket_of(const mg_connection* connection) {
  const mg_request_info* info = mg_get_request_info(connection);
  if (!info) return std::nullopt;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int socket = std::stoi(entry.path().filename());
    sockaddr_in own{};
    sockaddr_in peer{};
    socklen_t size = sizeof own;
    if (::getsockname(socket, reinterpret_cast<sockaddr*>(&own), &size) != 0 || own.sin_family != AF_INET) continue;
    if (::getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) == 0 &&
        ntohs(own.sin_port) == info->server_port && ntohs(peer.sin_port) == info->remote_port &&
        peer.sin_addr.s_addr == parse_address(info->remote_addr).value_or(in_addr{}).s_addr) {
      return socket;
    }
  }
  return std::nullopt;
}

}  // namespace

Connections::Connections(int threads, Duration deadline)
    : threads_(threads), deadline_(deadline), patrol_([this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); patrol()) std::this_thread::sleep_for(kBetweenPatrols);
      }) {}

void Connections::opened(const mg_connection* connection) {
  const std::scoped_lock lock(mutex_);
  clients_[connection] = {connection};
}

void Connections::closing(const mg_connection* connection) {
  const std::scoped_lock lock(mutex_);
  clients_.erase(connection);
}

void Connections::wait(const mg_connection* connection, Wait what, Instant since) {
  const std::scoped_lock lock(mutex_);
  Client& client = clients_.at(connection);
  client.waiting = what;
  client.since = since;
}

void Connections::resume(const mg_connection* connection) { wait(connection, Wait::for_request, Instant::max()); }

bool Connections::is_cut_off(const mg_connection* connection) const {
  const std::scoped_lock lock(mutex_);
  return clients_.at(connection).cut_off;
}

void Connections::half_close(const mg_connection* connection) {
  if (const std::optional<int> socket = socket_of(connection)) ::shutdown(*socket, SHUT_WR);
}

void Connections::patrol() {
  const std::scoped_lock lock(mutex_);
  std::vector<Client*> slowest_first;
  for (auto& [connection, client] : clients_) slowest_first.push_back(&client);
  std::ranges::sort(slowest_first, {}, &Client::since);
  const Instant now = Clock::now();
  auto too_many = std::ssize(clients_) + kFreeThreads - threads_;
  for (Client* client : slowest_first) {
    if (client->since > now - (too_many-- > 0 ? std::min(kGrace, deadline_) : deadline_)) break;
    cut_off(*client);
  }
}

// The socket is open as long as the client is listed. One that was slow to send can still be told so.
void Connections::cut_off(Client& client) {
  client.cut_off = true;
  if (const std::optional<int> socket = socket_of(client.connection)) {
    ::shutdown(*socket, client.waiting == Wait::for_request ? SHUT_RD : SHUT_RDWR);
  }
}

}  // namespace kilnsight::station
