#include "station/http/http_server.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "bench.hpp"

namespace kilnsight::station {
namespace {

/// Of this process.
std::vector<int> open_descriptors() {
  std::vector<int> descriptors;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    descriptors.push_back(std::stoi(entry.path().filename()));
  }
  return descriptors;
}

int socket_option(int socket, int level, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  ::getsockopt(socket, level, name, &value, &size);
  return value;
}

// Otherwise a reply in pieces waits some 40 ms for the client's acknowledgement.
TEST(HttpConnections, SendWithoutDelay) {
  const StationFolder folder;
  small_model().save(folder.path / "tile.ksm");
  Service service(load_station_settings({.model = folder.path / "tile.ksm", .data = folder.path, .port = 0}));
  const HttpServer server(service);

  sockaddr_in address{};
  socklen_t size = sizeof address;
  for (const int socket : open_descriptors()) {
    if (socket_option(socket, SOL_SOCKET, SO_ACCEPTCONN) != 0) {
      ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
    }
  }
  const FileDescriptor client(::socket(AF_INET, SOCK_STREAM, 0));
  ASSERT_EQ(::connect(client.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  const std::string_view request = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
  ASSERT_GT(::write(client.get(), request.data(), request.size()), 0);
  char reply = 0;
  ASSERT_EQ(::read(client.get(), &reply, 1), 1);

  EXPECT_TRUE(std::ranges::any_of(open_descriptors(), [](int socket) {
    return socket_option(socket, SOL_SOCKET, SO_ACCEPTCONN) == 0 &&
           socket_option(socket, IPPROTO_TCP, TCP_NODELAY) != 0;
  }));
}

}  // namespace
}  // namespace kilnsight::station
