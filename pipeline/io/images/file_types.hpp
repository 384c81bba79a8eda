#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace kilnsight {

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// The format that a stream's first bytes show, such as "JPEG" or "WebP"; empty if unknown. Rewinds the stream.
std::string_view image_format(std::FILE* stream);

/// In lower case, without the dot.
std::string extension_of(std::string_view name);

/// Less the extension if that is an image's: "a.001" and "a.002" keep theirs.
std::string without_image_extension(const std::string& name);

/// Labels, notes, and what operating systems leave in folders.
bool is_sidecar(std::string_view file_name);

}  // namespace kilnsight
