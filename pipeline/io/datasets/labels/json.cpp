#include "io/datasets/labels/json.hpp"

#include "base/text.hpp"

namespace kilnsight {
namespace {

using nlohmann::json;

/// The library bounds neither nesting nor memory.
class JsonBounds : public json::json_sax_t {
 public:
  bool start_object(std::size_t) override { return enter(); }
  bool start_array(std::size_t) override { return enter(); }
  bool end_object() override { return depth_-- > 0; }
  bool end_array() override { return depth_-- > 0; }
  bool key(std::string&) override { return true; }
  bool null() override { return count(); }
  bool boolean(bool) override { return count(); }
  bool number_integer(std::int64_t) override { return count(); }
  bool number_unsigned(std::uint64_t) override { return count(); }
  bool number_float(double, const std::string&) override { return count(); }
  bool string(std::string&) override { return count(); }
  bool binary(binary_t&) override { return count(); }
  bool parse_error(std::size_t, const std::string&, const json::exception& error) override {
    // Less the library's code for the error, and the text that it last read, which may be a whole image.
    constexpr std::size_t kLongestCause = 200;
    const std::string_view message = error.what();
    const std::string_view cause = message.substr(0, message.find("; last read")).substr(message.find(' ') + 1);
    throw InputError(fmt::format("not valid JSON: {}", cause.substr(0, kLongestCause)));
  }

 private:
  bool enter() {
    if (++depth_ > kMaxLabelDepth) throw InputError(fmt::format("nested past the limit of {} levels", kMaxLabelDepth));
    return count();
  }

  bool count() {
    constexpr std::size_t kMostValues = 10'000'000;
    if (++values_ > kMostValues) throw InputError(fmt::format("more values than the limit of {}", kMostValues));
    return true;
  }

  std::size_t depth_ = 0;
  std::size_t values_ = 0;
};

double as_number(const json& value) {
  if (value.is_number()) return value.get<double>();
  return label_number(value.is_string() ? value.get<std::string>() : value.dump());
}

}  // namespace

json parse_label_json(const std::string& text) {
  JsonBounds bounds;
  json::sax_parse(text, &bounds);
  return json::parse(text);
}

const json& json_member(const json& object, const std::string& key) {
  static const json nothing;
  return object.contains(key) ? object[key] : nothing;
}

const json& json_list(const json& object, const std::string& key) {
  const json& list = json_member(object, key);
  if (!list.is_array()) throw InputError(in_quotes(key) + " must be a list");
  return list;
}

std::string json_text(const json& object, const std::string& key) {
  const json& value = json_member(object, key);
  if (value.is_string()) return value;
  if (!value.is_number()) throw InputError(in_quotes(key) + " must be text or a number");
  return fmt::format("{}", value.get<double>());
}

double json_number(const json& object, const std::string& key) {
  const json& value = json_member(object, key);
  return value.is_null() ? 0 : as_number(value);
}

std::vector<double> json_numbers(const json& list) {
  if (!list.is_array()) throw InputError("expected a list of numbers, not " + in_quotes(list.dump()));
  std::vector<double> numbers;
  std::ranges::transform(list, std::back_inserter(numbers), as_number);
  return numbers;
}

}  // namespace kilnsight
