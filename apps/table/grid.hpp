#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight::table {

inline constexpr std::size_t kMaxTableBytes = 64 * kMebibyte;
inline constexpr std::size_t kMaxTableCells = 5'000'000;
inline constexpr std::size_t kMaxTableColumns = 2'000;

struct GridRow {
  /// As a spreadsheet numbers it.
  int number = 0;
  /// Trimmed, and without the empty ones at the end.
  Names cells;

  std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : std::string_view(); }
};

/// The cells of a CSV file as text, without its title and empty rows.
struct Grid {
  std::string source;
  char delimiter = ',';
  /// A column without a name has an empty one. No row is wider.
  GridRow header;
  /// At least one.
  std::vector<GridRow> rows;

  /// "column 3" where the header gives none.
  std::string column_name(std::size_t column) const;
  /// By its exact name, or else whatever the case.
  std::optional<std::size_t> find(const std::string& name) const;
  /// Throws InputError, with the nearest name, if there is none.
  std::size_t column(const std::string& name) const;

  /// These throw InputError.
  [[noreturn]] void refuse(const std::string& why) const;
  [[noreturn]] void refuse(const GridRow& row, std::size_t column, const std::string& why) const;
};

/// Finds the delimiter, and the header unless `header_row` says where it is. Throws InputError.
Grid parse_grid(std::string_view bytes, const std::string& source, std::optional<int> header_row = std::nullopt);

/// A cell's finite number as a spreadsheet shows it, with '.' or ',' as the decimal mark: "-1.5e3", "1 234,5", "12%".
std::optional<double> read_number(std::string_view text, char decimal_mark);

}  // namespace kilnsight::table
