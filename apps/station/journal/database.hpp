#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "station/refusal.hpp"

struct sqlite3;
struct sqlite3_stmt;

// SQLite's C interface with destructors. Every failure is a Refusal with the cause `storage`.
namespace kilnsight::station {

/// The disk is full, failing or busy, so the same may succeed later.
struct PassingFailure : Refusal {
  explicit PassingFailure(const std::string& message) : Refusal(Cause::storage, message) {}
};

/// Bytes that are bound without a copy, so they must outlive the statement.
struct Blob {
  std::string_view bytes;
};

class Statement {
 public:
  Statement(sqlite3* connection, const std::string& sql);

  /// Each binds the next parameter.
  void bind(std::integral auto value) { bind_integer(static_cast<std::int64_t>(value)); }
  void bind(double value);
  void bind(std::string_view text);
  void bind(Blob blob);
  template <class T>
  void bind(const std::optional<T>& value) {
    value ? bind(*value) : bind_null();
  }

  /// Moves to the next row; false after the last.
  bool next();
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::optional<double> real_or_null(int column) const;
  /// Text or a blob; empty for NULL. A view lasts until the next row.
  std::string_view view(int column) const;
  std::string text(int column) const { return std::string(view(column)); }

 private:
  void bind_integer(std::int64_t value);
  void bind_null();
  void check(int code) const;

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int bound_ = 0;
};

/// A connection, for one thread at a time.
class Database {
 public:
  explicit Database(const std::filesystem::path& file);

  Statement query(const std::string& sql, const auto&... values) {
    Statement statement(connection_.get(), sql);
    (statement.bind(values), ...);
    return statement;
  }
  void run(const std::string& sql, const auto&... values) { query(sql, values...).next(); }
  /// Runs an INSERT, and gives the new row's id.
  std::int64_t insert(const std::string& sql, const auto&... values) {
    run(sql, values...);
    return last_row();
  }
  /// The first column of the first row; 0 if there is none.
  std::int64_t integer(const std::string& sql, const auto&... values) {
    Statement row = query(sql, values...);
    return row.next() ? row.integer(0) : 0;
  }
  /// Runs several statements.
  void script(const std::string& sql);
  /// Ends the open transaction, if there is one, with no effect.
  void roll_back() noexcept;

 private:
  std::int64_t last_row() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace kilnsight::station
