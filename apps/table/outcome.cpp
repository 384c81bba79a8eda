#include "table/outcome.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "kilnsight/pipeline/formats.hpp"

namespace kilnsight::table {
namespace {

using Json = nlohmann::ordered_json;

std::size_t height_of(const Sheet& sheet) { return sheet.columns.front().cells.size(); }

std::string cell_for_people(const Cell& cell, bool degrees) {
  if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
  if (const auto* count = std::get_if<int>(&cell)) return std::to_string(*count);
  const auto* number = std::get_if<double>(&cell);
  if (number == nullptr) return "";
  return degrees ? fmt::format("{:.3f}", *number) : fmt::format("{:.6g}", *number);
}

std::string sheet_for_people(const Sheet& sheet) {
  // One long cell must not pad every row.
  constexpr std::size_t kWidestPadding = 48;
  Names lines(height_of(sheet) + 1);
  for (const Sheet::Column& column : sheet.columns) {
    Names texts = {printable(column.name)};
    for (const Cell& cell : column.cells) texts.push_back(cell_for_people(cell, column.degrees));
    const std::size_t width = std::min(std::ranges::max(texts, {}, &std::string::size).size(), kWidestPadding);
    const bool words =
        std::ranges::any_of(column.cells, [](const Cell& c) { return std::holds_alternative<std::string>(c); });
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] += words ? fmt::format("{:<{}}  ", texts[line], width) : fmt::format("{:>{}}  ", texts[line], width);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

void append_csv_cell(const Cell& cell, CsvRow& row) {
  if (const auto* text = std::get_if<std::string>(&cell)) {
    // A negative number that was only carried through is no formula.
    const std::optional<double> negative = text->starts_with('-') ? read_number(*text, '.') : std::nullopt;
    negative ? row.number(*negative) : row.text(*text);
  } else if (const auto* count = std::get_if<int>(&cell)) {
    row.number(*count);
  } else if (const auto* number = std::get_if<double>(&cell)) {
    row.number(*number, 9);
  } else {
    row.blank();
  }
}

std::string sheet_as_csv(const Sheet& sheet) {
  CsvRow header;
  for (const Sheet::Column& column : sheet.columns) header.text(column.name);
  std::string text = header.line();
  for (std::size_t index = 0; index < height_of(sheet); ++index) {
    CsvRow row;
    for (const Sheet::Column& column : sheet.columns) append_csv_cell(column.cells[index], row);
    text += row.line();
  }
  return text;
}

struct FactAsJson {
  Json operator()(std::monostate /*empty*/) const { return nullptr; }

  Json operator()(const fuzzy::Matrix& matrix) const {
    Json rows = Json::array();
    for (const auto row : matrix.rowwise()) rows.push_back(std::vector<double>(row.begin(), row.end()));
    return rows;
  }

  Json operator()(const Sheet& sheet) const {
    Json rows(height_of(sheet), Json::object());
    for (const Sheet::Column& column : sheet.columns) {
      for (std::size_t row = 0; row < rows.size(); ++row) rows[row][column.name] = std::visit(*this, column.cells[row]);
    }
    return rows;
  }

  template <typename Plain>
  Json operator()(const Plain& value) const {
    return value;
  }
};

}  // namespace

Sheet Sheet::of(const Samples& samples) {
  Sheet sheet;
  for (const std::size_t index : samples.carried) {
    Column& column = sheet.add(samples.grid.column_name(index));
    for (const GridRow& row : samples.grid.rows) {
      column.cells.push_back(row.cell(index).empty() ? Cell() : Cell(std::string(row.cell(index))));
    }
  }
  Column& numbers = sheet.add("sample");
  for (int number = 1; number <= samples.values.rows(); ++number) numbers.cells.emplace_back(number);
  std::rotate(sheet.columns.begin(), sheet.columns.end() - 1, sheet.columns.end());
  return sheet;
}

Sheet::Column& Sheet::add(std::string name) {
  while (std::ranges::count(columns, name, &Column::name) > 0) name += '_';
  return columns.emplace_back(Column{.name = std::move(name)});
}

void Sheet::add_row(const std::vector<Cell>& cells) {
  for (std::size_t index = 0; index < columns.size(); ++index) columns[index].cells.push_back(cells.at(index));
}

void Sheet::add_each(const std::string& prefix, const Names& names, const fuzzy::Matrix& values, bool degrees) {
  for (Eigen::Index index = 0; index < values.cols(); ++index)
    add(prefix + names[index], values.col(index)).degrees = degrees;
}

Answer Outcome::in(Format format) const {
  Answer answer{.notes = notes};
  if (format == Format::table) {
    answer.text = sheet_for_people(rows);
    for (const Sheet& sheet : appendices) answer.text += '\n' + sheet_for_people(sheet);
    answer.text += '\n';
    for (const std::string& line : summary) answer.text += line + '\n';
    return answer;
  }
  answer.notes.insert(answer.notes.end(), summary.begin(), summary.end());
  if (format == Format::csv) {
    answer.text = sheet_as_csv(rows);
  } else {
    Json document = Json::object();
    for (const auto& [key, fact] : facts) document[key] = std::visit(FactAsJson(), fact);
    document[rows_key] = FactAsJson()(rows);
    answer.text = json_text(document) + '\n';
  }
  return answer;
}

}  // namespace kilnsight::table
