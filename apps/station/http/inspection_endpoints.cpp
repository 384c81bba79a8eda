#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "report/records/record_values.hpp"
#include "station/http/arguments.hpp"
#include "station/http/endpoints.hpp"
#include "station/journal/history.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr int kLongestPage = 1000;
constexpr std::size_t kLongestKey = 255;
constexpr std::int64_t kAnyNumber = std::numeric_limits<std::int64_t>::max();

constexpr RecordColumn kHistoryColumns[] = {{"id", "/id"},
                                            {"time", "/time"},
                                            {"kind", "/kind"},
                                            {"station", "/station"},
                                            {"product", "/product"},
                                            {"lot", "/lot"},
                                            {"part", "/part"},
                                            {"attempt", "/attempt"},
                                            {"route", "/route"},
                                            {"reason", "/reason"},
                                            {"class", "/class"},
                                            {"score", "/score"},
                                            {"good", "/memberships/good"},
                                            {"typicality", "/typicality"},
                                            {"model", "/model"},
                                            {"shadow", "/shadow"},
                                            {"source", "/source"},
                                            {"inspection", "/inspection"},
                                            {"reviewer", "/reviewer"}};

constexpr RecordColumn kPartColumns[] = {{"id", "/id"},       {"time", "/time"}, {"product", "/product"},
                                         {"lot", "/lot"},     {"part", "/part"}, {"route", "/route"},
                                         {"grade", "/grade"}, {"unit", "/unit"}};
constexpr RecordColumn kRegionColumns[] = {{"file", "/file"},
                                           {"class", "/class"},
                                           {"membership", "/membership"},
                                           {"tolerated", "/tolerated"},
                                           {"x", "/x"},
                                           {"y", "/y"},
                                           {"width", "/width"},
                                           {"height", "/height"},
                                           {"across", "/across"},
                                           {"down", "/down"},
                                           {"area", "/area"},
                                           {"length", "/length"},
                                           {"breadth", "/breadth"},
                                           {"contrast", "/contrast"}};

/// A CSV file that has some lines for each result.
struct CsvExport {
  std::string file;
  std::array<std::span<const RecordColumn>, 2> columns;
  std::string (*lines_of)(const ordered_json& result);
};

std::string region_csv_lines(const ordered_json& result) {
  std::string lines;
  for (const ordered_json& region : result.at("regions")) {
    CsvRow row;
    add_columns(result, kPartColumns, row);
    add_columns(region, kRegionColumns, row);
    lines += row.line();
  }
  return lines;
}

std::string history_csv_line(const ordered_json& result) {
  CsvRow row;
  add_columns(result, kHistoryColumns, row);
  add_columns(result, kSortingColumns, row);
  return row.line();
}

std::vector<StoredResult> read_page(const Call& call, const HistoryQuery& query) {
  return call.service.journal().read([&](Database& db) { return find_results(db, query); });
}

/// A page at a time, so that a year of results takes no more memory than an hour's.
void send_csv(const Call& call, const CsvExport& csv, HistoryQuery query, std::int64_t wanted) {
  CsvRow header;
  for (const std::span<const RecordColumn> some : csv.columns) {
    for (const RecordColumn& column : some) header.text(column.name);
  }
  std::string text = header.line();
  for (bool more = true; more; text.clear()) {
    query.limit = static_cast<int>(std::min<std::int64_t>(wanted, kLongestPage));
    const std::vector<StoredResult> page = read_page(call, query);
    if (!call.exchange.has_responded()) {
      call.exchange.add_header("Content-Disposition", fmt::format("attachment; filename=\"{}\"", csv.file));
      call.exchange.begin_pieces("text/csv; charset=utf-8");
    }
    for (const StoredResult& result : page) {
      text += csv.lines_of(ordered_json::parse(result.json));
      query.cursor = result.id;
    }
    wanted -= std::ssize(page);
    more = call.exchange.send_piece(text) && page.size() == kLongestPage;
  }
  call.exchange.end_pieces();
}

