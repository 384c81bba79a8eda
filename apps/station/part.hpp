#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kilnsight/pipeline/inspector.hpp"
#include "station/clock.hpp"

// What passes between the adapters, the service and the journal.
namespace kilnsight::station {

/// Of a row in the journal; 0 is none.
using RowId = std::int64_t;
using Fingerprint = std::int64_t;
/// What a PLC calls a part.
using PartNumber = std::uint32_t;

inline constexpr const char* kDigits = "0123456789";
inline constexpr const char* kFolderSource = "folder";
inline constexpr const char* kCameraSource = "camera";

struct Product {
  std::string name;
  int number = 0;
  Inspector inspector;
  /// The model file that the settings name, or else the running version's.
  std::filesystem::path file;
};

/// What the line is running. A part keeps the one that it arrived under.
struct Setup {
  /// Null at a station that has yet to be taught one. No part is then judged.
  std::shared_ptr<const Product> product;
  std::string lot;
  bool shadow = false;

  std::string product_name() const { return product ? product->name : ""; }
  int product_number() const { return product ? product->number : 0; }
};

/// One version of a file in the hot folder. Times are in nanoseconds.
struct FileVersion {
  std::int64_t size = 0;
  std::int64_t modified = 0;
  std::int64_t changed = 0;
  Fingerprint content = 0;
};

/// An image as an adapter hands it in.
struct Arrival {
  /// "http", "folder" or "camera".
  std::string source;
  /// One of these two: an image file, or pixels as Inspector::analyse takes them, which nobody may write to any more.
  std::string bytes;
  cv::Mat pixels;
  /// Why there are neither, as when its file could not be read.
  std::string failure;
  Reason failure_reason = Reason::unreadable;
  std::string camera;
  /// Either may be empty, but not both: a part's id follows from the file's name.
  std::string name;
  std::string part;
  /// Equal for shots of one view; if empty, the name tells the view, or else the order.
  std::string view;
  std::string idempotency_key;
  /// When the station first saw it; kBeforeStart if that is not known.
  Instant noticed = Clock::now();
  /// Whether it may have been taken long before that, of an earlier part with the same number.
  bool old = false;
  /// Noted with the result, so that this file is not inspected again.
  std::optional<FileVersion> file;
  /// Whether a file that cannot be decoded may yet be completed.
  bool may_grow = false;
};

inline constexpr Instant kBeforeStart = Instant::min();

/// What became of an arrival. It is on disk if it is `decided` or `waiting`.
struct Receipt {
  enum class State { decided, waiting, incomplete, no_product };
  State state = State::incomplete;
  /// The result's JSON, once the part is decided.
  std::string json;
  /// While it waits for more views.
  std::string part;
  int views = 0;
  int views_needed = 0;
};

/// One frame of a part.
struct Shot {
  std::string view;
  int attempt = 1;
  Evidence evidence;
  RowId image = 0;
  /// Whether some or all of it is left from an earlier frame.
  bool stale = false;
};

/// A part that has no final route yet.
struct OpenPart {
  RowId row = 0;
  std::string id;
  std::string source;
  Setup setup;
  /// Oldest first.
  std::vector<Shot> shots;
  int attempt = 0;
  /// Whether `attempt` is gathering its views; if not, it ended in `resample`.
  bool collecting = false;
  Instant began;
  Instant deadline;

  /// What its next result's `detail` ends with.
  std::string remark;
  /// Whether it ended in `resample`, and its time ran out with no other attempt.
  bool abandoned = false;

  /// Unset while all its shots are old, since they may be of an earlier part with the same number.
  std::optional<PartNumber> number;
  /// When a PLC last asked about it, and whether it is still owed an answer.
  std::optional<Instant> triggered;
  bool awaited = false;
  /// Whether all of its shots were plainly taken for a trigger.
  bool may_answer = true;
  /// Whether its time ran out while the station was down or could not record, so that no later image may join it.
  bool lapsed = false;
};

/// A result as a PLC needs it.
struct Answer {
  PartNumber number = 0;
  std::string part;
  /// 0 if the result could not be recorded; the other fields then mean nothing.
  RowId result = 0;
  Route route = Route::resample;
  Reason reason = Reason::unreadable;
  /// Index into Model::classes().
  std::optional<int> class_index;
  double good = 0;
  double class_membership = 0;
  int attempt = 0;
  int product = 0;
  bool shadow = false;
  /// Each from 1, in the order of the recipe or the model; 0 for none.
  int grade = 0;
  int shade = 0;
  int calibre = 0;
  int face = 0;
  /// In the record's unit; 0 where they were not measured.
  double length = 0;
  double width = 0;
  double delta_e = 0;
};

/// What became of a worse result for a part that had been answered for.
enum class Correction { in_time, missed, accept_was_read };

}  // namespace kilnsight::station
