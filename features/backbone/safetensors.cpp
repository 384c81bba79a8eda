#include "backbone/safetensors.hpp"

#include <cstring>

namespace kilnsight::features {

Safetensors::Safetensors(std::string_view bytes) {
  constexpr std::uint64_t kLongestHeader = 1 << 20;
  std::uint64_t length = UINT64_MAX;
  if (bytes.size() >= sizeof(length)) std::memcpy(&length, bytes.data(), sizeof(length));
  if (length <= kLongestHeader && sizeof(length) + length <= bytes.size())
    header_ = nlohmann::json::parse(bytes.substr(sizeof(length), length), nullptr, /*allow_exceptions=*/false);
  if (!header_.is_object()) throw std::invalid_argument("it is not a safetensors file");
  data_ = bytes.substr(sizeof(length) + length);
}

cv::Mat1f Safetensors::matrix(const std::string& name, int rows, int columns) const try {
  const nlohmann::json& entry = header_.at(name);
  const auto [first, last] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
  if (first >= last || last > data_.size()) throw std::invalid_argument("it is cut short");
  const std::size_t row = columns * sizeof(float);
  if (entry.at("dtype") != "F32" || (last - first) % row != 0 || (rows > 0 && last - first != rows * row))
    throw std::invalid_argument("its tensor " + name + " is not of DINOv2's size, in 32-bit floats");
  cv::Mat1f values(static_cast<int>((last - first) / row), columns);
  std::memcpy(values.data, &data_[first], last - first);
  return values;
} catch (const nlohmann::json::exception&) {
  throw std::invalid_argument("it is no DINOv2 network: it lacks the tensor " + name);
}

}  // namespace kilnsight::features
