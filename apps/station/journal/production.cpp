#include "station/journal/production.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "station/journal/reviews.hpp"

namespace kilnsight::station {
namespace {

constexpr int kMostSteps = 60;

/// A part's route, its grade, and what is wrong with it.
template <class Text>
struct Verdict {
  Text route;
  Text grade;
  Text cause;
};

using StandingReviews = std::unordered_map<RowId, Verdict<std::string>>;

StandingReviews reviews_since(Database& db, Timestamp since) {
  StandingReviews reviews;
  Statement row = db.query(
      "SELECT inspection, kind, route, grade, nullif(class, ?) FROM results "
      "WHERE inspection >= (SELECT min(result) FROM outcomes INDEXED BY outcomes_by_time WHERE time >= ?) "
      "ORDER BY inspection, id",
      kGoodLabel, since);
  while (row.next()) {
    reviews[row.integer(0)] = {row.text(2), row.text(3), row.text(4)};
    if (row.view(1) == "undo") reviews.erase(row.integer(0));
  }
  return reviews;
}

Statement outcomes(Database& db, const ProductionFilter& filter, const char* columns, const char* order) {
  return db.query(fmt::format("SELECT {} FROM outcomes WHERE time >= ?1 AND time < ?2 AND (?3 IS NULL OR product = ?3) "
                              "AND (?4 IS NULL OR lot = ?4) ORDER BY time {}",
                              columns, order),
                  filter.since, filter.until, filter.product, filter.lot);
}

Timestamp round_step(Timestamp span) {
  for (const int minutes : {1, 2, 5, 10, 15, 30, 60, 120, 240, 480, 720}) {
    if (span < (kMostSteps - 1) * minutes * kMinute) return minutes * kMinute;
  }
  return (span / ((kMostSteps - 1) * kDay) + 1) * kDay;
}

void count_route(std::string_view route, FinalRoutes& routes) {
  ++(route == "accept" ? routes.accept : route == "reject" ? routes.reject : routes.review);
}

void note_name(std::string_view name, std::set<std::string, std::less<>>& names) {
  if (!name.empty() && !names.contains(name)) names.emplace(name);
}

}  // namespace

void Spread::add(std::optional<double> value) {
  if (!value) return;
  ++count;
  sum += *value;
  least = std::min(least, *value);
  most = std::max(most, *value);
}

Production sum_up_production(Database& db, const ProductionFilter& filter) {
  Production all;
  Statement first = outcomes(db, filter, "time", "LIMIT 1");
  Statement last = outcomes(db, filter, "time", "DESC LIMIT 1");
  if (!first.next() || !last.next()) return all;
  all.first = first.integer(0);
  all.last = last.integer(0);
  all.step = round_step(all.last - all.first);
  all.start = all.first / all.step * all.step;
  all.steps.resize((all.last - all.start) / all.step + 1);

  const StandingReviews reviews = reviews_since(db, all.first);
  // One pass here takes a third of the time of SQLite's sorting for a single GROUP BY.
  Statement row = outcomes(db, {filter.product, filter.lot, all.first, all.last + 1},
                           "result, time, route, grade, cause, across, down, delta_e, side, product, lot", "");
  while (row.next()) {
    Verdict<std::string_view> verdict{row.view(2), row.view(3), row.view(4)};
    if (const auto review = reviews.find(row.integer(0)); review != reviews.end()) {
      all.audited += verdict.route == "accept" ? 1 : 0;
      all.escapes += verdict.route == "accept" && review->second.route == "reject" ? 1 : 0;
      verdict = {review->second.route, review->second.grade, review->second.cause};
    }
    ProductionStep& step = all.steps.at((row.integer(1) - all.start) / all.step);
    count_route(verdict.route, all.routes);
    count_route(verdict.route, step.routes);
    if (!verdict.grade.empty()) ++all.grades[std::string(verdict.grade)];
    if (!verdict.cause.empty()) {
      const std::optional<double> across = row.real_or_null(5);
      all.defects.add(verdict.cause, across ? std::optional(cv::Point2d(*across, row.real(6))) : std::nullopt);
    }
    step.delta_e.add(row.real_or_null(7));
    step.side.add(row.real_or_null(8));
    note_name(row.view(9), all.products);
    note_name(row.view(10), all.lots);
  }
  return all;
}

}  // namespace kilnsight::station
