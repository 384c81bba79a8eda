#include "station/adapters/pending_files.hpp"

#include <fstream>

#include "bench.hpp"

namespace kilnsight::station {
namespace {

/// A scan may see a change on the disk before its event is heard.
class FileSeenEmpty : public testing::Test {
 protected:
  void write(const std::string& content) const { std::ofstream(hot.path / name) << content; }
  void hear_writer() {
    pending.hear({{FolderEvent::Kind::writing, name}, {FolderEvent::Kind::closed, name}}, Clock::now());
  }
  int images_written() const { return pending.at(name).heard.writes; }

  const std::string name = "image.pgm";
  const std::string clipped = std::string(1000, '\xff');
  const StationFolder hot;
  const WatchSettings settings{.folder = hot.path};
  PendingFiles pending{settings,
                       Duration(60'000),
                       {.is_taken = [](const std::string&, const FileVersion&) { return false; },
                        .knows_name = [](const std::string&) { return false; }}};
};

TEST_F(FileSeenEmpty, BeforeItIsFilledIsOneImage) {
  write("");
  hear_writer();
  write(clipped);
  hear_writer();
  EXPECT_EQ(images_written(), 1);
}

TEST_F(FileSeenEmpty, WhileItIsOverwrittenIsTwo) {
  write(clipped);
  hear_writer();
  write("");
  pending.look_at(name, Clock::now());
  write(clipped);
  hear_writer();
  EXPECT_EQ(images_written(), 2);
}

}  // namespace
}  // namespace kilnsight::station
