#include "station/service/trigger_book.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "station/log.hpp"

namespace kilnsight::station {
namespace {

/// After so many parts in a row with one prefix, a file that has another is not from the line's camera.
constexpr int kSettledRun = 3;

std::string last_component(const std::string& id) { return id.substr(id.rfind('/') + 1); }

std::string prefix_of(const std::string& id) {
  const std::string name = last_component(id);
  return name.substr(0, name.find_first_of(kDigits));
}

bool is_worse(const Answer& answer, const Answer& than) {
  constexpr std::array kBestFirst = {Route::accept, Route::resample, Route::review, Route::reject};
  return std::pair(std::ranges::find(kBestFirst, answer.route), answer.grade) >
         std::pair(std::ranges::find(kBestFirst, than.route), than.grade);
}

}  // namespace

std::optional<PartNumber> part_number(const std::string& id) {
  const std::size_t first = id.find_first_of(kDigits, id.rfind('/') + 1);
  if (first == std::string::npos) return std::nullopt;
  PartNumber number = 0;
  const auto [end, error] = std::from_chars(id.data() + first, id.data() + id.size(), number);
  // In "17_2" either could be the part's, and a guess could give part 2 the verdict on part 17.
  if (error != std::errc() || id.find_first_of(kDigits, end - id.data()) != std::string::npos) return std::nullopt;
  return number;
}

bool TriggerBook::in_time_for(Instant triggered, Instant noticed) const {
  return settings_.modbus && noticed >= triggered - settings_.modbus->timeout;
}

bool TriggerBook::may_answer(const Arrival& arrival, std::optional<Instant> triggered) const {
  const std::optional<PartNumber> number = part_number(arrival.part);
  if (!number || arrival.old || (triggered && !in_time_for(*triggered, arrival.noticed))) return false;
  // Until the next trigger, it is a late shot of the part that has gone.
  const auto told = told_.find(*number);
  if (told != told_.end() && told->second.is_final && !(triggered && arrival.noticed >= *triggered)) return false;
  // A camera names its files as it will, but a program can give the bare number, and a person's test does not.
  if (arrival.source != kFolderSource)
    return last_component(arrival.part).find_first_not_of(kDigits) == std::string::npos;
  return prefix_run_ < kSettledRun || prefix_of(arrival.part) == usual_prefix_;
}

void TriggerBook::enter(const OpenPart& part, const Answer& answer, Instant now) {
  if (!settings_.modbus || !part.number) return;
  // This attempt has taken in the earlier one.
  for (auto [entry, end] = untold_.equal_range(answer.number); entry != end;) {
    const Answer& earlier = entry->second.answer;
    entry = earlier.part == part.id && earlier.route == Route::resample ? untold_.erase(entry) : std::next(entry);
  }
  Untold result{answer, part.may_answer, part.began, now};
  if (part.source == kFolderSource) result.prefix = prefix_of(part.id);
  if (part.awaited) {
    tell(result, now);
  } else if (!corrects(answer)) {
    untold_.emplace(answer.number, result);
  }
}

bool TriggerBook::corrects(const Answer& answer) {
  const auto found = told_.find(answer.number);
  if (found == told_.end() || !is_worse(answer, found->second.answer)) return false;
  Told& told = found->second;
  const bool in_time = events_.correct(std::exchange(told.answer, answer), answer) == Correction::in_time;
  if (in_time) told.is_final = answer.route != Route::resample;
  return in_time;
}

bool TriggerBook::answer_at_once(PartNumber number, Instant now) {
  const auto [first, end] = untold_.equal_range(number);
  const auto early = std::find_if(
      first, end, [&](const auto& entry) { return entry.second.may_answer && in_time_for(now, entry.second.began); });
  if (early == end) return false;
  tell(early->second, now);
  return true;
}

void TriggerBook::tell(Untold result, Instant now) {
  // If no file answered, the camera's names may have changed.
  prefix_run_ = result.prefix == usual_prefix_ ? std::min(prefix_run_ + 1, kSettledRun) : result.prefix ? 1 : 0;
  usual_prefix_ = result.prefix.value_or("");

  Answer& answer = result.answer;
  for (auto [entry, end] = untold_.equal_range(answer.number); entry != end; entry = untold_.erase(entry)) {
    const Untold& other = entry->second;
    if (!other.may_answer) {
      log_warning(
          fmt::format("{} has the number of trigger {}, but may not answer it: it is named otherwise than the "
                      "line's images, or the number was answered a moment before",
                      in_quotes(other.answer.part), answer.number));
    }
    if (is_worse(other.answer, answer)) answer = other.answer;
  }
  told_[answer.number] = {answer, now, answer.route != Route::resample};
  events_.answer(answer);
}

void TriggerBook::forget_old(Instant now) {
  if (!settings_.modbus) return;
  const Instant oldest = now - std::max(settings_.queue.retake_timeout, settings_.modbus->timeout);
  std::erase_if(untold_, [&](const auto& entry) { return entry.second.decided <= oldest; });
  std::erase_if(told_, [&](const auto& entry) { return entry.second.time <= oldest; });
}

}  // namespace kilnsight::station
