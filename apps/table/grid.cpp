#include "table/grid.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight::table {
namespace {

std::string_view trimmed_cell(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\u00a0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

/// Splits text into rows with libcsv, and stops at a fault or a limit.
class CellSplitter {
 public:
  CellSplitter(std::string_view text, char delimiter) {
    // Strict, since a stray quote would otherwise swallow the rows after it in silence.
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, delimiter);
    csv_set_blk_size(&parser_, kBlock);
    for (std::size_t at = 0; at < text.size() && fault.empty(); at += kBlock) {
      const std::string_view block = text.substr(at, kBlock);
      if (csv_parse(&parser_, block.data(), block.size(), on_cell, on_row, this) != block.size()) {
        fail("a quote stands inside a cell; put the cell in quotes, and double the quotes in it");
      }
    }
    if (fault.empty() && csv_fini(&parser_, on_cell, on_row, this) != 0) fail("a quote is not closed");
  }

  CellSplitter(const CellSplitter&) = delete;
  CellSplitter& operator=(const CellSplitter&) = delete;
  ~CellSplitter() { csv_free(&parser_); }

  std::vector<GridRow> rows;
  std::string fault;

 private:
  static constexpr std::size_t kBlock = 64 * kKibibyte;

  void fail(const std::string& why) {
    if (fault.empty()) fault = fmt::format("row {}: {}", row_.number, why);
  }

  static void on_cell(void* text, std::size_t size, void* splitter) {
    auto& self = *static_cast<CellSplitter*>(splitter);
    const std::string_view cell = trimmed_cell({static_cast<const char*>(text), size});
    ++self.column_;
    if (cell.empty() || !self.fault.empty()) return;
    if (self.column_ > kMaxTableColumns)
      return self.fail(fmt::format("past the limit of {} columns", kMaxTableColumns));
    self.width_ = std::max(self.width_, self.column_);
    self.row_.cells.resize(self.column_);
    self.row_.cells.back() = cell;
  }

  static void on_row(int /*terminator*/, void* splitter) {
    auto& self = *static_cast<CellSplitter*>(splitter);
    const int next = self.row_.number + 1;
    if (!self.row_.cells.empty()) {
      if ((self.rows.size() + 1) * self.width_ > kMaxTableCells) {
        self.fail(fmt::format("past the limit of {} cells", kMaxTableCells));
      }
      self.rows.push_back(std::move(self.row_));
    }
    self.row_ = {.number = next};
    self.column_ = 0;
  }

  csv_parser parser_{};
  GridRow row_{.number = 1};
  std::size_t column_ = 0;
  std::size_t width_ = 0;
};

/// The one that splits the most of the first rows. A comma loses a tie, since it may be a decimal mark.
char likeliest_delimiter(std::string_view text) {
  char best = ',';
  std::ptrdiff_t most = 0;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const CellSplitter start(text.substr(0, 128 * kKibibyte), delimiter);
    std::map<std::size_t, std::ptrdiff_t> rows_of_width;
    for (const GridRow& row : start.rows) {
      // A decimal comma splits rows unevenly, or leaves out the header.
      const std::ptrdiff_t alike = row.cells.size() < 2 ? 0 : ++rows_of_width[delimiter == ',' ? row.cells.size() : 0];
      if (alike > most) {
        most = alike;
        best = delimiter;
      }
    }
  }
  return best;
}

std::ptrdiff_t filled_cells(const GridRow& row) { return std::ssize(row.cells) - std::ranges::count(row.cells, ""); }

/// The first row that is as full as the table's usual row: a title is shorter. An index column may lack a name.
std::vector<GridRow>::iterator likeliest_header(std::vector<GridRow>& rows) {
  std::vector<std::ptrdiff_t> counts(rows.size());
  std::ranges::transform(rows, counts.begin(), filled_cells);
  const std::ptrdiff_t usual = fuzzy::quantile(counts, 0.5);
  return std::ranges::find_if(
      rows, [&](const GridRow& row) { return filled_cells(row) + (row.cells[0].empty() ? 1 : 0) >= usual; });
}

