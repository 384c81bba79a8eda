#pragma once

#include "table/grid.hpp"

namespace kilnsight::table {

inline constexpr std::size_t kMaxTableClasses = 100;

struct Labels {
  /// Sorted.
  Names classes;
  /// Each row's class, or −1 where its cell is empty.
  std::vector<int> of_row;

  /// The rows that have a class.
  std::vector<int> labelled() const;
};

/// Equal for labels that differ only in case, Unicode form or a full stop at the end.
std::string folded_label(std::string_view label);

/// Throws InputError unless the column holds from two to kMaxTableClasses classes.
Labels read_labels(const Grid& grid, const std::string& column);

}  // namespace kilnsight::table