void send_history_json(const Call& call, HistoryQuery query, int wanted) {
  query.limit = wanted + 1;
  const std::vector<StoredResult> page = read_page(call, query);
  std::vector<std::string_view> items;
  for (int index = 0; index < wanted && index < std::ssize(page); ++index) items.emplace_back(page[index].json);
  const std::string next = std::ssize(page) > wanted ? std::to_string(page[wanted - 1].id) : "null";
  call.exchange.respond(200, kJsonType, fmt::format(R"({{"items":[{}],"next":{}}})", fmt::join(items, ","), next));
}

}  // namespace

void post_inspection(const Call& call) {
  Parameters parameters = call.exchange.parameters();
  Arrival arrival{.source = "http",
                  .camera = take_text(parameters, "camera"),
                  .name = take_text(parameters, "name"),
                  .part = take_text(parameters, "part"),
                  .view = take_text(parameters, "view"),
                  .idempotency_key = call.exchange.header("Idempotency-Key")};
  refuse_others(parameters);
  if (arrival.part.empty() && arrival.name.empty()) throw HttpError(400, "say which part this is, with ?part=ID");
  if (arrival.idempotency_key.size() > kLongestKey) {
    throw HttpError(400, fmt::format("Idempotency-Key is longer than {} bytes", kLongestKey));
  }
  if (lower_case(call.exchange.header("Content-Type")).starts_with("multipart/")) {
    throw HttpError(415, "send the image itself as the body, not a form");
  }
  if (arrival.view.empty()) arrival.view = arrival.camera;
  call.service.check_room();
  arrival.bytes = call.exchange.read_body(call.service.settings().queue.max_image_bytes);

  const Receipt receipt = call.service.submit(std::move(arrival)).get();
  if (receipt.state == Receipt::State::no_product) throw HttpError(409, kNoProduct);
  if (receipt.state == Receipt::State::decided) {
    call.exchange.respond(200, kJsonType, receipt.json);
    return;
  }
  call.exchange.respond(
      202, kJsonType,
      json_text({{"part", receipt.part}, {"views", receipt.views}, {"views_needed", receipt.views_needed}}));
}

void list_inspections(const Call& call) {
  Parameters parameters = call.exchange.parameters();
  const std::string format = take_text(parameters, "format");
  const std::string order = take_text(parameters, "order");
  if (!format.empty() && format != "json" && format != "csv") throw HttpError(400, "format must be json or csv");
  if (!order.empty() && order != "newest" && order != "oldest") throw HttpError(400, "order must be newest or oldest");
  const bool csv = format.empty() ? call.exchange.header("Accept").starts_with("text/csv") : format == "csv";
  const auto limit = take_integer(parameters, "limit", 1, csv ? kAnyNumber : kLongestPage);
  const auto cursor = take_integer(parameters, "cursor", 0, kAnyNumber);
  const HistoryQuery query{.filters = parameters, .oldest_first = order == "oldest", .cursor = cursor};
  if (csv) {
    send_csv(call, {"inspections.csv", {kHistoryColumns, kSortingColumns}, history_csv_line}, query,
             limit.value_or(kAnyNumber));
  } else {
    send_history_json(call, query, static_cast<int>(limit.value_or(query.limit)));
  }
}

void get_regions(const Call& call) {
  HistoryQuery query{.filters = call.exchange.parameters(), .oldest_first = true};
  query.filters["kind"] = "inspection";
  send_csv(call, {"regions.csv", {kPartColumns, kRegionColumns}, region_csv_lines}, query, kAnyNumber);
}

void get_inspection(const Call& call) {
  const auto find = [&](Database& db) { return result_json(db, call.numbers.at(0)); };
  call.exchange.respond(200, kJsonType, call.service.journal().read(find));
}

}  // namespace kilnsight::station
