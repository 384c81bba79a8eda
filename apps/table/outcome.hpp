#pragma once

#include <variant>

#include "table/samples.hpp"

namespace kilnsight::table {

/// Empty, a count, a degree or other measure, or text.
using Cell = std::variant<std::monostate, int, double, std::string>;

/// Results in columns.
struct Sheet {
  struct Column {
    std::string name;
    std::vector<Cell> cells;
    /// Whether people see its numbers to three decimals, or to six digits.
    bool degrees = true;
  };
  std::vector<Column> columns;

  /// A number for each sample, and the columns that are no features.
  static Sheet of(const Samples& samples);

  /// A name that is taken gets an underscore after it.
  Column& add(std::string name);

  template <typename Values>
  Column& add(std::string name, const Values& values) {
    Column& column = add(std::move(name));
    column.cells.assign(values.begin(), values.end());
    return column;
  }

  /// A cell for each column.
  void add_row(const std::vector<Cell>& cells);

  /// A column of `values` for each name.
  void add_each(const std::string& prefix, const Names& names, const fuzzy::Matrix& values, bool degrees = true);
};

/// What a command found, in no format yet.
struct Outcome {
  /// CSV holds only this, and JSON holds it under `rows_key`.
  Sheet rows;
  std::string rows_key = "rows";
  /// For JSON.
  using Fact = std::variant<bool, int, double, std::string, Names, std::vector<int>, fuzzy::Matrix, Sheet>;
  std::vector<std::pair<std::string, Fact>> facts;
  /// For people: after the rows of a table, and among the notes of the other formats.
  std::vector<Sheet> appendices;
  Names summary;
  Names notes;

  Answer in(Format format) const;
};

inline constexpr const char* kDegreeReminder = "A membership is a degree, not a probability.";

}  // namespace kilnsight::table
