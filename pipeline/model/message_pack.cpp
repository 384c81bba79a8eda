#include "model/message_pack.hpp"

#include <msgpack.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <span>

// nlohmann's own reader takes a byte at a time, which is most of the time to inspect a small image, and has no bound on
// nesting.
namespace kilnsight {
namespace {

[[noreturn]] void refuse_body() {
  throw std::invalid_argument("it is malformed, or its nesting or a number is out of bounds");
}

std::string_view text_of(const msgpack_object& object) {
  if (object.type != MSGPACK_OBJECT_STR) refuse_body();
  return {object.via.str.ptr, object.via.str.size};
}

nlohmann::json as_json(const msgpack_object& object, std::string_view key,
                       std::optional<std::string_view> left_out = {}) {
  const msgpack_object_union& value = object.via;
  switch (object.type) {
    case MSGPACK_OBJECT_NIL:
      return nullptr;
    case MSGPACK_OBJECT_BOOLEAN:
      return value.boolean;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
      return value.u64;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
      return value.i64;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
      // These two are squared distances.
      if (key != "reach" && key != "noise_distance" && !(std::abs(value.f64) < INT32_MAX)) refuse_body();
      return value.f64;
    case MSGPACK_OBJECT_STR:
      return text_of(object);
    case MSGPACK_OBJECT_BIN: {
      const auto* first = reinterpret_cast<const std::uint8_t*>(value.bin.ptr);
      return nlohmann::json::binary(std::vector(first, first + value.bin.size));
    }
    case MSGPACK_OBJECT_ARRAY: {
      nlohmann::json list = nlohmann::json::array();
      for (const msgpack_object& item : std::span(value.array.ptr, value.array.size))
        list.push_back(as_json(item, key));
      return list;
    }
    case MSGPACK_OBJECT_MAP: {
      nlohmann::json::object_t map;
      for (const auto& [name, item] : std::span(value.map.ptr, value.map.size)) {
        const std::string_view text = text_of(name);
        // Keys are written in order.
        map.emplace_hint(map.end(), text, text == left_out ? nlohmann::json::array() : as_json(item, text));
      }
      return map;
    }
    default:
      refuse_body();
  }
}

}  // namespace

nlohmann::json read_message_pack(std::string_view bytes, const std::optional<LongList>& list) {
  msgpack_unpacked unpacked{};
  const std::unique_ptr<msgpack_unpacked, decltype(&msgpack_unpacked_destroy)> owner(&unpacked,
                                                                                     msgpack_unpacked_destroy);
  if (msgpack_unpack_next(&unpacked, bytes.data(), bytes.size(), nullptr) != MSGPACK_UNPACK_SUCCESS) refuse_body();
  if (!list || unpacked.data.type != MSGPACK_OBJECT_MAP) return as_json(unpacked.data, {});

  for (const auto& [name, items] : std::span(unpacked.data.via.map.ptr, unpacked.data.via.map.size)) {
    if (text_of(name) != list->key) continue;
    if (items.type != MSGPACK_OBJECT_ARRAY) refuse_body();
    for (const msgpack_object& item : std::span(items.via.array.ptr, items.via.array.size))
      list->take(as_json(item, list->key));
  }
  return as_json(unpacked.data, {}, list->key);
}

}  // namespace kilnsight
