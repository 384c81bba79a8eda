#pragma once

#include <array>
#include <deque>
#include <map>

#include "station/service/status.hpp"

// The register map, which docs/connecting.md describes. Numbers of 32 bits have their high word first.
namespace kilnsight::station {

/// Holding registers, which the PLC writes.
namespace holding {
enum Register { control, part_high, part_low, product, count };
enum Control : std::uint16_t {
  trigger = 1,
  acknowledge = 2,
  change_product = 4,
  clear_overrun = 8,
  acknowledge_alarms = 16
};
}  // namespace holding

/// Input registers, which the PLC reads.
namespace input {
enum Register {
  status,
  heartbeat,
  alarms,
  product,
  in_flight,
  part_high,
  part_low,
  route,
  reason,
  class_number,
  good,
  class_membership,
  attempt,
  result_product,
  result_high,
  result_low,
  grade,
  shade,
  calibre,
  face,
  length_high,
  length_low,
  width_high,
  width_low,
  delta_e,
  count
};
enum StatusBit { online, ready, trigger_seen, busy, result_valid, overrun, fault, shadow, alarm, changed, refused };
enum RouteCode : std::uint16_t { none, accept, review, resample, reject, not_driving, no_verdict };
}  // namespace input

using HoldingRegisters = std::array<std::uint16_t, holding::count>;
using InputRegisters = std::array<std::uint16_t, input::count>;

/// What a write asks of the service, in this order.
struct PlcRequests {
  bool acknowledge_alarms = false;
  std::optional<int> product;
  std::optional<PartNumber> trigger;
};

/// The PLC's handshake, with no socket in it. Commands act on a rising edge, and each is confirmed by a bit that stays
/// up until the command falls, so nothing depends on how fast either side polls. For one thread at a time.
class Handshake {
 public:
  explicit Handshake(int capacity) : capacity_(capacity) {}

  PlcRequests write(const HoldingRegisters& written);
  /// Each request gets one of these in reply.
  void answer(const Answer& answer);
  void product_changed(bool done);
  /// Puts a worse result in the place of one that has not been acknowledged.
  Correction correct(RowId told, const Answer& worse);
  /// Someone has read the result's registers, and may act on them before acknowledging.
  void result_read();

  const HoldingRegisters& holding_registers() const { return holding_; }
  InputRegisters input_registers(const Status& status) const;
  bool has_results() const { return !results_.empty(); }

 private:
  bool is_set(holding::Control bit) const { return (holding_[holding::control] & bit) != 0; }
  bool shows_result() const { return has_results() && !is_set(holding::acknowledge); }
  int in_flight() const { return static_cast<int>(waiting_.size() + results_.size()); }
  bool take_trigger(PartNumber number);

  int capacity_;
  HoldingRegisters holding_{};
  /// Triggers with no answer yet, and whether a second part has claimed the same number.
  std::map<PartNumber, bool> waiting_;
  std::deque<Answer> results_;
  /// The last results that were read while they waited, and of those, whether each said `accept`.
  std::map<RowId, bool> read_;
  bool overrun_ = false;
  /// Whether the changeover that was asked for took place; unset until it is known.
  std::optional<bool> changed_;
};

}  // namespace kilnsight::station
