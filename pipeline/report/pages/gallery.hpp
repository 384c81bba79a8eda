#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>

#include "kilnsight/pipeline/inspector.hpp"

namespace kilnsight {

/// The CSS that places a box on a picture of the area `within`.
std::string box_style(cv::Rect2d box, cv::Rect2d within);

/// Keeps the first few parts by rank, without their pixels, and makes the values of web/part.html for them.
class Gallery {
 public:
  /// Lower comes first; equal ranks stay in the order offered.
  using Rank = std::pair<int, double>;

  struct Entry {
    Inspector inspector;
    Part part;
    Record record;
    /// The pictured views, without cell scores, and the heat overlay of each as a data: URI.
    std::vector<std::pair<Evidence, std::string>> views;
    std::size_t all_views = 0;
    std::string remark;
  };

  explicit Gallery(std::size_t capacity) : capacity_(capacity) {}

  void offer(Rank rank, const Inspector& inspector, const InspectedPart& inspected, const std::string& remark = "");
  std::size_t offered() const { return offered_; }
  std::size_t size() const { return entries_.size(); }

  /// Reads the images again.
  nlohmann::ordered_json cards() const;

 private:
  std::size_t capacity_;
  std::size_t offered_ = 0;
  std::multimap<Rank, Entry> entries_;
};

}  // namespace kilnsight
