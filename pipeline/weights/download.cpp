#include "weights/download.hpp"

#include <curl/curl.h>
#include <re2/re2.h>

#include <array>
#include <exception>
#include <memory>

#include "backbone/lazy_library.hpp"
#include "base/text.hpp"

namespace kilnsight {
namespace {

struct Transfer {
  const DownloadOptions& options;
  Download result;
  std::exception_ptr failure;
};

std::size_t take_body(const char* bytes, std::size_t /*one*/, std::size_t count, Transfer* transfer) {
  transfer->result.body.append(bytes, count);
  return transfer->result.body.size() > transfer->options.most_bytes ? 0 : count;
}

std::size_t take_header(const char* bytes, std::size_t /*one*/, std::size_t count, Transfer* transfer) {
  static const RE2 header(R"(([\w-]+):\s*(.*?)\s*)", RE2::Latin1);
  if (std::string name, value; RE2::FullMatch({bytes, count}, header, &name, &value))
    transfer->result.headers.try_emplace(lower_case(name), value);
  return count;
}

int report_progress(Transfer* transfer, curl_off_t total, curl_off_t come, curl_off_t /*to_send*/,
                    curl_off_t /*sent*/) {
  try {
    if (transfer->options.progress)
      transfer->options.progress(total > 0 ? static_cast<double>(come) / static_cast<double>(total) : 0);
  } catch (...) {
    transfer->failure = std::current_exception();
  }
  return transfer->failure ? 1 : 0;
}

}  // namespace

Download download(const std::string& address, const DownloadOptions& options) {
  static const LazyLibrary curl("libcurl.so.4", "libcurl4");
  const std::shared_ptr<CURL> handle(KILNSIGHT_FROM(curl, curl_easy_init)(), KILNSIGHT_FROM(curl, curl_easy_cleanup));
  const auto set = [&](CURLoption option, auto value) {
    KILNSIGHT_FROM(curl, curl_easy_setopt)(handle.get(), option, value);
  };
  Transfer transfer{options};
  std::array<char, CURL_ERROR_SIZE> error{};
  set(CURLOPT_URL, address.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  for (const CURLoption option :
       {CURLOPT_FOLLOWLOCATION, CURLOPT_FAILONERROR, CURLOPT_NOSIGNAL, CURLOPT_LOW_SPEED_LIMIT})
    set(option, 1L);
  set(CURLOPT_NOBODY, options.most_bytes == 0 ? 1L : 0L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_CONNECTTIMEOUT, options.patience_seconds);
  set(CURLOPT_LOW_SPEED_TIME, options.patience_seconds);
  if (!options.token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, options.token.c_str());
  }
  set(CURLOPT_ERRORBUFFER, error.data());
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_XFERINFOFUNCTION, report_progress);
  set(CURLOPT_NOPROGRESS, 0L);
  for (const CURLoption option : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA}) set(option, &transfer);

  const CURLcode outcome = KILNSIGHT_FROM(curl, curl_easy_perform)(handle.get());
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (transfer.result.body.size() > options.most_bytes) throw std::runtime_error("the file is too large");
  if (outcome != CURLE_OK) throw std::runtime_error(error.data());
  return std::move(transfer.result);
}

}  // namespace kilnsight
