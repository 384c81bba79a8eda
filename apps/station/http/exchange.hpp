#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "station/http/connections.hpp"

namespace kilnsight::station {

/// A request that HTTP itself has a status for.
struct HttpError : std::runtime_error {
  HttpError(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

using Parameters = std::map<std::string, std::string>;

/// One request and its response, on CivetWeb. Reading throws HttpError.
class Exchange {
 public:
  Exchange(mg_connection* connection, Connections& connections);

  std::string_view method() const;
  std::string_view path() const;
  /// Empty if there is none.
  std::string header(const char* name) const;
  Parameters parameters() const;
  /// Refuses a body of over `limit` bytes as soon as that is known, and one that is compressed, cut short or too slow.
  std::string read_body(std::int64_t limit);

  /// For the response. Never from a user's text.
  void add_header(std::string_view name, std::string_view value);
  void respond(int status, std::string_view type, std::string_view body);
  /// A response of unknown length, in pieces. `send_piece` says whether the client is still there.
  void begin_pieces(std::string_view type);
  bool send_piece(std::string_view piece);
  void end_pieces();
  bool has_responded() const { return responded_; }
  /// Closes the connection after this response.
  void hang_up();
  /// After the response. A connection that is closed on a client who is still sending is reset, and the client then
  /// hears of a broken pipe in place of the refusal.
  void discard_unread_body();

 private:
  std::string head(int status, std::string_view type);
  /// Hands the body to `take` piece by piece, and says whether it ended as it should.
  bool receive(const std::function<void(std::string_view)>& take);
  bool send(std::string_view bytes);

  mg_connection* connection_;
  Connections& connections_;
  Instant began_ = Clock::now();
  /// Such a client knows neither chunks nor "100 Continue".
  bool is_http_1_0_;
  std::string headers_;
  bool body_unread_;
  bool responded_ = false;
  bool closing_ = false;
};

}  // namespace kilnsight::station
