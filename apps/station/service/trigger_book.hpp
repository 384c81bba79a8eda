#pragma once

#include <functional>
#include <map>

#include "station/part.hpp"
#include "station/station_settings.hpp"

namespace kilnsight::station {

/// The number by which a PLC knows a part: the only run of digits in the last component of its id.
std::optional<PartNumber> part_number(const std::string& id);

struct PlcEvents {
  /// Exactly once for each trigger that is taken.
  std::function<void(const Answer&)> answer;
  /// A part that has been answered for has got a worse result. If that is `in_time`, the PLC sees it instead.
  std::function<Correction(const Answer& told, const Answer& worse)> correct;
};

/// What the PLC has been told of each part's number, and what it has yet to hear. For `queue.retake_seconds`, all that
/// carries one number is taken to be about one part. Any such result can make the part's answer worse, but only one
/// whose images were plainly taken for a trigger can answer it.
class TriggerBook {
 public:
  TriggerBook(const StationSettings& settings, PlcEvents events) : settings_(settings), events_(std::move(events)) {}

  /// Whether an image seen at `noticed` can belong to a trigger at `triggered`.
  bool in_time_for(Instant triggered, Instant noticed) const;
  /// Whether the image may answer the trigger with its number that came at `triggered`, or else one that is to come.
  bool may_answer(const Arrival& arrival, std::optional<Instant> triggered) const;

  /// Takes a part's new result. It goes to the PLC if the part is awaited.
  void enter(const OpenPart& part, const Answer& answer, Instant now);
  /// Answers a new trigger from the results that came before it, if one of them may.
  bool answer_at_once(PartNumber number, Instant now);
  void forget_old(Instant now);

 private:
  struct Untold {
    Answer answer;
    bool may_answer = false;
    Instant began;
    Instant decided;
    /// Of a file's name.
    std::optional<std::string> prefix;
  };

  struct Told {
    Answer answer;
    Instant time;
    /// Whether the PLC has no reason to shoot the part again.
    bool is_final = false;
  };

  /// Answers with the worst of `result` and the untold ones of its number.
  void tell(Untold result, Instant now);
  bool corrects(const Answer& answer);

  const StationSettings& settings_;
  PlcEvents events_;
  std::multimap<PartNumber, Untold> untold_;
  std::map<PartNumber, Told> told_;
  /// What stood before the number in the last files to answer a trigger, and in how many in a row.
  std::string usual_prefix_;
  int prefix_run_ = 0;
};

}  // namespace kilnsight::station
