#pragma once

#include <list>
#include <map>

#include "journal/intake.hpp"
#include "journal/journal.hpp"
#include "journal/open_parts.hpp"
#include "station_settings.hpp"

namespace kilnsight::station {

/// An arrival with what was found in it.
struct Analysed {
  Arrival arrival;
  Setup setup;
  Fingerprint content = 0;
  std::vector<Evidence> pages;
};

/// Fills in the part's id, the fingerprint and the evidence. This is the slow step, and any thread may take it.
void analyse(Analysed& image);

/// The number by which a PLC knows a part: the only run of digits in the last component of its id.
std::optional<PartNumber> part_number(const std::string& id);

/// Told of what happens on the line, each time only after it is on disk.
struct LineEvents {
  std::function<void(const Arrival&, const Setup&, const Evidence&)> image;
  std::function<void(const OpenPart&, const Record&, RowId result)> result;
  /// Exactly once for each trigger.
  std::function<void(const Answer&)> answer;
};

/// Turns images, triggers and the passing of time into results. One thread calls it, in the order in which these
/// happened and with their own times, so that a long queue changes no verdict. Each call is one transaction: if the
/// journal refuses it, the call throws and the line is as it was.
class Line {
 public:
  Line(const StationSettings& settings, Journal& journal, LineEvents events);

  /// Takes up the parts that were open when the station last stopped.
  void recover(const FindProduct& find_product, Instant now);

  Receipt take(Analysed image, Instant now);
  /// A PLC asks about a part. Never throws.
  void trigger(PartNumber number, const Setup& setup, Instant now);
  /// Decides the parts whose time is up, and forgets those that were not shot again.
  void advance(Instant now);

 private:
  using Parts = std::list<OpenPart>;

  /// The result of a part that no trigger has asked about yet.
  struct EarlyAnswer {
    Answer answer;
    std::string part;
    Instant began;
  };

  std::optional<Receipt> repeat_request(const Analysed& image);
  Parts::iterator find_part(const Analysed& image, Instant now);
  /// Gives the part as it is after the image, without changing `known`.
  OpenPart joined(Parts::iterator known, Analysed& image, Instant now);
  /// Writes the part, with its verdict if `decide` is set, and only then replaces `known` and tells anyone.
  Receipt commit(Parts::iterator known, OpenPart part, const Analysed* image, bool decide, Instant now);
  void offer_answer(OpenPart& part, const Answer& answer);
  /// Whether an image seen at `noticed` can belong to a trigger at `triggered`.
  bool in_time_for(Instant triggered, Instant noticed) const;

  const StationSettings& settings_;
  Journal& journal_;
  LineEvents events_;
  Parts parts_;
  std::map<PartNumber, EarlyAnswer> early_;
};

}  // namespace kilnsight::station
