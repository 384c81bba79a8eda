#pragma once

#include "station/journal/results.hpp"

namespace kilnsight::station {

inline constexpr std::string_view kGoodLabel = "good";

/// Where a reviewer saw the defect, in the pixels of one of the result's shots.
struct MarkedBox {
  int shot = 0;
  cv::Rect box;
};

struct Review {
  std::string reviewer;
  /// kGoodLabel, or the name of a defect.
  std::string label;
  std::vector<MarkedBox> boxes;
};

/// Labels an inspection, and gives the result that says so: `accept` or `reject`. Throws Refusal.
StoredResult append_review(Database& db, RowId inspection, const Review& review);

/// Takes the label off, and gives the result that says so, with the inspection's own route. Throws Refusal.
StoredResult append_undo(Database& db, RowId inspection, const std::string& reviewer);

}  // namespace kilnsight::station
