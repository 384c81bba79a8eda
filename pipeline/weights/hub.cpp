#include "weights/hub.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>
#include <re2/re2.h>

#include "base/text.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "weights/download.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

fs::path cache_of(const std::string& name) {
  const std::string home =
      variable("HF_HOME", variable("XDG_CACHE_HOME", variable("HOME", ".") + "/.cache") + "/huggingface");
  std::string hub = variable("HF_HUB_CACHE", variable("HUGGINGFACE_HUB_CACHE", home + "/hub"));
  if (hub.starts_with("~/")) hub.replace(0, 1, variable("HOME", "."));
  return fs::path(hub) / ("models--" + std::string(name).replace(name.find('/'), 1, "--"));
}

Download ask_hub([[maybe_unused]] const std::string& name,
                 [[maybe_unused]] const std::function<void(double)>& progress) {
#ifdef KILNSIGHT_BACKBONE
  if (RE2::FullMatch(variable("HF_HUB_OFFLINE"), "(?i)1|on|yes|true"))
    throw std::runtime_error("HF_HUB_OFFLINE is set");
  DownloadOptions options{.token = variable("HF_TOKEN")};
  if (const auto seconds = plain_number(variable("HF_HUB_DOWNLOAD_TIMEOUT")))
    options.patience_seconds = std::lround(std::clamp(*seconds, 1.0, 1e6));
  std::string hub = variable("HF_ENDPOINT", "https://huggingface.co");
  if (hub.ends_with('/')) hub.pop_back();
  const std::string address = fmt::format("{}/{}/resolve/main/{}", hub, name, kWeightsFile);
  // As the hub's own client does: a mirror may name the commit and the hash only in reply to HEAD.
  Download described = download(address, options);
  options.most_bytes = kLargestWeights;
  options.progress = progress;
  return {download(address, options).body, std::move(described.headers)};
#else
  throw std::runtime_error("this program was built without the backbone");
#endif
}

}  // namespace

bool is_hub_name(const std::string& name) { return RE2::FullMatch(name, R"(\w[\w.-]*/\w[\w.-]*)"); }

std::string sha256_of(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

fs::path cached_weights(const std::string& name, const std::string& sha256) {
  const fs::path cache = cache_of(name);
  std::error_code missing;
  if (RE2::FullMatch(sha256, "[0-9a-f]{64}") && fs::exists(cache / "blobs" / sha256, missing))
    return cache / "blobs" / sha256;
  const std::string commit =
      fs::exists(cache / "refs/main", missing) ? read_file(cache / "refs/main", kKibibyte) : "main";
  return cache / "snapshots" / commit / kWeightsFile;
}

void fetch_weights(const std::string& name, const std::function<void(double)>& progress) try {
  Download fetched = ask_hub(name, progress);
  const std::string commit = fetched.headers["x-repo-commit"];
  const std::string sha256 = sha256_of(fetched.body);
  if (!RE2::FullMatch(commit, "[0-9a-f]{40}")) throw std::runtime_error("the reply is not the hub's");
  if (fetched.headers[fetched.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag"].find(sha256) ==
      std::string::npos)
    throw std::runtime_error("they were damaged on the way");

  const fs::path cache = cache_of(name);
  const fs::path link = cache / "snapshots" / commit / kWeightsFile;
  for (const fs::path& folder : {cache / "blobs", cache / "refs", link.parent_path()}) fs::create_directories(folder);
  write_file(cache / "blobs" / sha256, fetched.body);
  // Another program may have been quicker.
  std::error_code exists;
  fs::create_symlink("../../blobs/" + sha256, link, exists);
  write_file(cache / "refs/main", commit);
} catch (const Cancelled&) {
  throw;
} catch (const std::exception& error) {
  throw InputError(
      fmt::format("the weights of {} cannot be downloaded ({}); without a network, set stages.backbone to a folder "
                  "that holds their {}",
                  name, error.what(), kWeightsFile));
}

}  // namespace kilnsight
