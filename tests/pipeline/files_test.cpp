#include "base/files.hpp"

#include <sys/resource.h>

#include <csignal>

#include "base/text.hpp"
#include "input_support.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight::input_test {

using WholeFiles = InFolder;

TEST_F(WholeFiles, ReadingStopsAtTheLimitAndNamesTheFile) {
  EXPECT_EQ(read_file(put("a", "12345"), 5), "12345");
  EXPECT_THAT(refusal([&] { read_file(root / "a", 4); }),
              HasSubstr("/a: the file is larger than the limit of 4 bytes"));
  EXPECT_THAT(refusal([&] { read_file("/dev/zero", kMebibyte); }), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(refusal([&] { read_file(root / "b", 4); }), HasSubstr("/b: No such file"));
  EXPECT_THAT(refusal([&] { read_file(root, kMebibyte); }), HasSubstr("Is a directory"));
}

TEST(TextFiles, EveryMarkAndLineEndGivesTheSameText) {
  for (const std::string& bytes :
       {std::string("a µ\n瓷\n"), std::string("\uFEFFa µ\r\n瓷\r\n"), std::string("a µ\r瓷\r"),
        as_utf16(u"\uFEFFa µ\r\n瓷\r\n"), as_utf16(u"\uFEFFa µ\n瓷\n", true)}) {
    EXPECT_EQ(decode_text(bytes, "t"), "a µ\n瓷\n");
  }
}

TEST(TextFiles, OtherEncodingsAreRefusedWithTheLine) {
  EXPECT_THAT(refusal([] { decode_text("a\r\n5 \xb5m", "t"); }), HasSubstr("t:2: this is not UTF-8"));
  EXPECT_THAT(refusal([] { decode_text(as_utf16(u"no mark"), "t"); }), HasSubstr("t:1: this is not UTF-8"));
}

TEST_F(WholeFiles, WritingKeepsLinksAndPermissions) {
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(put("model", "old"), owner_only);
  fs::create_symlink("model", root / "current");
  write_file(root / "current", "new");
  EXPECT_EQ(read_file(root / "model", 10), "new");
  EXPECT_TRUE(fs::is_symlink(root / "current"));
  EXPECT_EQ(fs::status(root / "model").permissions(), owner_only);
  EXPECT_THROW(write_file(root / "missing/model", "new"), std::system_error);
}

TEST_F(WholeFiles, AWriteThatFailsOrIsKilledLeavesTheOldFile) {
  const fs::path file = put("model", "old");
  const auto write_past_limit = [&](auto on_signal) {
    const rlimit limit{4096, 4096};
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGXFSZ, on_signal);
    try {
      write_file(file, std::string(10'000, 'n'));
    } catch (const std::system_error&) {
      _exit(1);
    }
  };
  EXPECT_EXIT(write_past_limit(SIG_IGN), ::testing::ExitedWithCode(1), "");
  EXPECT_EQ(std::distance(fs::directory_iterator(root), {}), 1);
  EXPECT_EXIT(write_past_limit(SIG_DFL), ::testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(read_file(file, 10), "old");
}

TEST(EnumNames, FollowTheOrderOfTheValues) {
  EXPECT_EQ(name_of(Route::resample), "resample");
  EXPECT_EQ(name_of(Reason::no_part), "no_part");
  EXPECT_EQ(name_of(Reason::repeated_frame), "repeated_frame");
  EXPECT_EQ(from_name<Bayer>("gbrg"), Bayer::gbrg);
  EXPECT_EQ(from_name<Route>("pass"), std::nullopt);
  EXPECT_EQ(nearest_name("REJCT", names_of(Route{})), "reject");
}

TEST(PrintableText, EscapesWhatCouldForgeALogLine) {
  EXPECT_EQ(printable("瓷砖 =1+1 <b>"), "瓷砖 =1+1 <b>");
  EXPECT_EQ(printable("a\n\x1b[2J\xff"), R"(a\x0a\x1b[2J\xff)");
  const std::string right_to_left = {'\xe2', '\x80', '\xae'};
  EXPECT_EQ(printable("\u009b" + right_to_left), R"(\xc2\x9b\xe2\x80\xae)");
}

}  // namespace kilnsight::input_test
