#include "station/service/service.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "station/journal/history.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

/// How late a deadline may be noticed.
constexpr Duration kClerkTick{20};

}  // namespace

Service::Service(StationSettings settings)
    : settings_(std::move(settings)),
      journal_(settings_.data),
      changeover_(settings_, journal_),
      monitor_(settings_, Clock::now()),
      incidents_(journal_, monitor_),
      housekeeper_(settings_, journal_, monitor_),
      teacher_(settings_, journal_, changeover_),
      line_(settings_, journal_, line_events()),
      last_result_(journal_.read(last_result)) {
  report_lost_results();
  report_missing_checks();
  line_.recover([this](const std::string& name) { return changeover_.product(name); }, Clock::now());
  threads_.emplace_back(&Service::run_clerk, this);
  for (int worker = 0; worker < settings_.queue.workers; ++worker) threads_.emplace_back(&Service::run_worker, this);
}

Service::~Service() { drain(); }

void Service::report_lost_results() {
  const std::optional<std::string> ids = journal_.read([](Database& db) { return recall(db, kLostKey); });
  if (!ids) return;
  incidents_.report(Alarm::lost_results,
                    fmt::format("Results {} are gone from the journal: it was emptied, damaged or restored.", *ids));
  journal_.write([](Database& db) { forget(db, kLostKey); });
}

LineEvents Service::line_events() {
  return {.image =
              [this](const Arrival& arrival, const Setup& setup, const Evidence& evidence) {
                monitor_.see_image(arrival, setup, evidence, Clock::now());
                recent_frames_.see_image(arrival, evidence);
              },
          .result =
              [this](const OpenPart& part, const Record& record, RowId id) {
                monitor_.see_result(part, record);
                recent_frames_.see_result(record, id);
                note_result(id);
              },
          .plc = {.answer =
                      [this](const Answer& answer) {
                        const std::scoped_lock lock(listener_mutex_);
                        if (listener_.answer) listener_.answer(answer);
                      },
                  .correct = std::bind_front(&Service::correct_answer, this)}};
}

Correction Service::correct_answer(const Answer& told, const Answer& worse) {
  const std::scoped_lock lock(listener_mutex_);
  const Correction correction = listener_.correct ? listener_.correct(told, worse) : Correction::missed;
  if (correction == Correction::accept_was_read) {
    incidents_.report(Alarm::withdrawn_accept,
                      fmt::format("The PLC read accept for part {}, but result {} for {} is {} ({}).", told.number,
                                  worse.result, in_quotes(worse.part), name_of(worse.route), name_of(worse.reason)));
  }
  return correction;
}

void Service::listen_for_answers(PlcEvents listener) {
  const std::scoped_lock lock(listener_mutex_);
  listener_ = std::move(listener);
}

void Service::listen_for_triggers(std::function<void(PartNumber)> listener) {
  const std::scoped_lock lock(listener_mutex_);
  trigger_listener_ = std::move(listener);
}

void Service::refuse_unless_working() const {
  if (draining_) throw Refusal(Refusal::Cause::busy, "the station is stopping");
  if (const std::string fault = housekeeper_.fault(); !fault.empty()) throw Refusal(Refusal::Cause::storage, fault);
}

bool Service::is_full() const { return queued_images_ >= settings_.queue.limit; }

void Service::refuse_unless_room() const {
  refuse_unless_working();
  if (is_full()) throw Refusal(Refusal::Cause::busy, "the queue is full");
}

void Service::check_room() const {
  const std::scoped_lock lock(mutex_);
  refuse_unless_room();
}

std::future<Receipt> Service::submit(Arrival arrival) {
  const std::scoped_lock lock(mutex_);
  refuse_unless_room();
  queue_.push_back({.time = Clock::now(), .image = {std::move(arrival), changeover_.current()}});
  ++queued_images_;
  changed_.notify_all();
  return queue_.back().receipt.get_future();
}

void Service::trigger(PartNumber number) {
  std::unique_lock lock(mutex_);
  refuse_unless_working();
  const Setup setup = changeover_.current();
  if (setup.product)
    queue_.push_back({.stage = Job::Stage::ready, .time = Clock::now(), .image = {.setup = setup}, .trigger = number});
  changed_.notify_all();
  lock.unlock();
  // Even with no product, since the first is taught from these frames.
  const std::scoped_lock listening(listener_mutex_);
  if (trigger_listener_) trigger_listener_(number);
  if (!setup.product) throw Refusal(Refusal::Cause::conflict, kNoProduct);
}

