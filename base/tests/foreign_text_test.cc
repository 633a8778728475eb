#include "base/foreign_text.h"

#include <gtest/gtest.h>

namespace assay {
namespace {

TEST(ForeignText, KeepsBothEndsOfALongTextAndWholeCharacters) {
  EXPECT_EQ(shorten("abcdef", 6), "abcdef");
  EXPECT_EQ(shorten("abcdefg", 4), "ab [3 bytes left out] fg");
  EXPECT_EQ(shorten("aé----éz", 4), "a [6 bytes left out] éz");
}

TEST(ForeignText, LeavesNoCommandForACiSystem) {
  EXPECT_EQ(defuse_log_commands("::error::a\n \t::stop-commands::b\r\xc2\xa0:::c"),
            ": :error::a\n \t: :stop-commands::b\r\xc2\xa0: ::c");
  EXPECT_EQ(defuse_log_commands("a ###[error] ##vso[task.complete] ##teamcity[b]"),
            "a ## #[error] # #vso[task.complete] # #teamcity[b]");
  EXPECT_EQ(defuse_log_commands("in ::std::abort()\n## a [b]"), "in ::std::abort()\n## a [b]");
}

}  // namespace
}  // namespace assay
