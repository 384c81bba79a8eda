#pragma once

#include <modbus.h>

#include <array>
#include <cstdint>
#include <optional>

namespace kilnsight::station {

/// One Modbus TCP request. It is framed by the length in its header: libmodbus goes by the function code, so it loses
/// step at a function that it does not know, and then throws away the requests that wait behind.
class ModbusRequest {
 public:
  /// Waits for the next one, however long its pieces take, and passes over frames of other protocols. Unset once the
  /// connection has ended, or holds something with no length that Modbus allows.
  static std::optional<ModbusRequest> receive(int socket);

  /// The exception code with which to refuse it; unset if libmodbus can be left to reply.
  std::optional<int> exception() const;
  bool is_write() const;
  /// Whether it asks for the input register at this address, or for any behind it.
  bool reads_input_from(int address) const;

  const std::uint8_t* data() const { return bytes_.data(); }
  int size() const;

 private:
  int function() const;
  int word(int offset) const { return bytes_.at(offset) << 8 | bytes_.at(offset + 1); }

  std::array<std::uint8_t, MODBUS_TCP_MAX_ADU_LENGTH> bytes_{};
};

}  // namespace kilnsight::station
