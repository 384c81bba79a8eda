#include "table/samples.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight::table {
namespace {

using Columns = std::vector<std::size_t>;

bool is_any_number(std::string_view cell) { return read_number(cell, '.') || read_number(cell, ','); }

/// Numbers under such a name count or name things, and measure nothing.
bool names_an_id(const std::string& name) {
  static const RE2 kId(
      R"((?i:|#|(.*[ _.-])?(id|no\.?|nr\.?)|(part|file|page|row|index|serial|sample|batch|lot|class|label)([ _]number)?)|.*[a-z](Id|ID))");
  return RE2::FullMatch(name, kId);
}

/// Half of its cells or more are numbers, not counting those that stand for a missing value.
bool holds_numbers(const Grid& grid, std::size_t column) {
  static const RE2 kMissing(R"((?i)|-+|\?|n/?a|null|none|[-+]?(nan|inf)|#.*[!?]|#n/a)");
  std::size_t numbers = 0;
  std::size_t words = 0;
  for (const GridRow& row : grid.rows) {
    const std::string_view cell = row.cell(column);
    if (is_any_number(cell)) {
      ++numbers;
    } else if (!RE2::FullMatch(cell, kMissing)) {
      ++words;
    }
  }
  return numbers > 0 && numbers >= words;
}

Columns named_columns(const Grid& grid, const Names& names) {
  Columns columns;
  for (const std::string& name : names) columns.push_back(grid.column(name));
  return columns;
}

Columns feature_columns(const Grid& grid, const TableOptions& options, const Names& reserved) {
  Columns columns = named_columns(grid, options.features);
  for (std::size_t column = 0; options.features.empty() && column < grid.header.cells.size(); ++column) {
    if (!names_an_id(grid.header.cells[column]) && holds_numbers(grid, column)) columns.push_back(column);
  }
  for (const Names& names : {options.ignore, reserved}) {
    for (const std::size_t column : named_columns(grid, names)) std::erase(columns, column);
  }
  if (columns.empty()) grid.refuse("no column holds numbers to use as a feature; name some with --features");
  const auto is_number = [&](std::size_t column) { return is_any_number(grid.header.cells[column]); };
  if (!options.header_row && std::ranges::all_of(columns, is_number)) {
    grid.refuse(
        fmt::format("row {0} holds numbers, not names; add a header that names every column, or pass "
                    "--header-row {0} if this is one",
                    grid.header.number));
  }
  return columns;
}

/// By the cells that only one mark can read. "1.234" alone settles nothing, but in a table split by commas.
char decimal_mark(const Grid& grid, const Columns& columns, Decimal given) {
  if (given != Decimal::detect) return given == Decimal::comma ? ',' : '.';
  constexpr int kEnoughVotes = 100;
  int points = 0;
  int commas = 0;
  const GridRow* doubtful_row = nullptr;
  std::size_t doubtful_column = 0;
  for (const GridRow& row : grid.rows) {
    for (const std::size_t column : columns) {
      const std::optional<double> by_point = read_number(row.cell(column), '.');
      const std::optional<double> by_comma = read_number(row.cell(column), ',');
      points += by_point && !by_comma ? 1 : 0;
      commas += by_comma && !by_point ? 1 : 0;
      const bool customary = grid.delimiter == ',' && row.cell(column).find(',') == std::string_view::npos;
      if (by_point && by_comma && by_point != by_comma && !customary && doubtful_row == nullptr) {
        doubtful_row = &row;
        doubtful_column = column;
      }
    }
    if (points + commas >= kEnoughVotes) break;
  }
  if (points + commas == 0 && doubtful_row != nullptr) {
    grid.refuse(*doubtful_row, doubtful_column,
                in_quotes(doubtful_row->cell(doubtful_column)) +
                    " may be a fraction or thousands; pass --decimal point or --decimal comma");
  }
  return commas > points ? ',' : '.';
}

[[noreturn]] void refuse_feature_cell(const Grid& grid, const GridRow& row, std::size_t column, char mark) {
  const std::string_view cell = row.cell(column);
  if (is_any_number(cell) && !read_number(cell, mark)) {
    grid.refuse(row, column, fmt::format("{} does not have the table's decimal mark, '{}'", in_quotes(cell), mark));
  }
  const std::string fault = cell.empty()          ? "the cell is empty"
                            : is_any_number(cell) ? in_quotes(cell) + " is past the limit of 1e100"
                                                  : in_quotes(cell) + " is not a number";
  grid.refuse(row, column, fault + "; correct it, or leave the column out with --ignore");
}

fuzzy::Matrix column_values(const Grid& grid, const Columns& columns, Decimal decimal) {
  const char mark = decimal_mark(grid, columns, decimal);
  fuzzy::Matrix values(grid.rows.size(), columns.size());
  double* next = values.data();
  for (const GridRow& row : grid.rows) {
    for (const std::size_t column : columns) {
      const std::optional<double> value = read_number(row.cell(column), mark);
      if (!value || std::abs(*value) > 1e100) refuse_feature_cell(grid, row, column, mark);
      *next++ = *value;
    }
  }
  return values;
}

std::string first_names(const Names& names) {
  constexpr std::size_t kShown = 8;
  const auto shown = static_cast<std::ptrdiff_t>(std::min(names.size(), kShown));
  const std::string rest = names.size() > kShown ? fmt::format(" and {} more", names.size() - kShown) : "";
  return printable(fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "), rest));
}

}  // namespace

std::string Samples::note() const {
  Names others;
  for (const std::size_t column : carried) others.push_back(grid.column_name(column));
  return "Features: " + first_names(features) + (others.empty() ? "." : ". Not features: " + first_names(others) + ".");
}

Grid read_grid(const TableOptions& options) {
  return parse_grid(read_file(options.file, kMaxTableBytes), options.file.string(), options.header_row);
}

Samples to_samples(Grid grid, const TableOptions& options, const Names& reserved) {
  const Columns columns = feature_columns(grid, options, reserved);
  Samples samples{.values = column_values(grid, columns, options.decimal)};
  for (const std::size_t column : columns) samples.features.push_back(grid.header.cells[column]);
  for (std::size_t column = 0; column < grid.header.cells.size(); ++column) {
    const auto filled = [column](const GridRow& row) { return !row.cell(column).empty(); };
    if (std::ranges::count(columns, column) == 0 && std::ranges::any_of(grid.rows, filled)) {
      samples.carried.push_back(column);
    }
  }
  samples.grid = std::move(grid);
  return samples;
}

fuzzy::Matrix numeric_columns(const Grid& grid, const Names& names, const TableOptions& options) {
  return column_values(grid, named_columns(grid, names), options.decimal);
}

fuzzy::Matrix picked(const fuzzy::Matrix& all, const std::vector<int>& rows) { return all(rows, Eigen::all); }

void check_distinct_files(const std::filesystem::path& output, const std::filesystem::path& input) {
  std::error_code missing;
  if (std::filesystem::equivalent(output, input, missing)) {
    throw InputError(output, "this is the table itself; choose another file to write");
  }
}

}  // namespace kilnsight::table
