// Diffs, and quoting for shells, Markdown and markup.

#include "reports/render/Diff.h"
#include "support/Quoting.h"
#include "tests/helpers/Command.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

using Lines = std::vector<std::string>;

TEST(Diff, ShowsChangesWithTheirContext) {
  EXPECT_EQ(diffLines("a\nb\nc\nd\ne\nf\ng\n", "a\nb\nc\nD\ne\nf\ng\nh\n", 1),
            (Lines{"@@", " c", "-d", "+D", " e", "@@", " g", "+h"}));
  EXPECT_EQ(diffLines("", "a"), Lines{"+a"});
  EXPECT_EQ(diffLines("a\nb\n", "a\nb"), Lines{});
}

TEST(Diff, KeepsEveryLineOfTextsTooLongToAlign) {
  std::string before, after;
  for (int line = 0; line < 3000; ++line) {
    before += "a\n";
    after += "b\n";
  }
  EXPECT_EQ(diffLines(before, after).size(), 6000U);
}

TEST(Quoting, AShellReadsBackTheSameWord) {
  for (const char *word :
       {"", "plain", "two words", "it's", "$(echo no) `echo no` \\ \"", "a\nb",
        "func.func(x{a=1 b=2})", "~", "*", "é"})
    EXPECT_EQ(runCommand({"/bin/sh", "-c", "printf %s " + shellWord(word)}).out,
              word);
}

TEST(Quoting, MarkdownAndMarkupStayText) {
  EXPECT_EQ(markdownText("a|b <i> [c]\nmax_pool _d"),
            R"(a\|b \<i> \[c\] max_pool \_d)");
  EXPECT_EQ(markdownCode("a`b"), "`` a`b ``");
  EXPECT_EQ(markdownFence("```\n"), "````");
  EXPECT_EQ(markupText("<a b=\"&\">\x01\xff"),
            "&lt;a b=&quot;&amp;&quot;&gt; \xef\xbf\xbd");
}

} // namespace
} // namespace tosafuzz::testing
