#pragma once

#include <deque>
#include <future>

#include "station/journal/reviews.hpp"
#include "station/service/changeover.hpp"
#include "station/service/housekeeper.hpp"
#include "station/service/incidents.hpp"
#include "station/service/line.hpp"
#include "station/service/recent_frames.hpp"
#include "station/service/status.hpp"
#include "station/teach/teacher.hpp"

namespace kilnsight::station {

inline constexpr const char* kNoProduct = "no product is running: teach one on the page";

/// The station, less its protocols. Images and triggers join one queue. Workers analyse images side by side; a clerk
/// then takes everything in its order of arrival to the Line, which records it. Any thread may call any method.
class Service {
 public:
  /// Throws InputError.
  explicit Service(StationSettings settings);
  ~Service();

  /// Throws Refusal if `submit` would, so that a caller need not fetch an image in vain.
  void check_room() const;
  /// Both this and the future throw Refusal, and then nothing has been recorded.
  std::future<Receipt> submit(Arrival arrival);

  /// The listener must be quick, and not call the service.
  void listen_for_answers(PlcEvents listener);
  /// The same goes for this one, which hears of each trigger once it is in the queue.
  void listen_for_triggers(std::function<void(PartNumber)> listener);
  /// Throws Refusal if the station is stopping, cannot record or has no product.
  void trigger(PartNumber number);

  /// Both give the new result's JSON, and throw Refusal.
  std::string review(RowId inspection, const Review& review);
  std::string undo_review(RowId inspection, const std::string& reviewer);

  /// Where in its frames a free-running camera looks for parts: the region of the product that is being collected, or
  /// else of the running one.
  std::optional<cv::Rect> watched_region() const;

  Status status() const;
  /// Takes nothing more, and returns when all that was taken is on disk.
  void drain();

  const StationSettings& settings() const { return settings_; }
  Journal& journal() { return journal_; }
  Changeover& changeover() { return changeover_; }
  Monitor& monitor() { return monitor_; }
  Incidents& incidents() { return incidents_; }
  RecentFrames& recent_frames() { return recent_frames_; }
  Teacher& teacher() { return teacher_; }

 private:
  /// An image, or a trigger.
  struct Job {
    enum class Stage { waiting, analysing, ready };
    Stage stage = Stage::waiting;
    Instant time;
    Analysed image;
    std::optional<PartNumber> trigger;
    std::promise<Receipt> receipt;
  };

  void report_lost_results();
  LineEvents line_events();
  Correction correct_answer(const Answer& told, const Answer& worse);
  void refuse_unless_working() const;
  void refuse_unless_room() const;
  bool is_full() const;
  void run_worker();
  void report_missing_checks();
  void run_clerk();
  void carry_out(Job& job);
  void pass_time(Instant now);
  std::string add_result(const std::function<StoredResult(Database&)>& append);
  void note_result(RowId id);

  const StationSettings settings_;
  Journal journal_;
  Changeover changeover_;
  Monitor monitor_;
  Incidents incidents_;
  Housekeeper housekeeper_;
  RecentFrames recent_frames_;
  Teacher teacher_;
  Line line_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  /// A deque leaves its jobs in place, so each is worked on with the lock released.
  std::deque<Job> queue_;
  int queued_images_ = 0;
  bool draining_ = false;
  RowId last_result_ = 0;
  Instant last_tick_ = Clock::now();

  std::mutex listener_mutex_;
  PlcEvents listener_;
  std::function<void(PartNumber)> trigger_listener_;
  std::vector<std::jthread> threads_;
};

}  // namespace kilnsight::station
