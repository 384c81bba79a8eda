#pragma once

#include <array>
#include <map>
#include <string>

#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

/// What is wrong with the parts that were stopped or downgraded, and where on them. Each part counts once, by its
/// strongest region.
class DefectTally {
 public:
  static constexpr int kMapSide = 12;
  /// By row and column of the part.
  using Map = std::array<std::array<std::size_t, kMapSide>, kMapSide>;

  /// `place` is in shares of the part's width and height.
  void add(std::string_view cause, std::optional<cv::Point2d> place);
  /// Its cause is the class of its strongest region if a region decided, and else its reason.
  void add(const Record& record);

  /// The most frequent first.
  std::vector<std::pair<std::string, std::size_t>> pareto() const;
  const Map& map() const { return map_; }

 private:
  std::map<std::string, std::size_t> causes_;
  Map map_{};
};

}  // namespace kilnsight
