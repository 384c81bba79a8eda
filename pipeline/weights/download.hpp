#pragma once

#include <functional>
#include <map>
#include <string>

namespace kilnsight {

struct DownloadOptions {
  /// Sent as a bearer token, and not to any host that the first one redirects to.
  std::string token;
  /// For connecting, and for a transfer that stands still.
  long patience_seconds = 10;
  /// Zero asks for the headers alone.
  std::size_t most_bytes = 0;
  /// Told the share that has come. What it throws ends the download.
  std::function<void(double share)> progress;
};

struct Download {
  std::string body;
  /// By their names in lower case. Of several responses, the first to have a header gives it.
  std::map<std::string, std::string> headers;
};

/// An HTTP GET that follows redirections. Throws std::runtime_error with the cause.
Download download(const std::string& address, const DownloadOptions& options);

}  // namespace kilnsight
