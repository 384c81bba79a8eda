#include "station/journal/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

namespace kilnsight::station {
namespace {

constexpr int kBusyTimeoutMs = 5000;

void check_sqlite(sqlite3* connection, int code) {
  if (code == SQLITE_OK) return;
  const std::string message = fmt::format("the journal failed: {}", sqlite3_errmsg(connection));
  if (code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_BUSY) throw PassingFailure(message);
  throw Refusal(Refusal::Cause::storage, message);
}

}  // namespace

Statement::Statement(sqlite3* connection, const std::string& sql) : statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  check_sqlite(connection, sqlite3_prepare_v2(connection, sql.c_str(), -1, &prepared, nullptr));
  statement_.reset(prepared);
}

void Statement::check(int code) const { check_sqlite(sqlite3_db_handle(statement_.get()), code); }

void Statement::bind_integer(std::int64_t value) { check(sqlite3_bind_int64(statement_.get(), ++bound_, value)); }

void Statement::bind_null() { check(sqlite3_bind_null(statement_.get(), ++bound_)); }

void Statement::bind(double value) { check(sqlite3_bind_double(statement_.get(), ++bound_, value)); }

// SQLite takes a null pointer for NULL, whatever the length.
void Statement::bind(std::string_view text) {
  check(sqlite3_bind_text64(statement_.get(), ++bound_, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT,
                            SQLITE_UTF8));
}

void Statement::bind(Blob blob) {
  check(sqlite3_bind_blob64(statement_.get(), ++bound_, blob.bytes.empty() ? "" : blob.bytes.data(), blob.bytes.size(),
                            SQLITE_STATIC));
}

bool Statement::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) check(code);
  return code == SQLITE_ROW;
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::optional<double> Statement::real_or_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL ? std::nullopt : std::optional(real(column));
}

std::string_view Statement::view(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return bytes ? std::string_view(bytes, sqlite3_column_bytes(statement_.get(), column)) : "";
}

Database::Database(const std::filesystem::path& file) : connection_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &opened,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check_sqlite(opened, code);
  sqlite3_busy_timeout(opened, kBusyTimeoutMs);
}

void Database::script(const std::string& sql) {
  check_sqlite(connection_.get(), sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::roll_back() noexcept { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

std::int64_t Database::last_row() const { return sqlite3_last_insert_rowid(connection_.get()); }

}  // namespace kilnsight::station
