#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/files.hpp"

// Hugging Face's cache, as its own clients lay it out and find it.
namespace kilnsight {

inline constexpr const char* kWeightsFile = "model.safetensors";
inline constexpr std::size_t kLargestWeights = 1280 * kMebibyte;

/// Whether it has the form "owner/model".
bool is_hub_name(const std::string& name);

/// Where the cache has the model's weights, if it has them: those with this SHA-256, or else those of its main branch.
std::filesystem::path cached_weights(const std::string& name, const std::string& sha256);

/// Downloads the weights of the model's main branch into the cache. Throws InputError, and whatever `progress` does.
void fetch_weights(const std::string& name, const std::function<void(double share)>& progress);

/// In hexadecimal.
std::string sha256_of(std::string_view bytes);

}  // namespace kilnsight
