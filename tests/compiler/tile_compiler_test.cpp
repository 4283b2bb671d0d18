// The text form, the rewrites' refusals and the fences, on small kernels in the IR.
#include <gmock/gmock.h>

#include "compiler/analysis/ranges.h"
#include "compiler/compile.h"
#include "compiler/ir/interpreter.h"
#include "compiler/ir/text.h"

namespace jumar::compiler {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Gives `body` a block of 16 indices, in %i, and what it takes to load and store at them.
Kernel kernel_with(std::string_view body, std::string_view grid = "[4, 1, 1]", int second_array = 1) {
  return parse(
      fmt::format(R"(kernel k(%x: *f32 array 0, %y: *f32 array {}, %n: i32 given 50) given {} at "k.py":1 {{
    %yes: i1 = constant [1]()          %all: i1[16] = broadcast(%yes)
    %zero: f32 = constant [0]()        %zeros: f32[16] = broadcast(%zero)
    %first: i32 = constant [0]()       %one: i32 = constant [1]()        %block: i32 = constant [16]()
    %xs: *f32[16] = broadcast(%x)      %ys: *f32[16] = broadcast(%y)     %ns: i32[16] = broadcast(%n)
    %pid: i32 = program_id [0]()       %start: i32 = mul(%pid, %block)   %starts: i32[16] = broadcast(%start)
    %lanes: i32[16] = iota [0]()       %i: i32[16] = add(%starts, %lanes)
    %inside: i1[16] = lt(%i, %ns)      %from: *f32[16] = advance(%xs, %i) %to: *f32[16] = advance(%ys, %i)
    {} }})",
                  second_array, grid, body),
      "test.tile");
}

std::string error_of(std::string_view text) try {
  parse(text, "test.tile");
  return "";
} catch (const CompileError& error) {
  return fmt::format("{}: {}", error.location.line, error.what());
}

const Settings kSettings{&arch::default_soc(Arch::Dav2201)};

// Optimises the kernel, checks in the interpreter that it still means the same, and returns the rewrite's
// verdicts.
std::string verdicts(Kernel kernel, std::string_view rewrite, bool runs = true) {
  const Kernel original = kernel.clone();
  Remarks remarks;
  optimize(kernel, kSettings, remarks);
  const auto result_of = [](const Kernel& version) {
    Arrays arrays(2, std::vector<uint8_t>(4096));
    for (size_t byte = 0; byte < 4096; ++byte) arrays[0][byte] = byte % 4 == 3 ? 0x40 : byte * 7 % 251;
    interpret(version, *version.grid,
              std::array<Word, 3>{address_of(0), address_of(version.parameters[1].array), 50}, arrays);
    return arrays;
  };
  if (runs) EXPECT_EQ(result_of(kernel), result_of(original));
  std::string text;
  for (const RewriteNote& note : remarks.rewrites)
    if (note.name == rewrite)
      text += fmt::format("{}: {}\n", note.applied ? "applied" : "refused", note.reason);
  return text;
}

std::string code_for(Kernel kernel, Arch arch = Arch::Dav2201) {
  Remarks remarks;
  const Settings settings{&arch::default_soc(arch)};
  optimize(kernel, settings, remarks);
  return generate(kernel, settings, remarks);
}

const std::string kWrappedLoad = R"(
    %wrapped: i32[16] = rem(%i, %ns)   %source: *f32[16] = advance(%xs, %wrapped)
    %v: f32[16] = load(%source, %all, %zeros) at 2 )";

const std::string kBlockedLoop = R"(
    for(%first, %block, %one) { (%t: i32)
      %s: f32 = load(%y, %yes, %zero) at 3
      %v: f32[16] = load(%from, %all, %zeros) at 4
      %e: f32 = slice [1](%v, %t)      %next: f32 = add(%s, %e)
      store(%y, %yes, %next) at 5
      yield() })";

TEST(Text, PrintsWhatItParses) {
  const std::string text =
      print(kernel_with(kBlockedLoop + R"( %odd: f16 = constant [-inf]() print "a\042b"(%odd))"));
  EXPECT_EQ(print(parse(text, "again.tile")), text);
  EXPECT_THAT(text, AllOf(HasSubstr("[-inf]"), HasSubstr(R"("a\042b")")));
}

