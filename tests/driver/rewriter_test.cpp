#include "driver/rewrite/rewriter.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

using testing::HasSubstr;
using testing::Not;

Result rewrite_text(const std::string& text, Options options = {}) {
  options.keeps_columns = false;
  return rewrite(text, lex(text), options);
}

std::string rewritten(const std::string& text, const Options& options = {}) {
  return rewrite_text(text, options).text.value_or(text);
}

std::string launch(const std::string& callee, const std::string& configuration = "1") {
  return "JUMAR_LAUNCH_BEGIN " + callee + " JUMAR_LAUNCH_WITH " + configuration + " JUMAR_LAUNCH_END ";
}

TEST(Launch, FindsTheWholeCallee) {
  for (const std::string callee : {"k", "a::b::k", "::k", "k<int, v<2>>", "k<(a > b), 1 << 2>",
                                   "s<T>::template k<U>", "table[i]", "(*pointer)", "NAME(x)", "self->k"})
    EXPECT_EQ(rewritten("return " + callee + "<<<1>>>(y);"), "return " + launch(callee) + "(y);");
}

TEST(Launch, LeavesAConditionOutOfTheCallee) {
  EXPECT_EQ(rewritten("if (x) ::k<<<1>>>();"), "if (x) " + launch("::k") + "();");
  EXPECT_EQ(rewritten("if (x) (*k)<<<1>>>();"), "if (x) " + launch("(*k)") + "();");
}

TEST(Launch, FindsTheEndOfTheConfiguration) {
  for (const std::string configuration : {"n >> 1, 0, s", "f(a<b<c<d>>>()), 0", "size<T>", "1,\n 2"})
    EXPECT_EQ(rewritten("k<<<" + configuration + ">>>();"), launch("k", configuration) + "();");
}

TEST(Launch, WorksInMacros) {
  EXPECT_EQ(rewritten("#define RUN(n) n##_2<<<1>>>\\\n()"), "#define RUN(n) " + launch("n##_2") + "\\\n()");
  EXPECT_EQ(rewritten("#define RUN ::k<<<1>>>()"), "#define RUN " + launch("::k") + "()");
}

TEST(DeviceFunction, IsHiddenFromTheHostPassIfItTestsTheArchitecture) {
  const std::string body = "\n#if __NPU_ARCH__ == 2201\nint x = 0;\n#endif\nx = 1;\n";
  EXPECT_EQ(rewritten("__aicore__ void f() const {" + body + "}"),
            "__aicore__ void f() const {\n#ifdef JUMAR_DEVICE_PASS\n#line 1\n" + body +
                "\n#else\n__builtin_trap();\n#endif\n#line 6\n}");
  // The host pass may need the value or the type of these.
  for (const char* head : {"constexpr __aicore__ int f() {", "__aicore__ auto f() {"})
    EXPECT_THAT(rewritten(head + body + "}"), Not(HasSubstr("JUMAR_DEVICE_PASS")));
}

TEST(Rewriter, ContinuesTheUsersOwnLineNumbers) {
  EXPECT_THAT(rewritten("\n#line 40 \"k.py\"\n__simd_vf__ void f() {\n\n}"),
              testing::AllOf(HasSubstr("#line 40\nJUMAR_VECTOR_FUNCTION"), testing::EndsWith("#line 42\n}")));
}

TEST(Rewriter, LeavesPlainCppAlone) {
  for (const char* text :
       {"// k<<<1>>>()", "/* k<<<1>>>() */", "f(\"k<<<1>>>()\\\"\");", "R\"x(\" k<<<1>>>() )\" )x\"",
        "// a \\\n k<<<1>>>()", "friend S& operator<<<T>(S&, A<B<C<T>>>);", "x = table[aicore];",
        "f([host, aicore](int) {});", "int a = 1'000; char b = '\"'; // k<<<1>>>()",
        "void f(__ubuf__ T*) const;", "n = sizeof(__ubuf__ T*) * 2;", "void f(int n, __ubuf__ T x[]);",
        "__ubuf__ T* p[4];", "__ubuf__ T x = y;", "typedef __ubuf__ T U;", "p = (__ubuf__ T**)q;",
        "p = (__gm__ T*)q;", "__global__ void k(int x);", "x.main(); struct A { int main(); };"})
    EXPECT_EQ(rewrite_text(text).text, std::nullopt) << text;
}

TEST(Kernel, GivesItsParametersToTheHostPass) {
  EXPECT_EQ(rewritten("__global__ __mix__(1, 2) void k(GM_ADDR x, A<B, C> y = {}, T... z) { f(); }"),
            "__global__ __mix__(1, 2) void k(GM_ADDR x, A<B, C> y = {}, T... z) { "
            "JUMAR_KERNEL_BODY(__global__, x, y, "
            "z...) { f(); }}");
}

TEST(Kernel, KeepsItsBodyIfAParameterOrABraceIsUncertain) {
  for (const char* rest :
       {"(ARGUMENTS) {}", "(const T) {}", "(a::T) {}", "(unsigned int) {}", "(T*) {}", "(T x[4]) {}",
        "(int a\n#if X\n, int b\n#endif\n) {}", "() {\n#if X\n}\n#else\n}\n#endif\n"})
    EXPECT_THAT(rewritten(std::string("__global__ void k") + rest), Not(HasSubstr("JUMAR_KERNEL_BODY")))
        << rest;
}

