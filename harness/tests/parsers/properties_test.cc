// What must hold for any input. ctest fixes the seed through RC_PARAMS.

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <regex>

#include "backends/protocol/protocol.h"
#include "formats/graphdef/graph_def.h"
#include "formats/npy/npy.h"
#include "harness/run/expectations.h"
#include "harness/suites/selection.h"
#include "harness/tests/parsers/parsers.h"

namespace assay::harness::parsers {
namespace {

rc::Gen<std::string> text_of(const std::string& alphabet, int longest) {
  return rc::gen::resize(longest, rc::gen::container<std::string>(rc::gen::elementOf(alphabet)));
}

/// Of any dtype but string, with any bits.
Tensor any_tensor() {
  const DType dtype = *rc::gen::elementOf((kAnyType - DType::kString).list());
  Shape shape;
  for (int rank = *rc::gen::inRange(0, 5); rank > 0; --rank)
    shape.push_back(*rc::gen::inRange(0, 4));
  const std::size_t size = checked_byte_size(dtype, shape);
  return Tensor::from_bytes(dtype, shape,
                            *rc::gen::container<std::string>(size, rc::gen::arbitrary<char>()));
}

RC_GTEST_PROP(Property, ATensorSurvivesEachFormat, ()) {
  const Tensor tensor = any_tensor();
  RC_ASSERT((parse_npy(serialize_npy(tensor)) == tensor));

  const std::string frame = backends::encode_reply({.outputs = {tensor}});
  RC_ASSERT(
      (backends::decode_reply(frame.substr(backends::kFrameHeaderSize)).outputs[0] == tensor));

  const Graph graph{.nodes = {{"c", "Const", {}, {}, {{"value", tensor}}}}};
  for (const Encoding encoding : {Encoding::kBinary, Encoding::kText}) {
    const Graph read = parse_graph_def(serialize_graph_def(graph, encoding), encoding);
    RC_ASSERT((read.nodes[0].attributes.get<Tensor>("value") == tensor));
  }
}

RC_GTEST_PROP(Property, ATruncatedNpyFileIsRefused, ()) {
  const std::string file = serialize_npy(any_tensor());
  RC_ASSERT_THROWS_AS(parse_npy(file.substr(0, *rc::gen::inRange<std::size_t>(0, file.size()))),
                      Error);
}

RC_GTEST_PROP(Property, AGlobMatchesAsItsRegularExpressionDoes, ()) {
  const std::string glob = *text_of("a[/*?", 6);
  const std::string text = *text_of("a[/", 6);
  std::string pattern;
  for (const char c : glob) {
    pattern += c == '*' ? ".*" : c == '?' ? "." : c == '[' ? "\\[" : std::string(1, c);
  }
  RC_ASSERT(matches_glob(glob, text) == std::regex_match(text, std::regex(pattern)));
}

RC_GTEST_PROP(Property, AnIndexOfGlobsFindsThoseThatMatch, ()) {
  const auto globs = *rc::gen::container<std::vector<std::string>>(text_of("ab*?", 5));
  const std::string name = *text_of("ab", 6);
  std::vector<std::size_t> matching;
  for (std::size_t i = 0; i < globs.size(); ++i) {
    if (matches_glob(globs[i], name)) matching.push_back(i);
  }
  RC_ASSERT(GlobSet(globs, {}).matching(name) == matching);
}

RC_GTEST_PROP(Property, WrittenExpectationsMakeTheirRunGreen, ()) {
  reports::Report report{.backends = {{.name = "my board"}}};
  const auto names = rc::gen::container<std::set<std::string>>(text_of("a \t\n\"\\#*?[/", 4));
  for (const std::string& name : *rc::gen::resize(6, names)) {
    reports::Result& result = report.results.emplace_back();
    result.status = *rc::gen::element(reports::Status::kPass, reports::Status::kFail);
    result.suite = "s";
    result.case_name = name;
    result.backend = "my board";
    result.message = *text_of("a \"\n\r", 4);
  }
  apply_expectations(parse_expectations(revise_expectations("", {}, report)), {}, report);
  RC_ASSERT(report.is_green());
}

std::string with_damage(std::string bytes, Random& random) {
  const std::int64_t at = random.between(0, std::ssize(bytes));
  const std::int64_t length = random.one_in(10) ? std::ssize(bytes) : random.between(0, 2);
  const std::string any_byte(1, static_cast<char>(random.between(0, 255)));
  return bytes.replace(at, length,
                       random.pick<std::string>({"", any_byte, "1", "-", "9223372036854775807"}));
}

class DamagedInput : public testing::TestWithParam<Parser> {};

TEST_P(DamagedInput, IsReadOrRefusedWithAnError) {
  constexpr int kTries = 3000;
  const Parser& parser = GetParam();
  const std::vector<std::string> seeds = parser.seeds();
  int accepted = 0;
  for (int i = 0; i < kTries; ++i) {
    Random random(1, i);
    const std::string seed = random.pick(seeds);
    const auto changed = try_mutating(parser, seed, random);
    EXPECT_NO_THROW(accepted += accepts(parser, changed ? *changed : with_damage(seed, random)))
        << "try " << i;
  }
  // Else the damage is too slight to try the checks, or too gross to get past the first.
  EXPECT_THAT(accepted, testing::AllOf(testing::Gt(kTries / 50), testing::Lt(kTries * 49 / 50)));
}

INSTANTIATE_TEST_SUITE_P(Each, DamagedInput,
                         testing::ValuesIn(all_parsers().begin(), all_parsers().end()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace assay::harness::parsers
