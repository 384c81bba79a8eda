#include "station/adapters/handshake.hpp"

#include <algorithm>
#include <cmath>

namespace kilnsight::station {
namespace {

constexpr double kFullMembership = 10'000;
constexpr Duration kHeartbeat{250};
/// Far more than a line makes while a part can still be corrected.
constexpr std::size_t kRememberedReads = 100'000;

/// Codes are the register map's own, so that no change to an enum can move them.
std::uint16_t route_code(Route route) {
  switch (route) {
    case Route::accept:
      return input::accept;
    case Route::review:
      return input::review;
    case Route::resample:
      return input::resample;
    case Route::reject:
      return input::reject;
  }
  return input::no_verdict;
}

std::uint16_t reason_code(Reason reason) {
  constexpr std::array kInOrder = {
      Reason::good,         Reason::defect,         Reason::borderline,    Reason::ambiguous, Reason::rule,
      Reason::unfamiliar,   Reason::unreadable,     Reason::no_part,       Reason::exposure,  Reason::blur,
      Reason::missing_view, Reason::repeated_frame, Reason::damaged_frame, Reason::size,      Reason::shade};
  return std::ranges::find(kInOrder, reason) - kInOrder.begin() + 1;
}

void show_result(const Answer& answer, InputRegisters& registers) {
  registers[input::part_high] = answer.number >> 16;
  registers[input::part_low] = answer.number;
  registers[input::route] = input::no_verdict;
  if (answer.result == 0) return;
  registers[input::route] = input::not_driving;
  registers[input::attempt] = answer.attempt;
  registers[input::result_product] = answer.product;
  registers[input::result_high] = answer.result >> 16;
  registers[input::result_low] = answer.result;
  if (answer.shadow) return;
  registers[input::route] = route_code(answer.route);
  registers[input::reason] = reason_code(answer.reason);
  registers[input::class_number] = answer.class_index.value_or(-1) + 1;
  registers[input::good] = std::lround(answer.good * kFullMembership);
  registers[input::class_membership] = std::lround(answer.class_membership * kFullMembership);
  registers[input::grade] = answer.grade;
  registers[input::shade] = answer.shade;
  registers[input::calibre] = answer.calibre;
  registers[input::face] = answer.face;
  for (const auto& [high, side] :
       {std::pair(input::length_high, answer.length), std::pair(input::width_high, answer.width)}) {
    const auto thousandths = std::lround(side * 1000);
    registers.at(high) = thousandths >> 16;
    registers.at(high + 1) = thousandths;
  }
  registers[input::delta_e] = std::lround(std::min(answer.delta_e * 100, 65535.0));
}

}  // namespace

PlcRequests Handshake::write(const HoldingRegisters& written) {
  const unsigned risen = written[holding::control] & ~holding_[holding::control];
  if ((risen & holding::acknowledge) != 0 && has_results()) {
    result_read();
    results_.pop_front();
  }
  holding_ = written;
  if ((risen & holding::clear_overrun) != 0) overrun_ = false;

  PlcRequests requests{.acknowledge_alarms = (risen & holding::acknowledge_alarms) != 0};
  if ((risen & holding::change_product) != 0) {
    requests.product = written[holding::product];
    changed_.reset();
  }
  const PartNumber number = static_cast<PartNumber>(written[holding::part_high]) << 16 | written[holding::part_low];
  if ((risen & holding::trigger) != 0 && take_trigger(number)) requests.trigger = number;
  return requests;
}

bool Handshake::take_trigger(PartNumber number) {
  if (waiting_.contains(number)) {
    // Nothing can tell which of the two parts the image will show.
    waiting_[number] = true;
    overrun_ = true;
    return false;
  }
  // An old result under this number would be taken for the new part's. It is voided in place, since removing it could
  // turn an acknowledgement that is on its way against the next result.
  for (Answer& unread : results_) {
    if (unread.number != number) continue;
    unread = {.number = number};
    overrun_ = true;
  }
  if (in_flight() >= capacity_) {
    overrun_ = true;
    return false;
  }
  waiting_[number] = false;
  return true;
}

void Handshake::answer(const Answer& answer) {
  const auto trigger = waiting_.extract(answer.number);
  if (trigger) results_.push_back(trigger.mapped() ? Answer{.number = answer.number} : answer);
}

Correction Handshake::correct(RowId told, const Answer& worse) {
  const auto unacknowledged = std::ranges::find(results_, told, &Answer::result);
  const bool replaced = unacknowledged != results_.end();
  if (replaced) *unacknowledged = worse;
  const auto read = read_.find(told);
  if (read == read_.end()) return replaced ? Correction::in_time : Correction::missed;
  return read->second ? Correction::accept_was_read : Correction::missed;
}

void Handshake::result_read() {
  if (!shows_result()) return;
  const Answer& shown = results_.front();
  read_[shown.result] = shown.route == Route::accept && !shown.shadow;
  if (read_.size() > kRememberedReads) read_.erase(read_.begin());
}

void Handshake::product_changed(bool done) { changed_ = done; }

InputRegisters Handshake::input_registers(const Status& status) const {
  InputRegisters registers{};
  const auto raise = [&](input::StatusBit bit, bool on) { registers[input::status] |= static_cast<int>(on) << bit; };
  raise(input::online, status.online);
  raise(input::ready, status.working() && in_flight() < capacity_ && !is_set(holding::trigger));
  raise(input::trigger_seen, is_set(holding::trigger));
  raise(input::busy, !waiting_.empty());
  raise(input::result_valid, shows_result());
  raise(input::overrun, overrun_);
  raise(input::fault, !status.fault.empty());
  raise(input::shadow, status.setup.shadow);
  raise(input::alarm, !status.alarms.empty());
  raise(input::changed, is_set(holding::change_product) && changed_ == true);
  raise(input::refused, is_set(holding::change_product) && changed_ == false);

  registers[input::heartbeat] = status.last_tick.time_since_epoch() / kHeartbeat;
  for (const auto& [alarm, standing] : status.alarms) registers[input::alarms] |= 1 << static_cast<int>(alarm);
  registers[input::product] = status.setup.product_number();
  registers[input::in_flight] = in_flight();
  if (shows_result()) show_result(results_.front(), registers);
  return registers;
}

}  // namespace kilnsight::station
