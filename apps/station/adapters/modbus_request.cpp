#include "station/adapters/modbus_request.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <span>

namespace kilnsight::station {
namespace {

/// Where each field starts. The length counts the bytes from the unit id on.
namespace field {
enum Offset { protocol = 2, length = 4, unit = 6, function = 7, address = 8, count = 10, byte_count = 12, values = 13 };
}

bool receive_all(int socket, std::span<std::uint8_t> room) {
  while (!room.empty()) {
    const ssize_t size = ::recv(socket, room.data(), room.size(), 0);
    if (size < 0 && errno == EINTR) continue;
    if (size <= 0) return false;
    room = room.subspan(size);
  }
  return true;
}

}  // namespace

std::optional<ModbusRequest> ModbusRequest::receive(int socket) {
  while (true) {
    ModbusRequest request;
    const std::span bytes(request.bytes_);
    if (!receive_all(socket, bytes.first(field::unit))) return std::nullopt;
    if (request.size() <= field::function || request.size() > std::ssize(bytes)) return std::nullopt;
    if (!receive_all(socket, bytes.subspan(field::unit, request.word(field::length)))) return std::nullopt;
    if (request.word(field::protocol) == 0) return request;
  }
}

int ModbusRequest::size() const { return field::unit + word(field::length); }

int ModbusRequest::function() const { return bytes_[field::function]; }

std::optional<int> ModbusRequest::exception() const {
  const int count = word(field::count);
  const auto has_words = [&](int words) { return size() == field::address + 2 * words; };
  bool well_formed = false;
  switch (function()) {
    case MODBUS_FC_READ_HOLDING_REGISTERS:
    case MODBUS_FC_READ_INPUT_REGISTERS:
      well_formed = has_words(2) && count >= 1 && count <= MODBUS_MAX_READ_REGISTERS;
      break;
    case MODBUS_FC_WRITE_SINGLE_REGISTER:
      well_formed = has_words(2);
      break;
    case MODBUS_FC_MASK_WRITE_REGISTER:
      well_formed = has_words(3);
      break;
    case MODBUS_FC_WRITE_MULTIPLE_REGISTERS:
      well_formed = count >= 1 && bytes_[field::byte_count] == 2 * count && size() == field::values + 2 * count;
      break;
    default:
      return MODBUS_EXCEPTION_ILLEGAL_FUNCTION;
  }
  return well_formed ? std::nullopt : std::optional<int>(MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE);
}

bool ModbusRequest::is_write() const {
  return function() != MODBUS_FC_READ_HOLDING_REGISTERS && function() != MODBUS_FC_READ_INPUT_REGISTERS;
}

bool ModbusRequest::reads_input_from(int address) const {
  return function() == MODBUS_FC_READ_INPUT_REGISTERS && word(field::address) + word(field::count) > address;
}

}  // namespace kilnsight::station