TEST(Text, NamesTheLineAndCauseOfEachFault) {
  const std::pair<const char*, const char*> kFaults[] = {
      {"kernel k() {\n barrier(%a) }", "2: malformed tile IR: %a is not defined"},
      {"kernel k(%a: i32, %a: i32) {}", "%a is defined twice"},
      {"kernel k(%a: f64) {}", "`f64` is not a type"},
      {"kernel k(%a: i8 given 300) {}", "cannot hold its value"},
      {"kernel k() { %a: i32[65536, 65536] = iota [0]() }", "a product of at most"},
      {"kernel k() { %a: i32 = constant [99999999999999999999]() }", "not a number in range"},
      {"kernel k() { %a: i32 = program_id [3]() }", "no such axis"},
      {"kernel k(%a: i32, %b: f32) { %c: i32 = add(%a, %b) }", "`add` has operands of the wrong types"},
      {"kernel k() { %a: i32 = abs(%a) }", "outside its scope"},
      {"kernel k(%c: i1) { if(%c) { yield() } }", "wrong number of regions"},
      {"kernel k(%c: i1) { if(%c) { %a: i1 = and(%c, %c) yield() } { yield() } assert(%a) }",
       "outside its scope"},
      {"kernel k() { print \"open", "expected `\"`"},
      {R"(kernel k() { %a: *f32[8] = alloc "l2" () })", "`alloc` takes a scope"},
      {R"(kernel k() { %a: *f32[8] = alloc "ub" () %b: *f32[8] = reshape(%a) })", "takes no region"},
      {R"(kernel k(%p: *f32, %i: i32) { %a: *f32[8] = region(%p, %i) })", "a stride and a count"},
      {R"(kernel k() { %a: *f32[8] = alloc "l1" () %b: f32 = read(%a) })", "cannot reach L1"},
      {R"(kernel k() { %a: *f32[8] = alloc "ub" () %b: f32[4] = read(%a) })", "the long axes"},
      {R"(kernel k() { %a: *f32[8] = alloc "ub" () vector "add" (%a, %a) })", "wrong operands for `add`"},
      {R"(kernel k() { %a: *f32[8] = alloc "ub" () copy "sub" (%a, %a) })", "has no flag `sub`"},
      {R"(kernel k(%i: i32) { sync "set V ALL" (%i) })", "has no form `set V ALL`"},
      {"kernel k() {", "expected a name"},
  };
  for (const auto& [text, message] : kFaults) EXPECT_THAT(error_of(text), HasSubstr(message)) << text;
}

TEST(Text, LimitsNesting) {
  std::string text = "kernel k(%c: i1) {";
  for (int depth = 0; depth < 100000; ++depth) text += "if(%c) {";
  EXPECT_THAT(error_of(text), HasSubstr("nest more than 64 deep"));
}

TEST(Text, CannotHoldTheFormsThatPassesMake) {
  for (const char* body :
       {"send()", "%r: f32 = receive() store(%y, %yes, %r)", R"(store "add" (%y, %yes, %zero))"})
    EXPECT_THAT([&] { code_for(kernel_with(body)); },
                testing::ThrowsMessage<CompileError>(HasSubstr("only the compiler writes")));
}

TEST(Ranges, FindADivisorOnceForEachValue) {
  std::string body = "%v0: i32 = mul(%pid, %block)";
  for (int level = 1; level <= 60; ++level)
    body += fmt::format(" %v{0}: i32 = add(%v{1}, %v{1})", level, level - 1);
  const Kernel kernel = kernel_with(body);
  EXPECT_EQ(Ranges(kernel).divisor_of(kernel.body.ops.back()->result()), 16);
}

TEST(ModuloToMask, AppliesWhereTheStoreDropsTheWrappedLanes) {
  EXPECT_THAT(verdicts(kernel_with(kWrappedLoad + "store(%to, %inside, %v)"), "modulo-to-mask"),
              HasSubstr("applied: no stored"));
  const std::string selected =
      kWrappedLoad + "%w: f32[16] = select(%inside, %v, %zeros) store(%to, %all, %w)";
  EXPECT_THAT(verdicts(kernel_with(selected), "modulo-to-mask"), HasSubstr("applied"));
  EXPECT_THAT(verdicts(kernel_with(kWrappedLoad + "store(%to, %all, %v)", "[3, 1, 1]"), "modulo-to-mask"),
              HasSubstr("never reaches"));
}

