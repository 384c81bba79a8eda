#pragma once

#include <list>

#include "station/journal/intake.hpp"
#include "station/journal/journal.hpp"
#include "station/journal/open_parts.hpp"
#include "station/service/fixed_ids.hpp"
#include "station/service/trigger_book.hpp"

namespace kilnsight::station {

/// Told of what happens on the line, each time only after it is on disk.
struct LineEvents {
  std::function<void(const Arrival&, const Setup&, const Evidence&)> image;
  std::function<void(const OpenPart&, const Record&, RowId result)> result;
  PlcEvents plc;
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
  /// Decides the parts whose time is up, and sends those that were not shot again to review.
  void advance(Instant now);

 private:
  using Parts = std::list<OpenPart>;

  std::optional<Receipt> repeat_request(const Analysed& image);
  Parts::iterator find_part(const Analysed& image, bool fixed_id, Instant now);
  /// Why the image is not of the attempt that the part is gathering; empty if it is.
  std::string why_apart(const OpenPart& part, const Arrival& arrival, bool fixed_id) const;
  /// Gives the part as it is after the image, without changing `known`.
  OpenPart joined(Parts::iterator known, Analysed& image, Instant now);
  /// Writes the part, with its verdict if `decide` is set, and only then replaces `known` and tells anyone.
  Receipt commit(Parts::iterator known, OpenPart part, const Analysed* image, bool decide, Instant now);

  const StationSettings& settings_;
  Journal& journal_;
  LineEvents events_;
  Parts parts_;
  TriggerBook triggers_;
  Pace pace_;
};

}  // namespace kilnsight::station
