#include "station/http/arguments.hpp"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace kilnsight::station {
namespace {

constexpr std::size_t kLongestParameter = 255;
constexpr std::int64_t kLargestJsonBody = 16'384;
constexpr int kDeepestJson = 4;

}  // namespace

std::string take_text(Parameters& parameters, const std::string& name) {
  const auto parameter = parameters.extract(name);
  if (!parameter) return "";
  if (parameter.mapped().size() > kLongestParameter) {
    throw HttpError(400, fmt::format("{} is longer than {} bytes", name, kLongestParameter));
  }
  return parameter.mapped();
}

std::optional<std::int64_t> take_integer(Parameters& parameters, const std::string& name, std::int64_t least,
                                         std::int64_t most) {
  if (!parameters.contains(name)) return std::nullopt;
  const std::string text = take_text(parameters, name);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
    throw HttpError(400, fmt::format("{} must be a whole number from {} to {}", name, least, most));
  }
  return value;
}

void refuse_others(const Parameters& parameters) {
  if (!parameters.empty()) throw HttpError(400, "there is no parameter " + in_quotes(parameters.begin()->first));
}

int small_number(const nlohmann::ordered_json& value) {
  if (!value.is_number_integer() || value < 0 || value > std::numeric_limits<int>::max()) {
    throw HttpError(400, "shots, boxes, counts and versions are given in whole numbers, from 0");
  }
  return value;
}

nlohmann::ordered_json read_object(Exchange& exchange, const Names& keys) {
  using nlohmann::ordered_json;
  const std::string body = exchange.read_body(kLargestJsonBody);
  ordered_json object = ordered_json::parse(body.empty() ? "{}" : body, [](int depth, auto, const ordered_json&) {
    if (depth > kDeepestJson) throw HttpError(400, "the body is nested too deeply");
    return true;
  });
  if (!object.is_object()) throw HttpError(400, "the body must be a JSON object");
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(keys, key) == 0) {
      throw HttpError(400, fmt::format("there is no field {}; there is {}", in_quotes(key), fmt::join(keys, ", ")));
    }
  }
  return object;
}

}  // namespace kilnsight::station
