// A model file with a right checksum is refused with InputError, or inspects an image without a crash.
//
// Nearly all of a model's bytes are weights, so changing bytes at random would seldom touch its structure. The input
// is read as a few edits to the fields of the model in $KILNSIGHT_FUZZ_MODEL instead, or else as a whole body.
#include <fuzzer/FuzzedDataProvider.h>
#include <xxhash.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "base/files.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/inspector.hpp"

namespace {

using nlohmann::json;

// A model file is a signature, a format number, the checksum of its body, and the body in MessagePack.
constexpr std::size_t kChecksumAt = 20;
constexpr std::size_t kBodyAt = 28;

/// Without the bulk that only slows each run down.
json slim_body(json body) {
  json& held_out = body.at("held_out");
  held_out.erase(held_out.begin() + 3, held_out.end() - 3);
  for (json& prototype : body.at("prototypes")) {
    prototype["patch"] = {{"rows", 1}, {"columns", 1}, {"type", CV_8UC1}, {"data", json::binary({0})}};
  }
  return body;
}

json& any_field(json& body, FuzzedDataProvider& input) {
  json* field = &body;
  do {
    field = &*std::next(field->begin(), input.ConsumeIntegralInRange<std::uint8_t>(0, 255) % field->size());
  } while (field->is_structured() && !field->empty() && input.ConsumeIntegralInRange(0, 7) != 7);
  return *field;
}

void damage(json& field, FuzzedDataProvider& input) {
  const int way = input.ConsumeIntegralInRange(0, 5);
  if (way == 0) {
    field = input.ConsumeIntegral<std::int8_t>();
  } else if (way == 1) {
    field = input.PickValueInArray<json>({nullptr, true, false, "", json::array(), 1e300, NAN, INT32_MAX, INT32_MIN});
  } else if (field.is_array() && !field.empty()) {
    if (way == 2) field.push_back(field.front());
    if (way > 2) field.erase(field.size() - 1);
  } else if (field.contains("rows") && field.contains("columns") && field.contains("data")) {
    // A matrix that is sound in itself, but no longer fits the others.
    std::swap(field["rows"], field["columns"]);
    if (way > 3) field.update({{way == 4 ? "rows" : "columns", 0}, {"data", json::binary({})}});
  } else if (field.is_binary()) {
    std::ranges::fill(field.get_binary(), input.ConsumeIntegral<std::uint8_t>());
  } else {
    field = input.ConsumeFloatingPoint<double>();
  }
}

std::string damaged_body(json body, FuzzedDataProvider& input) {
  for (int edits = input.ConsumeIntegralInRange(1, 3); edits > 0; --edits) damage(any_field(body, input), input);
  std::string bytes;
  json::to_msgpack(body, bytes);
  return bytes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kilnsight;
  static const std::string sound = read_file(std::getenv("KILNSIGHT_FUZZ_MODEL"), kMaxImageBytes);
  static const json sound_body = slim_body(json::from_msgpack(sound.substr(kBodyAt)));
  static const cv::Mat image = read_frames(std::getenv("KILNSIGHT_FUZZ_IMAGE"), {}).front();

  FuzzedDataProvider input(data, size);
  const std::string body =
      input.ConsumeBool() ? damaged_body(sound_body, input) : input.ConsumeRemainingBytesAsString();
  const std::uint64_t checksum = XXH3_64bits(body.data(), body.size());
  const std::string header =
      sound.substr(0, kChecksumAt).append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  try {
    Inspector(Model::from_bytes(header + body, "fuzz")).inspect(image);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
