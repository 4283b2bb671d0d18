#include "driver/flags.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "driver/system/error.h"

namespace jumar::driver {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

CommandLine parse(const char* text) { return parse_command_line(split(text, ' ')); }

TEST(Flags, TheVendorsTuningFlagsReachNoPass) {
  const CommandLine line = parse(
      "--npu-arch=DAV-2201 --npu-arch dav-2201 -mllvm -cce-aicore-record-overflow=true --cce-res-usage "
      "--run-mode=cpu "
      "--cce-auto-sync=off -c k.asc -o k.o");
  EXPECT_EQ(line.named_arch, Arch::Dav2201);
  EXPECT_FALSE(line.flags.auto_sync);
  EXPECT_THAT(line.flags.language, IsEmpty());
  EXPECT_THAT(line.plain_flags, ElementsAre("-c"));
  EXPECT_EQ(line.output, "k.o");
}

TEST(Flags, HostFlagsStayOutOfDevicePasses) {
  const CompileFlags flags =
      parse("-Xhost-start -fstack-protector-strong -DH -Xhost-end -mllvm -x86-a -D A=1 -UB").flags;
  EXPECT_THAT(flags.host_only, ElementsAre("-fstack-protector-strong", "-DH"));
  EXPECT_THAT(flags.language, ElementsAre("-mllvm", "-x86-a"));
  EXPECT_THAT(flags.macros, ElementsAre("-DA=1", "-UB"));
}

TEST(Flags, AMacroIsNeverAMisspeltOption) {
  EXPECT_THAT(parse("-DNPU_ARCH=2201 -UENABLE_SIMT").flags.macros,
              ElementsAre("-DNPU_ARCH=2201", "-UENABLE_SIMT"));
}

TEST(Flags, ACppFileIsAscendCOnlyWhenAskedFor) {
  EXPECT_EQ(parse("a.cpp").inputs[0].role, Role::PlainSource);
  EXPECT_EQ(parse("-x asc a.cpp").inputs[0].role, Role::AscendC);
  EXPECT_EQ(parse("a.cpp --npu-arch=dav-3510").inputs[0].role, Role::AscendC);
  EXPECT_EQ(parse("a.c --npu-arch=dav-3510").inputs[0].role, Role::PlainSource);
  EXPECT_EQ(parse("-x asc a.asc b.o").inputs[1].role, Role::LinkerWord);
}

TEST(Flags, LinkerWordsKeepTheirOrder) {
  Strings words;
  for (const Input& input : parse("a.o -l m -Wl,--as-needed -Xlinker -z -L. b.a").inputs)
    words.push_back(input.text);
  EXPECT_THAT(words, ElementsAre("a.o", "-lm", "-Wl,--as-needed", "-Xlinker", "-z", "-L.", "b.a"));
}

TEST(Flags, NonsenseIsRefused) {
  for (const char* text : {"--npu-arch=dav-9999", "--npu-arch=dav-2201 --npu-arch=dav-3510", "a.asc -o",
                           "--cce-auto-sync=maybe"})
    EXPECT_THROW(parse(text), UserError) << text;
}

TEST(Words, FollowQuotesAndEscapes) {
  EXPECT_THAT(split_words("a\\ b 'c \"d' \"\" \\\n e", base::Quoting::ResponseFile),
              ElementsAre("a b", "c \"d", "", "e"));
  EXPECT_THAT(split_words("it's: a\\#b", base::Quoting::Makefile), ElementsAre("it's:", "a#b"));
}

}  // namespace
}  // namespace jumar::driver
