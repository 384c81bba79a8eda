#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "model/model_data.hpp"

// A model file is "KILNSIGHT MODEL\n", a format version (4 bytes), the body's XXH3 (8 bytes), then the body: a
// MessagePack map, and the pictures of any faces.
namespace kilnsight {

inline constexpr std::size_t kLargestModel = 256 * kMebibyte;

std::string encode_model(const ModelData& model);
/// Throws InputError, naming `source`.
ModelData decode_model(std::string_view bytes, const std::string& source);

std::string model_id(std::string_view bytes);

/// Throws std::invalid_argument unless every size and index in the model fits the others.
void check_model(const ModelData& model);

}  // namespace kilnsight