void Service::run_worker() {
  std::unique_lock lock(mutex_);
  while (true) {
    const auto next = std::ranges::find(queue_, Job::Stage::waiting, &Job::stage);
    if (next == queue_.end()) {
      if (draining_) return;
      changed_.wait(lock);
      continue;
    }
    Job& job = *next;
    job.stage = Job::Stage::analysing;
    lock.unlock();
    if (job.image.setup.product) analyse(job.image);
    teacher_.offer(job.image.arrival);
    lock.lock();
    job.stage = Job::Stage::ready;
    changed_.notify_all();
  }
}

void Service::report_missing_checks() {
  std::string message;
  const auto product = changeover_.current().product;
  for (const std::string& caution : product ? product->inspector.model().cautions() : Names()) {
    message += fmt::format("{}The {}.", message.empty() ? "" : " ", caution);
  }
  monitor_.report(Alarm::missing_checks, message);
}

void Service::run_clerk() {
  std::unique_lock lock(mutex_);
  const auto is_ready = [this] { return !queue_.empty() && queue_.front().stage == Job::Stage::ready; };
  while (!draining_ || !queue_.empty()) {
    Job* job = changed_.wait_for(lock, kClerkTick, is_ready) ? &queue_.front() : nullptr;
    last_tick_ = Clock::now();
    // The line's time stands at the oldest job: an image that came in time is not late for having been queued.
    const Instant line_time = queue_.empty() ? last_tick_ : queue_.front().time;
    monitor_.tick(last_tick_, line_time, is_full());
    lock.unlock();
    report_missing_checks();
    pass_time(line_time);
    if (job) carry_out(*job);
    lock.lock();
    if (job) queue_.pop_front();
  }
}

void Service::pass_time(Instant now) {
  try {
    line_.advance(now);
  } catch (const std::exception& error) {
    housekeeper_.write_failed(error.what());
  }
}

void Service::carry_out(Job& job) {
  if (job.trigger) {
    line_.trigger(*job.trigger, job.image.setup, job.time);
    return;
  }
  Receipt receipt;
  std::exception_ptr failure;
  try {
    if (job.image.setup.product) {
      receipt = line_.take(std::move(job.image), job.time);
      monitor_.see_latency(Clock::now() - job.time);
    } else {
      monitor_.hear_from(job.image.arrival, job.time);
      recent_frames_.see_image(job.image.arrival, {});
      receipt.state = Receipt::State::no_product;
    }
  } catch (const Refusal& refusal) {
    if (refusal.cause == Refusal::Cause::storage) housekeeper_.write_failed(refusal.what());
    failure = std::current_exception();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  // Its place is free before its sender hears, and may send the next.
  const std::scoped_lock lock(mutex_);
  --queued_images_;
  failure ? job.receipt.set_exception(failure) : job.receipt.set_value(std::move(receipt));
}

std::string Service::review(RowId inspection, const Review& review) {
  return add_result([&](Database& db) {
    return append_review(db, inspection, review, changeover_.recipe(product_of(db, inspection)).grading);
  });
}

std::string Service::undo_review(RowId inspection, const std::string& reviewer) {
  return add_result([&](Database& db) { return append_undo(db, inspection, reviewer); });
}

std::string Service::add_result(const std::function<StoredResult(Database&)>& append) {
  StoredResult result;
  journal_.write([&](Database& db) { result = append(db); });
  note_result(result.id);
  return result.json;
}

void Service::note_result(RowId id) {
  const std::scoped_lock lock(mutex_);
  last_result_ = std::max(last_result_, id);
}

std::optional<cv::Rect> Service::watched_region() const {
  if (const auto collected = teacher_.collected_capture()) return collected->region;
  const auto product = changeover_.current().product;
  return product ? product->inspector.recipe().capture.region : std::nullopt;
}

Status Service::status() const {
  const std::scoped_lock lock(mutex_);
  return {.online = !draining_,
          .fault = housekeeper_.fault(),
          .queued = queued_images_,
          .setup = changeover_.current(),
          .alarms = monitor_.alarms(),
          .last_result = last_result_,
          .last_tick = last_tick_};
}

void Service::drain() {
  std::vector<std::jthread> threads;
  const std::scoped_lock lock(mutex_);
  draining_ = true;
  changed_.notify_all();
  // They are joined as `threads` goes, which is after the lock.
  threads.swap(threads_);
}

}  // namespace kilnsight::station
