#include "station/service/housekeeper.hpp"

#include <fmt/core.h>

#include "station/journal/retention.hpp"

namespace kilnsight::station {
namespace {

constexpr Duration kBetweenRounds{1000};
constexpr Duration kBetweenBatches{20};
/// A trial write is as large as a result with a small image, so that a few spare bytes do not pass for room.
constexpr std::int64_t kTrialBytes = kMegabyte;

std::string jump_words(Timestamp jump) {
  return fmt::format("The clock has jumped {} by {:.0f} days. Retention keeps to the time before. Check the date.",
                     jump > 0 ? "forward" : "back", std::abs(static_cast<double>(jump)) / kDay);
}

}  // namespace

Housekeeper::Housekeeper(const StationSettings& settings, Journal& journal, Monitor& monitor)
    : settings_(settings),
      journal_(journal),
      monitor_(monitor),
      clock_(journal.read(last_believed_time).value_or(timestamp_now()), timestamp_now(), Clock::now()) {
  make_round();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

std::string Housekeeper::fault() const {
  const std::scoped_lock lock(mutex_);
  return fault_;
}

void Housekeeper::write_failed(const std::string& why) {
  set_fault(fmt::format("No part is taken, because results cannot be recorded ({}).", why));
}

void Housekeeper::set_fault(const std::string& fault) {
  const std::scoped_lock lock(mutex_);
  fault_ = fault;
  if (!fault.empty()) monitor_.report(Alarm::disk, fault);
}

void Housekeeper::run(const std::stop_token& stop) {
  for (bool more = false;; more = make_round()) {
    std::unique_lock lock(mutex_);
    if (stopped_.wait_for(lock, stop, more ? kBetweenBatches : kBetweenRounds, [&] { return stop.stop_requested(); })) {
      return;
    }
  }
}

Timestamp Housekeeper::read_clock() {
  const ClockWatch::Reading reading = clock_.read(timestamp_now(), Clock::now());
  monitor_.report(Alarm::clock, reading.jump ? jump_words(*reading.jump) : "");
  if (std::abs(reading.believed - noted_time_) >= kMinute) {
    journal_.write([&](Database& db) {
      if (reading.leapt_at) count_ages_from(db, *reading.leapt_at);
      note_believed_time(db, reading.believed);
    });
    noted_time_ = reading.believed;
  }
  return reading.believed;
}

bool Housekeeper::make_round() try {
  journal_.check_whole();
  const Timestamp now = read_clock();
  const StorageSettings& limits = settings_.storage;
  bool more = false;
  std::int64_t kept = 0;
  journal_.write([&](Database& db) {
    more = prune(db, limits, now);
    kept = image_bytes(db);
  });
  const auto free = static_cast<std::int64_t>(std::filesystem::space(settings_.data).available);
  if (free < limits.stop_free_bytes) {
    set_fault("No part is taken, because the disk is full.");
    return more;
  }
  if (!fault().empty()) {
    journal_.write([](Database& db) { db.run("REPLACE INTO state VALUES ('trial', zeroblob(?))", kTrialBytes); });
    journal_.write([](Database& db) { forget(db, "trial"); });
    set_fault("");
  }
  std::string warning;
  if (!more && kept > limits.image_bytes) warning = "Open reviews and labelled images alone are over storage.image_gb.";
  if (free < limits.warn_free_bytes) {
    warning = fmt::format("The disk has under {:g} GB free.", static_cast<double>(limits.warn_free_bytes) / kGigabyte);
  }
  // A write may have failed since the trial, and its alarm must stand.
  const std::scoped_lock lock(mutex_);
  if (fault_.empty()) monitor_.report(Alarm::disk, warning);
  return more;
} catch (const std::exception& error) {
  write_failed(error.what());
  return false;
}

}  // namespace kilnsight::station