TEST(Kernel, FindsItsWorkspace) {
  EXPECT_THAT(rewritten("__global__ void k(T* __kfc_workspace__ w, T* t) {}"), HasSubstr("WORKSPACE(w);"));
  EXPECT_THAT(rewritten("__global__ void k(T* x, T* w, T* t) {}", {2}), HasSubstr("WORKSPACE(w);"));
  EXPECT_THAT(rewritten("__global__ void k(T* x, T* w) {}"), Not(HasSubstr("WORKSPACE")));
}

TEST(Kernel, TellsWhichPassesItIsLikelyToNeed) {
  const auto guess = [](const char* text) {
    const CoreGuess cores = rewrite_text(text).cores;
    return std::pair(cores.cube, cores.vector);
  };
  EXPECT_EQ(guess("__vector__ __global__ void k() {}"), std::pair(false, true));
  EXPECT_EQ(guess("__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); }"),
            std::pair(true, false));
  EXPECT_EQ(guess("__global__ void k() {}"), std::pair(true, true));
  EXPECT_EQ(guess("int main() {}"), std::pair(false, false));
}

TEST(OnChip, ArraysBecomeReferences) {
  EXPECT_EQ(rewritten("{ __cbuf__ A<B, 2> x[2][n * 4]; }"),
            "{ typedef A<B, 2> jumar_type_x[2][n * 4]; JUMAR_ON_CHIP_LOCAL(L1, x); }");
  EXPECT_EQ(rewritten("namespace a::b { extern __ubuf__ T x[]; }"),
            "namespace a::b {  typedef T jumar_type_x[]; JUMAR_DYNAMIC_GLOBAL(UB, x); }");
}

TEST(OnChip, CastsNameTheirBuffer) {
  EXPECT_EQ(rewritten("f((const __ca__ T*)0)"), "f((const __ca__ T*)JUMAR_ON_CHIP(L0A)0)");
  EXPECT_EQ(rewritten("reinterpret_cast<__cc__ T*>(x)"),
            "::jumar::language::on_chip_cast<::jumar::Space::L0C, __cc__ T*>(x)");
}

TEST(Encoding, AByteOrderMarkAndCarriageReturnsChangeNothing) {
  EXPECT_EQ(rewritten("\xEF\xBB\xBF#define RUN \\\r\n k<<<1>>>()\r\n"),
            "\xEF\xBB\xBF#define RUN \\\r\n " + launch("k") + "()\r\n");
}

TEST(Encoding, TheSecondByteOfAGbkCharacterIsNoBackslash) {
  EXPECT_EQ(rewritten("// \xD5\x5C\nk<<<1>>>(\"\xD5\x5C\");"),
            "// \xD5?\n" + launch("k") + "(\"\xD5\\\\\");");
  EXPECT_EQ(rewrite_text("// \xE4\xB8\xAD\\\nk<<<1>>>();").text, std::nullopt);
}

// Soup of the tokens that the rules look for reaches far more of them than random bytes would.
rc::Gen<std::string> soup() {
  static const Strings pieces = split(
      "<<<|>>>|<|>|(|)|[|]|{|}|;|,|*|=|::|##|...|k|x|0|\"|'|\\|\n|\r\n|/*|*/|//|R\"(|)\"|\xD5|\n#define "
      "M|\n#if A\n|\n#else\n|"
      "\n#endif\n|\n#include |__global__ void k(T x){|__global__|__ubuf__|__ubuf__ T "
      "x|extern|aicore|host|int main|template|NULL|"
      "__attribute__|aiv|alignas|decltype|reinterpret_cast|namespace|__kfc_workspace__|const| | | ",
      '|');
  return rc::gen::map(rc::gen::container<Strings>(rc::gen::elementOf(pieces)),
                      [](const Strings& all) { return join(all, " "); });
}

RC_GTEST_PROP(Fuzz, EveryLineKeepsItsNumber, ()) {
  for (int round = 0; round < 30; ++round) {
    const std::string text = *soup();
    RC_ASSERT(std::ranges::count(rewritten(text, {1}), '\n') == std::ranges::count(text, '\n'));
  }
}

RC_GTEST_PROP(Fuzz, ALaunchAfterAnyBytesInACommentIsFound, (const std::string& bytes)) {
  const std::string comment = "/* " + replace_all(bytes, "/", "") + " */";
  RC_ASSERT(rewritten(comment + "k<<<1>>>();") == comment + launch("k") + "();");
}

RC_GTEST_PROP(Fuzz, ATruncatedFileIsReadWithinItsBounds, ()) {
  const std::string text = "__BLOCK_LOCAL__ T a = 1;" + *soup();
  for (size_t length = 0; length <= text.size(); length += 3) {
    const std::vector<char> exact(text.begin(), text.begin() + length);
    const std::string_view view(exact.data(), length);
    const LexedFile file = lex(view);
    if (file.code.size() > 0) RC_ASSERT(file.code[file.code.size() - 1].end() <= view.data() + length);
    rewrite(view, file);
  }
}

}  // namespace
}  // namespace jumar::driver::rewrite