void check_grid(const Grid& grid) {
  if (grid.rows.empty()) grid.refuse("there are no rows under the header");
  std::set<std::string_view> names;
  for (std::size_t column = 0; column < grid.header.cells.size(); ++column) {
    const std::string& name = grid.header.cells[column];
    if (!name.empty() && !names.insert(name).second) grid.refuse(grid.header, column, "two columns have this name");
  }
  for (const GridRow& row : grid.rows) {
    if (row.cells.size() <= grid.header.cells.size()) continue;
    grid.refuse(fmt::format("row {} has {} cells, but the header in row {} has {}; a cell with '{}' in it needs quotes",
                            row.number, row.cells.size(), grid.header.number, grid.header.cells.size(),
                            printable({&grid.delimiter, 1})));
  }
  const GridRow& last = grid.rows.back();
  const std::string first_word = lower_case(last.cells[0].substr(0, last.cells[0].find(':')));
  for (const std::string_view word : {"total", "totals", "grand total", "sum", "average", "mean"}) {
    const auto same = [&](const GridRow& row) { return row.cells[0] == last.cells[0]; };
    if (first_word == word && std::ranges::count_if(grid.rows, same) == 1) {
      grid.refuse(last, 0, in_quotes(last.cells[0]) + " marks a summary, not a sample; delete the row");
    }
  }
}

}  // namespace

std::string Grid::column_name(std::size_t column) const {
  return header.cells[column].empty() ? fmt::format("column {}", column + 1) : header.cells[column];
}

std::optional<std::size_t> Grid::find(const std::string& name) const {
  auto found = std::ranges::find(header.cells, name);
  if (found == header.cells.end()) found = std::ranges::find(header.cells, lower_case(name), lower_case);
  if (found == header.cells.end() || name.empty()) return std::nullopt;
  return found - header.cells.begin();
}

std::size_t Grid::column(const std::string& name) const {
  if (const std::optional<std::size_t> found = find(name)) return *found;
  refuse(fmt::format("there is no column {}; the nearest is {}", in_quotes(name),
                     in_quotes(nearest_name(name, header.cells))));
}

void Grid::refuse(const std::string& why) const { throw InputError(source, why); }

void Grid::refuse(const GridRow& row, std::size_t column, const std::string& why) const {
  refuse(fmt::format("row {}, column {} ({}): {}", row.number, column + 1, in_quotes(header.cell(column)), why));
}

Grid parse_grid(std::string_view bytes, const std::string& source, std::optional<int> header_row) {
  Grid grid{.source = source};
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0")) {
    grid.refuse("this is a workbook; save the sheet as CSV UTF-8");
  }
  const std::string decoded = decode_text(bytes, source);
  std::string_view text = decoded;
  // Excel reads a first line such as "sep=;" and does not count it as a row.
  if (text.starts_with("sep=") && text.find('\n') == 5) {
    grid.delimiter = text[4];
    text.remove_prefix(6);
  } else {
    grid.delimiter = likeliest_delimiter(text);
  }

  CellSplitter splitter(text, grid.delimiter);
  if (!splitter.fault.empty()) grid.refuse(splitter.fault);
  grid.rows = std::move(splitter.rows);
  if (grid.rows.empty()) grid.refuse("the table is empty");
  const auto header =
      header_row ? std::ranges::find(grid.rows, *header_row, &GridRow::number) : likeliest_header(grid.rows);
  if (header == grid.rows.end())
    grid.refuse(fmt::format("row {} is empty, so it is no header", header_row.value_or(1)));
  grid.header = std::move(*header);
  grid.rows.erase(grid.rows.begin(), header + 1);
  check_grid(grid);
  return grid;
}

}  // namespace kilnsight::table
