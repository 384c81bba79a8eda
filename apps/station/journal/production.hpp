#pragma once

#include <map>
#include <set>

#include "report/records/defect_tally.hpp"
#include "station/journal/database.hpp"
#include "station/part.hpp"

// What became of the parts of a shift, a lot or a product, once their reviews are taken in.
namespace kilnsight::station {

struct ProductionFilter {
  std::optional<std::string> product;
  std::optional<std::string> lot;
  Timestamp since = 0;
  Timestamp until = std::numeric_limits<Timestamp>::max();
};

/// Parts by their final route. Those under `review` still wait for a person.
struct FinalRoutes {
  std::int64_t accept = 0;
  std::int64_t review = 0;
  std::int64_t reject = 0;

  std::int64_t total() const { return accept + review + reject; }
};

struct Spread {
  std::int64_t count = 0;
  double sum = 0;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  void add(std::optional<double> value);
};

struct ProductionStep {
  FinalRoutes routes;
  Spread delta_e;
  /// The mean of a part's four sides.
  Spread side;
};

struct Production {
  /// The times of its first part and its last.
  Timestamp first = 0;
  Timestamp last = 0;
  FinalRoutes routes;
  std::map<std::string, std::int64_t, std::less<>> grades;
  DefectTally defects;
  /// Accepted parts that a person has looked at, and those of them that were then rejected.
  std::size_t audited = 0;
  std::size_t escapes = 0;
  std::set<std::string, std::less<>> products;
  std::set<std::string, std::less<>> lots;
  /// Even steps of time, of which the first begins at `start`.
  Timestamp start = 0;
  Timestamp step = kMinute;
  std::vector<ProductionStep> steps;
};

Production sum_up_production(Database& db, const ProductionFilter& filter);

}  // namespace kilnsight::station
