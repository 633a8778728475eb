#include "graph/prune.h"

#include <set>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace assay {
namespace {

[[noreturn]] void throw_unknown_node(std::span<const Node> nodes, std::string_view name) {
  constexpr std::size_t kMostHints = 3;
  constexpr std::size_t kLongestCompared = 200;
  std::set<std::pair<std::size_t, std::string_view>> ranked;
  for (const Node& node : nodes) {
    const std::size_t distance =
        edit_distance(name.substr(0, kLongestCompared), node.name.substr(0, kLongestCompared));
    if (distance <= 1 + name.size() / 3 || node.name.ends_with(name)) {
      ranked.emplace(distance, node.name);
    }
  }
  std::vector<std::string_view> hints;
  for (const auto& entry : ranked) {
    if (hints.size() < kMostHints) hints.push_back(entry.second);
  }
  if (hints.empty()) bad_input("the graph has no node \"{}\"", name);
  bad_input("the graph has no node \"{}\"; close names: \"{}\"", name, fmt::join(hints, "\", \""));
}

class Pruner {
 public:
  Pruner(std::span<const Node> nodes, const PruneRequest& request)
      : nodes_(nodes),
        request_(request),
        feeds_(request.feeds.begin(), request.feeds.end()),
        facts_(nodes.size()) {
    for (const Node& node : nodes) {
      if (!ids_.emplace(node.name, ids_.size()).second) {
        bad_input("two nodes are named \"{}\"", node.name);
      }
    }
    if (feeds_.size() != request.feeds.size()) bad_input("a tensor is fed twice");
  }

  std::vector<Node> run() {
    std::vector<int> fetched;
    for (const TensorName& fetch : request_.fetches) {
      if (!feeds_.contains(fetch)) fetched.push_back(id_of(fetch.node));
    }
    std::vector<int> effects;
    for (const std::string& effect : request_.effects) effects.push_back(id_of(effect));

    sort_from(fetched);
    sort_from(effects);
    for (const int id : order_) measure_depth(id);
    find_computable();
    std::copy_if(effects.begin(), effects.end(), std::back_inserter(fetched),
                 [&](int id) { return facts_[id].computable; });
    mark_needed(std::move(fetched));

    std::vector<Node> kept;
    for (const int id : order_) {
      if (facts_[id].needed) kept.push_back(trimmed(id));
    }
    return kept;
  }

 private:
  enum class Visit { kNew, kOpen, kDone };

  struct Facts {
    Visit visit = Visit::kNew;
    std::vector<int> data;  // The sources of the inputs that are not fed.
    std::vector<int> controls;
    int depth = 0;       // How many branches and loops enclose the node's outputs.
    int data_depth = 0;  // How many enclose its data inputs.
    bool computable = true;
    bool needed = false;
  };

  int id_of(std::string_view name) const {
    const auto found = ids_.find(name);
    if (found == ids_.end()) throw_unknown_node(nodes_, name);
    return found->second;
  }

  void resolve_inputs(int id) {
    const Node& node = nodes_[id];
    with_context([&] { return describe(node); },
                 [&] {
                   for (const TensorName& input : node.inputs) {
                     if (!feeds_.contains(input)) facts_[id].data.push_back(id_of(input.node));
                   }
                   for (const std::string& input : node.control_inputs) {
                     if (!feeds_.contains({input})) facts_[id].controls.push_back(id_of(input));
                   }
                 });
  }

  bool is_back_edge(int source, int reader) const {
    return nodes_[source].op == "NextIteration" && nodes_[reader].op == "Merge";
  }

  /// Appends to order_ all that `roots` reach, depth first. It keeps its own stack, since a chain
  /// of nodes can be longer than the thread's.
  void sort_from(std::vector<int> roots) {
    for (std::size_t root = 0; root < roots.size(); ++root) {
      for (std::vector<int> stack = {roots[root]}; !stack.empty();) {
        const int id = stack.back();
        Facts& facts = facts_[id];
        if (facts.visit != Visit::kNew) {
          if (std::exchange(facts.visit, Visit::kDone) == Visit::kOpen) order_.push_back(id);
          stack.pop_back();
          continue;
        }
        facts.visit = Visit::kOpen;
        resolve_inputs(id);
        for (const std::vector<int>* sources : {&facts.controls, &facts.data}) {
          std::for_each(sources->rbegin(), sources->rend(), [&](int source) {
            if (is_back_edge(source, id)) return roots.push_back(source);
            if (facts_[source].visit == Visit::kOpen) {
              bad_input("the graph has a cycle through {}", describe(nodes_[source]));
            }
            stack.push_back(source);
          });
        }
      }
    }
  }

