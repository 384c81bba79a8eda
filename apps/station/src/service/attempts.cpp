#include "service/attempts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace kilnsight::station {
namespace {

/// Equal for shots that may show one view. Where only the file's name tells the view, digits after the last '/' may be
/// a camera's counter or clock.
std::string view_family(const Shot& shot) {
  if (!shot.view.starts_with(part_id(shot.evidence.file, {}))) return shot.view;
  const std::size_t name = shot.view.rfind('/') + 1;
  std::string family = shot.view.substr(name);
  std::erase_if(family, [](char c) { return c >= '0' && c <= '9'; });
  return shot.view.substr(0, name) + family;
}

/// The views that were surely shot. Of one family, only those of a single attempt are known to differ.
int certain_views(const OpenPart& part) {
  std::map<std::string, std::map<int, int>> shots_by_attempt;
  for (const Shot& shot : part.shots) ++shots_by_attempt[view_family(shot)][shot.attempt];
  int views = 0;
  for (const auto& [family, counts] : shots_by_attempt) {
    int most = 0;
    for (const auto& [attempt, count] : counts) most = std::max(most, count);
    views += most;
  }
  return views;
}

}  // namespace

void begin_attempt(OpenPart& part, const Setup& setup, Instant began) {
  part.setup = setup;
  part.collecting = true;
  part.began = began;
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
  return arrival.view.empty() ? fmt::format("#{}", views_come(part) + 1) : arrival.view;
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
    if (shot.attempt == part.attempt && shot.evidence.fault == Reason::repeated_frame) views[index].clear();
    views[index].push_back(shot.evidence);
  }
  if (std::ssize(views) >= views_needed(part) && certain_views(part) < views_needed(part)) {
    views.push_back({failed_view("", Reason::missing_view, "a retake may show the same view under another name")});
  }
  if (views_come(part) == 0) views = {{failed_view("", Reason::missing_view, "no image came in time")}};
  return part.setup.product->inspector.decide(part.id, std::span<const Attempts>(views), part.attempt);
}

Answer answer_for(const OpenPart& part, const Record& record, RowId result) {
  Answer answer{.number = part.number.value_or(0),
                .result = result,
                .route = record.route,
                .reason = record.reason,
                .attempt = part.attempt,
                .product = part.setup.product->number,
                .shadow = part.setup.shadow};
  const std::vector<std::string>& classes = part.setup.product->inspector.model().classes();
  for (const Membership& membership : record.memberships) {
    if (membership.class_name == classes.front()) answer.good = membership.degree;
    if (membership.class_name != record.class_name) continue;
    answer.class_index = std::ranges::find(classes, membership.class_name) - classes.begin();
    answer.class_membership = membership.degree;
  }
  return answer;
}

}  // namespace kilnsight::station
