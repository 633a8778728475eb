#include "graph/prune.h"

#include "graph/tests/matchers.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

Node node_of(std::string name, std::string op, const std::vector<std::string>& inputs = {}) {
  Node node{.name = std::move(name), .op = std::move(op)};
  for (const std::string& input : inputs) {
    if (input.starts_with('^')) {
      node.control_inputs.push_back(input.substr(1));
    } else {
      node.inputs.push_back(TensorName::parse(input));
    }
  }
  return node;
}

bool is_known_op(const Node& node) { return node.op != "Unknown"; }

/// The names of the nodes that "y" needs when "x" is fed.
std::vector<std::string> kept_names(const std::vector<Node>& nodes, bool keeps_effects = true) {
  const TensorName feeds[] = {{"x"}};
  const TensorName fetches[] = {{"y"}};
  std::vector<std::string> names;
  for (const Node& node :
       prune(nodes, {feeds, fetches, {}, keeps_effects ? is_known_op : nullptr})) {
    names.push_back(node.name);
  }
  return names;
}

TEST(Prune, SortsWhatIsNeededAndStopsAtAnyFeed) {
  EXPECT_THAT(kept_names({node_of("y", "Add", {"a", "x"}), node_of("a", "Neg", {"x:0"}),
                          node_of("x", "Unknown", {"dangling"}), node_of("idle", "Placeholder")}),
              ElementsAre("a", "y"));
}

TEST(Prune, KeepsAControlInputOnlyIfItCanBeComputed) {
  const std::vector<Node> nodes = {node_of("x", "Placeholder"),
                                   node_of("unfed", "Placeholder"),
                                   node_of("text", "Unknown", {"x"}),
                                   node_of("runs", "Assert", {"x", "text"}),
                                   node_of("cannot", "Assert", {"unfed"}),
                                   node_of("y", "Neg", {"x", "^runs", "^cannot", "^text", "^x"})};
  EXPECT_THAT(kept_names(nodes), ElementsAre("runs", "y"));
  EXPECT_THAT(kept_names(nodes, false), ElementsAre("y"));
}

TEST(Prune, AlwaysKeepsTheControlInputThatPlacesANodeInABranch) {
  EXPECT_THAT(
      kept_names(
          {node_of("switch", "Switch", {"x", "x"}), node_of("pivot", "Identity", {"switch:1"}),
           node_of("one", "Const", {"^pivot"}), node_of("y", "Merge", {"switch", "one"})},
          false),
      ElementsAre("switch", "pivot", "one", "y"));
}

TEST(Prune, FollowsALoopsBackEdge) {
  EXPECT_THAT(
      kept_names({node_of("enter", "Enter", {"x"}), node_of("merge", "Merge", {"enter", "next"}),
                  node_of("switch", "Switch", {"merge", "merge"}),
                  node_of("next", "NextIteration", {"switch:1"}),
                  node_of("y", "Exit", {"switch"})}),
      UnorderedElementsAre("enter", "merge", "switch", "next", "y"));
}

TEST(Prune, HandlesAChainLongerThanTheStack) {
  constexpr int kLength = 50'000;
  std::vector<Node> nodes = {node_of("0", "Neg", {"x"})};
  for (int i = 1; i < kLength; ++i)
    nodes.push_back(node_of(std::to_string(i), "Neg", {nodes.back().name}));
  nodes.back().name = "y";
  EXPECT_EQ(kept_names(nodes).size(), kLength);
}

TEST(Prune, NamesWhatIsWrong) {
  EXPECT_ERROR(kept_names({node_of("y", "Neg", {"a"}), node_of("a", "Neg", {"y"})}), "cycle");
  EXPECT_ERROR(kept_names({node_of("y", "Const"), node_of("y", "Const")}), "two nodes");
  EXPECT_ERROR(kept_names({node_of("y", "Placeholder")}), "is needed but not fed");
  EXPECT_ERROR(kept_names({node_of("y", "Neg", {"wieghts"}), node_of("weights", "Const")}),
               R"(node "y" (Neg): the graph has no node "wieghts"; close names: "weights")");
}

}  // namespace
}  // namespace assay