TEST(ModuloToMask, RefusesWhereWrappedLanesShow) {
  const std::string combiner = "{ (%a: f32, %b: f32) %c: f32 = add(%a, %b) yield(%c) }";
  const std::pair<std::string, const char*> kCases[] = {
      {"store(%to, %all, %v) at 7", "refused: wrapped lanes reach a store on line 7"},
      {"%always: i1[16] = lt(%wrapped, %ns) store(%to, %always, %v)", "a store"},
      {"%s: f32 = reduce [0](%v) at 8 " + combiner + " store(%y, %yes, %s)", "a reduction on line 8"},
      {"%s: f32[16] = scan [0, 1](%v) " + combiner + " store(%to, %inside, %s)", "`scan`"},
      {"%e: f32 = slice [1](%v, %one) store(%y, %yes, %e)", "`slice`"},
  };
  for (const auto& [rest, reason] : kCases)
    EXPECT_THAT(verdicts(kernel_with(kWrappedLoad + rest), "modulo-to-mask"),
                AllOf(HasSubstr("refused"), HasSubstr(reason)));
}

TEST(ModuloToMask, RefusesAnIndexThatMayOverflow) {
  EXPECT_EQ(verdicts(kernel_with(kWrappedLoad + "store(%to, %inside, %v)", "[134217729, 1, 1]"),
                     "modulo-to-mask", false),
            "refused: the index may overflow 32 bits\n");
}

TEST(HoistLoad, MovesOnlyPastStoresToOtherArrays) {
  EXPECT_THAT(verdicts(kernel_with(kBlockedLoop), "hoist-load"), HasSubstr("applied"));
  EXPECT_EQ(verdicts(kernel_with(kBlockedLoop, "[4, 1, 1]", 0), "hoist-load"),
            "refused: its array may overlap that of the store on line 5\n");
}

std::string advancing_loop(std::string_view step) {
  return fmt::format(R"(%big: i32 = constant [1073741824]()
    %end: *f32 = for(%one, %block, %one, %x) {{ (%t: i32, %p: *f32)
      %v: f32 = load(%p, %yes, %zero)   %at: *f32 = advance(%y, %t)   store(%at, %yes, %v)
      %q: *f32 = advance(%p, {})        yield(%q) }}
    %last: f32 = load(%end, %yes, %zero) store(%y, %yes, %last))",
                     step);
}

TEST(PointerToOffset, NeedsAnInvariantStepAndMultipliesIn64Bits) {
  EXPECT_THAT(verdicts(kernel_with(advancing_loop("%n")), "pointer-to-offset"), HasSubstr("applied"));
  EXPECT_THAT(verdicts(kernel_with(advancing_loop("%t")), "pointer-to-offset"),
              HasSubstr("refused: `p` advances by an amount"));
  EXPECT_THAT(code_for(kernel_with(advancing_loop("%big"))), HasSubstr("int64_t(16106127360)"));
}

int count(const std::string& text, std::string_view word) {
  int found = 0;
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
  return found;
}

TEST(Fences, AreOnlyThoseThatTheDataNeeds) {
  const std::string body = R"(%v: f32[16] = load(%from, %all, %zeros)  %w: f32[16] = mul(%v, %v)
                              %z: f32[16] = add(%w, %v)                store(%to, %all, %z))";
  for (const Arch arch : {Arch::Dav2201, Arch::Dav3510}) {
    const std::string code = code_for(kernel_with(body, "[1000, 1, 1]"), arch);
    EXPECT_EQ(count(code, "tile::fence<"), 2) << code;
    // One between the two instructions, and one before the next program reuses their temporary.
    EXPECT_EQ(count(code, "tile::barrier<PIPE_V>"), arch == Arch::Dav2201 ? 2 : 0) << code;
    EXPECT_EQ(count(code, ".acquire()"), 2);
  }
  EXPECT_THAT(code_for(kernel_with(body)), Not(HasSubstr("Ring")));
}

}  // namespace
}  // namespace jumar::compiler
