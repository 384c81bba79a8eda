#include "station/service/line.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/images/encoders.hpp"
#include "station/journal/results.hpp"
#include "station/refusal.hpp"
#include "station/service/attempts.hpp"

namespace kilnsight::station {
namespace {

constexpr Duration kRetryAfterFailure{1000};

/// A sub-folder may be a day's or an hour's, and no two cameras give the same noise, so the hot folder is one camera.
std::string camera_key(const Arrival& arrival) {
  return arrival.source + "/" + (arrival.source == kFolderSource ? "" : arrival.camera);
}

Fingerprint request_print(const Analysed& image) {
  return fingerprint(image.arrival.view, fingerprint(image.arrival.part, image.content));
}

void note_arrival(Database& db, const Analysed& image, const OpenPart& part, RowId result, int recent_frames) {
  const Arrival& arrival = image.arrival;
  if (arrival.file) note_file(db, arrival.name, *arrival.file);
  if (!arrival.idempotency_key.empty()) {
    note_request(db, arrival.idempotency_key, request_print(image), part.row, result);
  }
  for (const Evidence& page : image.pages) {
    if (page.fault != Reason::unreadable && arrival.failure.empty())
      note_frame(db, camera_key(arrival), image.content, page.digest, recent_frames * views_needed(part));
  }
}

/// By the image's content: every fiftieth part could always come from the same cavity of a mould.
bool chosen_for_audit(Fingerprint chance, double share) {
  constexpr std::uint64_t kScale = 1'000'000;
  return static_cast<double>(static_cast<std::uint64_t>(chance) % kScale) < share * kScale;
}

bool same_model(const Setup& a, const Setup& b) {
  return a.product->name == b.product->name && a.product->inspector.model().id() == b.product->inspector.model().id();
}

/// A part can outstay its time while the journal fails. By then its id or number may be another part's.
bool is_over(const OpenPart& part, Instant now) { return part.lapsed || part.deadline <= now; }

Receipt waiting_receipt(const OpenPart& part) {
  return {
      .state = Receipt::State::waiting, .part = part.id, .views = views_come(part), .views_needed = views_needed(part)};
}

}  // namespace

Line::Line(const StationSettings& settings, Journal& journal, LineEvents events)
    : settings_(settings),
      journal_(journal),
      events_(std::move(events)),
      triggers_(settings, events_.plc),
      pace_(settings.queue.together) {}

void Line::recover(const FindProduct& find_product, Instant now) {
  const auto load = [&](Database& db) {
    return load_open_parts(db, find_product, settings_.queue.retake_timeout, now);
  };
  for (OpenPart& part : journal_.read(load)) {
    if (part.collecting) part.deadline = std::min(part.deadline, now + settings_.queue.view_timeout);
    part.began = kBeforeStart;
    part.may_answer = false;
    parts_.push_back(std::move(part));
  }
}

Receipt Line::take(Analysed image, Instant now) {
  if (image.arrival.may_grow && image.pages.back().fault == Reason::unreadable) return {};
  if (std::optional<Receipt> earlier = repeat_request(image)) return *earlier;

  bool fixed_id = false;
  if (image.setup.product->inspector.recipe().parts.views > 1) {
    journal_.write([&](Database& db) { fixed_id = has_fixed_id(db, image); });
  }
  auto known = find_part(image, fixed_id, now);
  if (const std::string why = known == parts_.end() ? "" : why_apart(*known, image.arrival, fixed_id); !why.empty()) {
    // What has come so far was an attempt with a view missing.
    OpenPart ended = *known;
    ended.remark = why;
    commit(known, std::move(ended), nullptr, true, now);
    known = find_part(image, fixed_id, now);
  }
  OpenPart part = joined(known, image, now);
  if (fixed_id) pace_.see(part.id, part.shots.back().view, image.arrival.noticed);
  const bool complete = views_come(part) >= views_needed(part);
  return commit(known, std::move(part), &image, complete, now);
}

std::optional<Receipt> Line::repeat_request(const Analysed& image) {
  const std::string& key = image.arrival.idempotency_key;
  if (key.empty()) return std::nullopt;
  std::optional<KnownRequest> request;
  journal_.write([&](Database& db) { request = find_request(db, key); });
  if (!request) return std::nullopt;
  if (request->content != request_print(image)) {
    throw Refusal(Refusal::Cause::conflict, "this idempotency key was used for another image or part");
  }
  if (!request->json.empty()) return Receipt{.state = Receipt::State::decided, .json = request->json};
  const auto part = std::ranges::find(parts_, request->open_part, &OpenPart::row);
  if (part == parts_.end()) throw Refusal(Refusal::Cause::conflict, "the result for this idempotency key has expired");
  return waiting_receipt(*part);
}

Line::Parts::iterator Line::find_part(const Analysed& image, bool fixed_id, Instant now) {
  const Arrival& arrival = image.arrival;
  // After a changeover, an id that comes again is a part of the new product.
  const auto can_join = [&](const OpenPart& part) {
    return !is_over(part, now) && (part.collecting || same_model(part.setup, image.setup));
  };
  const std::optional<PartNumber> number = part_number(arrival.part);
  const auto triggered = std::ranges::find_if(parts_, [&](const OpenPart& part) {
    return part.triggered && part.number == number && triggers_.may_answer(arrival, part.triggered) && can_join(part);
  });
  if (triggered != parts_.end()) return triggered;
  // Under a fixed id nothing tells a retake from the next part, whose views must not be made up from this one's.
  return std::ranges::find_if(parts_, [&](const OpenPart& part) {
    return !part.triggered && part.id == arrival.part && can_join(part) && (part.collecting || !fixed_id);
  });
}

std::string Line::why_apart(const OpenPart& part, const Arrival& arrival, bool fixed_id) const {
  if (!part.collecting) return "";
  const std::string view = view_of(part, arrival);
  if (has_come(part, view)) return fmt::format("the view {} came twice", in_quotes(view));
  if (!fixed_id || part.triggered || pace_.came_together(part.began, arrival.noticed)) return "";
  return fmt::format("every part has this id, and no other view came within {} ms", pace_.spread().count());
}

OpenPart Line::joined(Parts::iterator known, Analysed& image, Instant now) {
  const Arrival& arrival = image.arrival;
  OpenPart part = known == parts_.end() ? OpenPart() : *known;
  if (!part.collecting) {
    begin_attempt(part, image.setup, arrival.noticed);
    part.deadline = now + settings_.queue.view_timeout;
  } else if (!same_model(part.setup, image.setup)) {
    image.setup = part.setup;
    analyse(image);
  }
  if (part.shots.empty()) part.id = arrival.part;
  part.source = arrival.source;
  part.began = std::min(part.began, arrival.noticed);
  if (!arrival.old) part.number = part_number(arrival.part);
  if (!part.triggered && !triggers_.may_answer(arrival, std::nullopt)) part.may_answer = false;

  add_shots(part, view_of(part, arrival), image.pages);
  journal_.write([&](Database& db) {
    for (Shot& shot : std::span(part.shots).last(image.pages.size())) {
      std::optional<Evidence> stale = find_stale(db, camera_key(arrival), image.content, shot.evidence);
      shot.stale = stale.has_value();
      if (stale) shot.evidence = std::move(*stale);
    }
  });
  return part;
}

Receipt Line::commit(Parts::iterator known, OpenPart part, const Analysed* image, bool decide, Instant now) {
  std::optional<Record> record;
  if (decide) {
    record = decide_part(part);
    part.collecting = false;
    part.deadline = now + settings_.queue.retake_timeout;
  }
  const bool stays_open = !record || record->route == Route::resample;
  const bool keep_images = !record || record->route != Route::accept ||
                           (image && chosen_for_audit(image->content, settings_.storage.audit_share));
  // Pixels are packed only if they are kept, and before the journal is locked.
  const bool packs = image && keep_images && !image->arrival.pixels.empty();
  const std::string packed = packs ? lossless_file(image->arrival.pixels, encode_tiff) : "";
  StoredResult result;
  journal_.write([&](Database& db) {
    if (image && keep_images) {
      const RowId stored = store_image(db, packs ? packed : image->arrival.bytes);
      std::for_each(part.shots.end() - std::ssize(image->pages), part.shots.end(),
                    [&](Shot& shot) { shot.image = stored; });
    }
    if (record) {
      result = append_inspection(db, settings_.name, part, *record, keep_images);
      answer_requests(db, part.row, result.id);
    }
    stays_open ? save_open_part(db, part) : drop_open_part(db, part.row);
    if (image) note_arrival(db, *image, part, result.id, settings_.queue.recent_frames);
  });

  if (image) events_.image(image->arrival, image->setup, part.shots.back().evidence);
  if (record) {
    events_.result(part, *record, result.id);
    if (!part.abandoned) triggers_.enter(part, answer_for(part, *record, result.id), now);
    part.awaited = false;
  }
  Receipt receipt = record ? Receipt{.state = Receipt::State::decided, .json = result.json} : waiting_receipt(part);
  if (known != parts_.end()) parts_.erase(known);
  if (stays_open) parts_.push_back(std::move(part));
  return receipt;
}

void Line::trigger(PartNumber number, const Setup& setup, Instant now) {
  auto part = std::ranges::find_if(parts_, [&](const OpenPart& open) {
    return open.number == number && open.may_answer && !is_over(open, now) &&
           (open.collecting ? triggers_.in_time_for(now, open.began) : same_model(open.setup, setup));
  });
  const bool more_is_coming = part != parts_.end() && part->collecting;
  if (!more_is_coming && triggers_.answer_at_once(number, now)) {
    if (part != parts_.end()) part->triggered = now;
    return;
  }
  if (part == parts_.end()) part = parts_.insert(part, {.id = std::to_string(number), .number = number});
  if (!part->collecting) {
    begin_attempt(*part, setup, now);
    part->source = "modbus";
  }
  part->triggered = now;
  part->awaited = true;
  part->deadline = now + settings_.modbus.value().timeout;
}

void Line::advance(Instant now) {
  triggers_.forget_old(now);
  const auto is_due = [&](const OpenPart& part) { return part.deadline <= now; };
  for (auto part = std::ranges::find_if(parts_, is_due); part != parts_.end();
       part = std::ranges::find_if(parts_, is_due)) {
    try {
      OpenPart due = *part;
      due.abandoned = !due.collecting;
      if (due.abandoned) due.remark = "the part was not shot again in time";
      commit(part, std::move(due), nullptr, true, now);
    } catch (const std::exception&) {
      if (std::exchange(part->awaited, false)) events_.plc.answer({.number = part->number.value_or(0)});
      part->lapsed = true;
      part->deadline = now + kRetryAfterFailure;
      throw;
    }
  }
}

}  // namespace kilnsight::station
