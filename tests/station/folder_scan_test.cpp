#include "adapters/folder_scan.hpp"

#include "bench.hpp"
#include "kilnsight/pipeline/files.hpp"

namespace kilnsight::station {
namespace {

using testing::UnorderedElementsAre;

TEST(HotFolderNames, TemporaryOnesArePassedOver) {
  for (const char* name : {"a.JPG", "top/a.b.png", "part.tif"}) EXPECT_TRUE(is_finished_image_name(name)) << name;
  for (const char* name :
       {"a.jpg.part", "a.tmp", "a.TMP.jpg", ".in.a.jpg", "~a.jpg", ".upload/a.jpg", "@eaDir/a.jpg", "a.txt"}) {
    EXPECT_FALSE(is_finished_image_name(name)) << name;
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
