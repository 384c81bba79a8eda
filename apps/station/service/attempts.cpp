#include "station/service/attempts.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>

namespace kilnsight::station {
namespace {

/// The words of `text`, in any script, less its digits and punctuation.
std::string words_of(const std::string& text) {
  std::string words;
  for (const unsigned char c : text) {
    if (std::isalpha(c) != 0 || c >= 0x80) {
      words += static_cast<char>(c);
    } else if (!words.empty() && words.back() != ' ') {
      words += ' ';
    }
  }
  return words.substr(0, words.find_last_not_of(' ') + 1);
}

std::string without(std::string text, const std::string& piece) {
  if (const std::size_t place = text.find(piece); place != std::string::npos) text.erase(place, piece.size());
  return text;
}

/// A camera has a folder of its own, and that is its view; a folder of a date, a count or the part is no camera's.
/// Without one, only the words of a file's name tell the view: its digits may be a counter or a clock, unless they
/// follow a word such as "cam".
std::string view_in_name(const std::string& name, const std::string& id, const PartOptions& options) {
  constexpr std::size_t kLongestCameraNumber = 2;
  const std::filesystem::path path = part_id(name, {});
  std::string cameras;
  for (const std::filesystem::path& step : path.parent_path()) {
    const std::string& folder = step.native();
    const bool is_camera_number = cameras.empty() && folder.size() <= kLongestCameraNumber;
    const bool is_the_parts = folder == id || part_id(folder + "/", options) == id;
    if (!is_the_parts && (is_camera_number || !words_of(folder).empty())) cameras += folder + "/";
  }
  if (!cameras.empty()) return cameras;
  const std::string rest = without(path.filename(), id);
  static const RE2 numbered_camera(R"((?i)((?:cam|camera|view)[-_ ]?\d\d?)(?:\D|$))");
  if (std::string camera; RE2::PartialMatch(rest, numbered_camera, &camera)) return camera;
  const std::string words = words_of(rest);
  return words.empty() ? "image" : words;
}

int number_among(const std::vector<std::string>& names, const std::optional<std::string>& name) {
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

}  // namespace

void begin_attempt(OpenPart& part, const Setup& setup, Instant began) {
  part.setup = setup;
  part.collecting = true;
  part.began = began;
  part.remark.clear();
  ++part.attempt;
}

int views_needed(const OpenPart& part) { return part.setup.product->inspector.recipe().parts.views; }

int views_come(const OpenPart& part) { return std::ranges::count(part.shots, part.attempt, &Shot::attempt); }

bool has_come(const OpenPart& part, const std::string& view) {
  return std::ranges::any_of(part.shots,
                             [&](const Shot& shot) { return shot.attempt == part.attempt && shot.view == view; });
}

std::string view_of(const OpenPart& part, const Arrival& arrival) {
  if (views_needed(part) == 1) return "";
  if (!arrival.view.empty()) return arrival.view;
  if (arrival.name.empty()) return fmt::format("#{}", views_come(part) + 1);
  return view_in_name(arrival.name, arrival.part, part.setup.product->inspector.recipe().parts);
}

void add_shots(OpenPart& part, const std::string& view, const std::vector<Evidence>& pages) {
  for (const Evidence& page : pages) {
    part.shots.push_back({page.page == 0 ? view : fmt::format("{} page {}", view, page.page + 1), part.attempt, page});
    std::string& name = part.shots.back().evidence.file;
    if (name.empty()) name = view.empty() ? part.id : fmt::format("{} {}", part.id, view);
  }
}

Record decide_part(const OpenPart& part) {
  std::vector<std::string> names;
  std::vector<Attempts> views;
  for (const Shot& shot : part.shots) {
    const std::size_t index = std::ranges::find(names, shot.view) - names.begin();
    if (index == names.size()) {
      names.push_back(shot.view);
      views.emplace_back();
    }
    // A frozen camera has not seen what is before it now, so its earlier shot does not stand in.
    if (shot.attempt == part.attempt && shot.stale) views[index].clear();
    views[index].push_back(shot.evidence);
  }
  if (views_come(part) == 0) views = {{failed_view("", Reason::missing_view, "no image came in time")}};
  Record record = part.setup.product->inspector.decide(part.id, std::span<const Attempts>(views), part.attempt);
  // A model that was swapped over a restart may like the shots better, but the line has held the part back.
  if (part.abandoned && record.route == Route::accept) {
    record.route = Route::review;
    record.reason = Reason::missing_view;
    record.grade.reset();
  }
  if ((part.abandoned || part.lapsed) && record.route == Route::resample) record.route = Route::review;
  if (!part.remark.empty() && record.route != Route::accept) {
    record.detail += (record.detail.empty() ? "" : "; ") + part.remark;
  }
  return record;
}

Answer answer_for(const OpenPart& part, const Record& record, RowId result) {
  Answer answer{.number = part.number.value_or(0),
                .part = part.id,
                .result = result,
                .route = record.route,
                .reason = record.reason,
                .attempt = part.attempt,
                .product = part.setup.product->number,
                .shadow = part.setup.shadow};
  const Inspector& inspector = part.setup.product->inspector;
  answer.grade = number_among(inspector.recipe().grading.grades, record.grade);
  answer.calibre = number_among(inspector.recipe().size.calibre_names(), record.calibre);
  answer.face = record.face.value_or(FaceSeen()).number;
  if (record.size) std::tie(answer.length, answer.width) = std::pair(record.size->length(), record.size->width());
  if (record.shade) {
    answer.shade = number_among(inspector.model().shades(), record.shade->name());
    answer.delta_e = record.shade->delta_e.value_or(0);
  }
  const std::vector<std::string>& classes = inspector.model().classes();
  for (const Membership& membership : record.memberships) {
    if (membership.class_name == classes.front()) answer.good = membership.degree;
    if (membership.class_name != record.class_name) continue;
    answer.class_index = std::ranges::find(classes, membership.class_name) - classes.begin();
    answer.class_membership = membership.degree;
  }
  return answer;
}

}  // namespace kilnsight::station
