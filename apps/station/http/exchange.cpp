#include "station/http/exchange.hpp"

#include <civetweb.h>
#include <fmt/core.h>

#include <array>

#include "base/text.hpp"

namespace kilnsight::station {
namespace {

constexpr std::size_t kReadStep = 1 << 16;

// The page may load only what the station serves, and no other site may frame or embed any of it.
constexpr std::string_view kCommonHeaders =
    "Cache-Control: no-store\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Content-Security-Policy: default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; "
    "frame-ancestors 'none'\r\n";

std::string form_decoded(std::string_view text) {
  std::string decoded(text.size() + 1, '\0');
  decoded.resize(
      mg_url_decode(text.data(), static_cast<int>(text.size()), decoded.data(), static_cast<int>(decoded.size()), 1));
  return decoded;
}

std::string chunk(std::string_view piece) { return fmt::format("{:x}\r\n{}\r\n", piece.size(), piece); }

}  // namespace

Exchange::Exchange(mg_connection* connection, Connections& connections)
    : connection_(connection),
      connections_(connections),
      is_http_1_0_(std::string_view(mg_get_request_info(connection)->http_version) == "1.0"),
      body_unread_(mg_get_request_info(connection)->content_length > 0 || !header("Transfer-Encoding").empty()) {}

std::string_view Exchange::method() const { return mg_get_request_info(connection_)->request_method; }

std::string_view Exchange::path() const {
  const char* path = mg_get_request_info(connection_)->local_uri;
  return path ? path : "";
}

std::string Exchange::header(const char* name) const {
  const char* value = mg_get_header(connection_, name);
  return value ? value : "";
}

Parameters Exchange::parameters() const {
  const char* query = mg_get_request_info(connection_)->query_string;
  Parameters parameters;
  for (std::string_view rest = query ? query : ""; !rest.empty();) {
    const std::string_view field = rest.substr(0, rest.find('&'));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    if (field.empty()) continue;
    const std::size_t equals = std::min(field.find('='), field.size());
    const std::string name = form_decoded(field.substr(0, equals));
    if (!parameters.emplace(name, form_decoded(field.substr(std::min(equals + 1, field.size())))).second) {
      throw HttpError(400, fmt::format("the parameter {} is given twice", in_quotes(name)));
    }
  }
  return parameters;
}

std::string Exchange::read_body(std::int64_t limit) {
  if (!body_unread_) return "";
  const std::int64_t announced = mg_get_request_info(connection_)->content_length;
  const HttpError too_large(413, fmt::format("the body is over the limit of {} bytes", limit));
  if (announced > limit) throw HttpError(too_large);
  if (const std::string coding = lower_case(header("Content-Encoding")); !coding.empty() && coding != "identity") {
    throw HttpError(415, "the body must not be compressed");
  }
  if (!is_http_1_0_ && lower_case(header("Expect")) == "100-continue") send("HTTP/1.1 100 Continue\r\n\r\n");

  std::string body;
  const bool ended = receive([&](std::string_view piece) {
    if (std::ssize(body) + std::ssize(piece) > limit) throw HttpError(too_large);
    body += piece;
  });
  if (connections_.is_cut_off(connection_)) throw HttpError(408, "the body came too slowly");
  if (!ended || std::ssize(body) < announced) throw HttpError(400, "the body was cut short");
  body_unread_ = false;
  return body;
}

void Exchange::discard_unread_body() {
  if (!body_unread_) return;
  Connections::half_close(connection_);
  receive([](std::string_view) {});
}

bool Exchange::receive(const std::function<void(std::string_view)>& take) {
  std::array<char, kReadStep> piece;
  while (!connections_.is_cut_off(connection_)) {
    connections_.wait(connection_, Connections::Wait::for_request, began_);
    const int size = mg_read(connection_, piece.data(), piece.size());
    connections_.resume(connection_);
    if (size <= 0) return size == 0;
    take({piece.data(), static_cast<std::size_t>(size)});
  }
  return false;
}

bool Exchange::send(std::string_view bytes) {
  connections_.wait(connection_, Connections::Wait::for_reader);
  const bool sent = mg_write(connection_, bytes.data(), bytes.size()) == std::ssize(bytes);
  connections_.resume(connection_);
  if (!sent) hang_up();
  return sent;
}

void Exchange::add_header(std::string_view name, std::string_view value) {
  headers_ += fmt::format("{}: {}\r\n", name, value);
}

void Exchange::hang_up() {
  closing_ = true;
  mg_disable_connection_keep_alive(connection_);
}

std::string Exchange::head(int status, std::string_view type) {
  responded_ = true;
  // A refused body may never end.
  if (body_unread_ || is_http_1_0_) hang_up();
  return fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\n{}{}{}", status,
                     mg_get_response_code_text(connection_, status), type, kCommonHeaders, headers_,
                     closing_ ? "Connection: close\r\n" : "");
}

void Exchange::respond(int status, std::string_view type, std::string_view body) {
  send(fmt::format("{}Content-Length: {}\r\n\r\n{}", head(status, type), body.size(), method() == "HEAD" ? "" : body));
}

void Exchange::begin_pieces(std::string_view type) {
  send(head(200, type) + (is_http_1_0_ ? "\r\n" : "Transfer-Encoding: chunked\r\n\r\n"));
}

bool Exchange::send_piece(std::string_view piece) {
  if (method() == "HEAD") return false;
  return piece.empty() || send(is_http_1_0_ ? std::string(piece) : chunk(piece));
}

void Exchange::end_pieces() {
  if (method() != "HEAD" && !is_http_1_0_) send(chunk(""));
}

}  // namespace kilnsight::station
