#pragma once

#include <atomic>
#include <list>

#include "base/file_descriptor.hpp"
#include "station/adapters/handshake.hpp"
#include "station/service/service.hpp"

namespace kilnsight::station {

/// Serves the handshake over Modbus TCP. Each client has a thread, so that none can stall another.
class ModbusServer {
 public:
  /// Throws std::system_error if it cannot listen.
  ModbusServer(Service& service, ModbusSettings settings);
  /// Gives the PLC a moment to read the last results.
  ~ModbusServer();

 private:
  struct Client {
    explicit Client(int accepted) : socket(accepted) {}
    ~Client();

    FileDescriptor socket;
    std::atomic<Instant> last_heard = Clock::now();
    std::atomic<std::int64_t> requests = 0;
    std::atomic<bool> finished = false;
    std::jthread thread;
  };

  void accept_clients(const std::stop_token& stop);
  void make_room();
  void serve_client(Client& client);
  /// Applies the registers that one request changed.
  void apply(const HoldingRegisters& before, const HoldingRegisters& after);
  void acknowledge_alarms();
  bool change_product(int number);
  bool has_results();

  Service& service_;
  ModbusSettings settings_;
  FileDescriptor listener_;
  std::mutex mutex_;
  Handshake handshake_;
  std::atomic<const Client*> last_writer_ = nullptr;
  std::list<Client> clients_;
  std::jthread acceptor_;
};

}  // namespace kilnsight::station
