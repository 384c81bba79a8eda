#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "station/clock.hpp"

struct mg_connection;

namespace kilnsight::station {

/// Keeps slow clients from taking all of CivetWeb's threads, of which each connection holds one. A client that keeps
/// the station waiting is cut off at a deadline, or much sooner if its thread is needed. Any thread may call it.
class Connections {
 public:
  enum class Wait { for_request, for_reader };

  Connections(int threads, Duration deadline);

  void opened(const mg_connection* connection);
  void closing(const mg_connection* connection);

  /// The station now waits for the client. The wait for a request runs on from its headers through its body.
  void wait(const mg_connection* connection, Wait what, Instant since = Clock::now());
  /// It is the station's turn.
  void resume(const mg_connection* connection);
  bool is_cut_off(const mg_connection* connection) const;
  /// Tells the client that no more will be sent, while the station still reads.
  static void half_close(const mg_connection* connection);

 private:
  struct Client {
    const mg_connection* connection = nullptr;
    Wait waiting = Wait::for_request;
    /// Instant::max() while it is the station's turn.
    Instant since = Clock::now();
    bool cut_off = false;
  };

  void patrol();
  static void cut_off(Client& client);

  int threads_;
  Duration deadline_;
  mutable std::mutex mutex_;
  std::map<const mg_connection*, Client> clients_;
  std::jthread patrol_;
};

}  // namespace kilnsight::station