  void measure_depth(int id) {
    Facts& facts = facts_[id];
    bool starts_iteration = false;
    for (const int source : facts.data) {
      starts_iteration |= is_back_edge(source, id);
      if (!is_back_edge(source, id)) {
        facts.data_depth = std::max(facts.data_depth, facts_[source].depth);
      }
    }
    facts.depth = facts.data_depth;
    for (const int source : facts.controls)
      facts.depth = std::max(facts.depth, facts_[source].depth);

    const std::string& op = nodes_[id].op;
    if (op == "Switch" || op == "Enter") facts.depth += 1;
    if (op == "Merge" && !starts_iteration) facts.depth -= 1;
    if (op == "Exit") facts.depth -= 2;  // It leaves the loop's Switch as well as the loop.
  }

  bool places_reader(int control, int reader) const {
    return facts_[control].depth > facts_[reader].data_depth;
  }

  /// The nodes without which `id` cannot run.
  std::vector<int> essential_sources(int id) const {
    const Node& node = nodes_[id];
    std::vector<int> sources = facts_[id].data;
    if (node.op == "Assert" && !node.inputs.empty()) {
      sources.resize(feeds_.contains(node.inputs[0]) ? 0 : 1);
    }
    for (const int control : facts_[id].controls) {
      if (places_reader(control, id)) sources.push_back(control);
    }
    return sources;
  }

  void find_computable() {
    std::vector<std::vector<int>> readers(nodes_.size());
    std::vector<int> blocked;
    for (const int id : order_) {
      for (const int source : essential_sources(id)) readers[source].push_back(id);
      const Node& node = nodes_[id];
      if (is_placeholder(node) || !request_.can_run || !request_.can_run(node))
        blocked.push_back(id);
    }
    while (!blocked.empty()) {
      const int id = blocked.back();
      blocked.pop_back();
      if (std::exchange(facts_[id].computable, false)) {
        blocked.insert(blocked.end(), readers[id].begin(), readers[id].end());
      }
    }
  }

  bool loses_message(int id) const {
    const std::vector<int>& data = facts_[id].data;
    return nodes_[id].op == "Assert" && !std::all_of(data.begin(), data.end(), [&](int source) {
             return facts_[source].computable;
           });
  }

  bool keeps_control(int control, int reader) const {
    return facts_[control].computable || places_reader(control, reader);
  }

  void mark_needed(std::vector<int> pending) {
    while (!pending.empty()) {
      const int id = pending.back();
      pending.pop_back();
      if (std::exchange(facts_[id].needed, true)) continue;
      if (is_placeholder(nodes_[id])) bad_input("{} is needed but not fed", describe(nodes_[id]));
      const std::vector<int> data = loses_message(id) ? essential_sources(id) : facts_[id].data;
      pending.insert(pending.end(), data.begin(), data.end());
      for (const int control : facts_[id].controls) {
        if (keeps_control(control, id)) pending.push_back(control);
      }
    }
  }

  Node trimmed(int id) const {
    Node node = nodes_[id];
    node.control_inputs.clear();
    for (const int control : facts_[id].controls) {
      if (keeps_control(control, id)) node.control_inputs.push_back(nodes_[control].name);
    }
    if (loses_message(id)) {
      node.inputs.resize(1);
      node.attributes.erase("T");
    }
    return node;
  }

  std::span<const Node> nodes_;
  const PruneRequest& request_;
  std::set<TensorName> feeds_;
  std::unordered_map<std::string_view, int> ids_;
  std::vector<Facts> facts_;
  std::vector<int> order_;
};

}  // namespace

std::vector<Node> prune(std::span<const Node> nodes, const PruneRequest& request) {
  return Pruner(nodes, request).run();
}

std::set<std::string_view> nodes_read(std::span<const Node> nodes) {
  std::set<std::string_view> read;
  for (const Node& node : nodes) {
    for (const TensorName& input : node.inputs) read.insert(input.node);
    read.insert(node.control_inputs.begin(), node.control_inputs.end());
  }
  return read;
}

void check_names_exist(std::span<const Node> nodes, std::span<const TensorName> names) {
  std::set<std::string_view> missing;
  for (const TensorName& name : names) missing.insert(name.node);
  for (const Node& node : nodes) missing.erase(node.name);
  if (!missing.empty()) throw_unknown_node(nodes, *missing.begin());
}

}  // namespace assay
