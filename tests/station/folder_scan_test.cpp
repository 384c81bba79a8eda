#include "station/adapters/folder_scan.hpp"

#include "base/files.hpp"
#include "bench.hpp"

namespace kilnsight::station {
namespace {

using testing::UnorderedElementsAre;

TEST(HotFolderNames, TemporaryOnesArePassedOver) {
  const StationFolder hot;
  const auto is_image = [&](const std::string& name, const std::string& content) {
    std::filesystem::create_directories((hot.path / name).parent_path());
    write_file(hot.path / name, content);
    return is_camera_image(hot.path, name);
  };
  for (const char* name : {"a.JPG", "top/a.b.png", "part.tif", "a.webp"}) EXPECT_TRUE(is_image(name, "")) << name;
  for (const char* name : {"frame17", "12.30.01"}) {
    EXPECT_TRUE(is_image(name, tile_jpeg(1))) << name;
    EXPECT_FALSE(is_image(name, "notes")) << name;
  }
  for (const char* name : {"a.jpg.part", "a.jpg.upload", "a.tmp", "a.TMP.jpg", ".in.a.jpg", "~a.jpg", ".upload/a.jpg",
                           "@eaDir/a.jpg", "a.txt"}) {
    EXPECT_FALSE(is_image(name, tile_jpeg(1))) << name;
  }
}

TEST(HotFolderScan, TellsTheFoldersWhoseImagesMayBeOutOfSight) {
  const StationFolder hot;
  for (const char* folder : {"top/today", "top/tomorrow", "side"})
    std::filesystem::create_directories(hot.path / folder);
  write_file(hot.path / "top/today/a.jpg", "");
  write_file(hot.path / "side/notes.txt", "");
  std::filesystem::create_directory_symlink("top", hot.path / "link");

  const FolderScan scan = scan_folder(hot.path, [](const std::string&) {});
  EXPECT_THAT(scan.images, UnorderedElementsAre("top/today/a.jpg"));
  EXPECT_THAT(scan.bare, UnorderedElementsAre("top/tomorrow/", "side/", "link/"));
  EXPECT_THAT(scan.closed, UnorderedElementsAre("link/"));
  EXPECT_TRUE(lies_in(scan.bare, "side/today/a.jpg"));
  EXPECT_FALSE(lies_in(scan.bare, "sideways/a.jpg"));
}

}  // namespace
}  // namespace kilnsight::station
