#pragma once

#include "kilnsight/fuzzy/matrix.hpp"
#include "table/grid.hpp"
#include "table/table.hpp"

namespace kilnsight::table {

/// A table's rows as samples: its feature columns as numbers, and the others as text.
struct Samples {
  Grid grid;
  Names features;
  fuzzy::Matrix values;
  /// The other columns that hold anything.
  std::vector<std::size_t> carried;

  /// Says which columns are features and which are not.
  std::string note() const;
};

Grid read_grid(const TableOptions& options);

/// `reserved` columns are never features. Throws InputError, with row and column, for a feature that is no number.
Samples to_samples(Grid grid, const TableOptions& options, const Names& reserved = {});

/// Other columns of a table as numbers.
fuzzy::Matrix numeric_columns(const Grid& grid, const Names& names, const TableOptions& options);

template <typename T>
std::vector<T> picked(const std::vector<T>& all, const std::vector<int>& rows) {
  std::vector<T> some;
  some.reserve(rows.size());
  for (const int row : rows) some.push_back(all[row]);
  return some;
}

fuzzy::Matrix picked(const fuzzy::Matrix& all, const std::vector<int>& rows);

/// Throws InputError if writing `output` would replace `input`.
void check_distinct_files(const std::filesystem::path& output, const std::filesystem::path& input);

}  // namespace kilnsight::table
