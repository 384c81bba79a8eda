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
  /// If empty, a good part gets the best of the product's grades, and a defective one is not sold.
  std::string grade;
};

/// A label becomes a folder of a data set, where some names mean something else. Throws Refusal for those.
void check_label(const std::string& label);

/// Empty if there is no such result.
std::string product_of(Database& db, RowId result);

/// Labels an inspection, and gives the result that says so: `accept` or `reject`. `grading` is that of its
/// product. Throws Refusal.
StoredResult append_review(Database& db, RowId inspection, const Review& review, const GradingOptions& grading = {});

/// Takes the label off, and gives the result that says so, with the inspection's own route. Throws Refusal.
StoredResult append_undo(Database& db, RowId inspection, const std::string& reviewer);

}  // namespace kilnsight::station
