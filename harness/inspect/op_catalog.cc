#include "harness/inspect/op_catalog.h"

#include <set>

#include "base/fail.h"
#include "formats/graphdef/op_list.h"
#include "formats/tflite/builtin_node.h"
#include "formats/tflite/import/import.h"
#include "graph/quantized_dtypes.h"
#include "optimized_kernels/runtime.h"
#include "reference_kernels/interpreter/library_pruner.h"
#include "reference_kernels/table/op_table.h"
#include "reports/render/text.h"

namespace assay::harness {
namespace {

struct DTypeGroup {
  std::string_view name;
  DTypeSet members;
};

/// Larger groups come first, so that a set takes the fewest words.
constexpr DTypeGroup kDTypeGroups[] = {
    {"any", kAnyType},         {"floats", kFloats},     {"integers", kIntegers},
    {"signed", kSigned},       {"unsigned", kUnsigned}, {"complex", kComplexes},
    {"quantized", kQuantized},
};

constexpr std::string_view kOpPage = R"(# Ops

The reference implements {} of TensorFlow's ops. `assay ops --format markdown -o docs/ops.md`
generates this page from the op table, and a test fails when it is stale.

| Command | Gives |
|---|---|
| `assay ops testdata` | The table below, with the number of cases that need each op |
| `assay ops testdata --require-cases` | The same, and exit status 1 if an op or a `.tflite` operator has no valid case |
| `assay ops --format pbtxt` or `pb` | An `OpList` of arguments, attributes and implemented choices |

## What is left out

TensorFlow's registry holds about 1,500 ops. A graph that needs one which is not listed here is
`unsupported`, and the message names every such op. Ops that the outputs do not need are ignored.

| Family | Examples |
|---|---|
| Training: variables, optimizers, most gradients | `VarHandleOp`, `ResourceApplyAdam`, `Conv2DBackpropFilter` |
| Datasets, queues, files and summaries | `MapDataset`, `FIFOQueueV2`, `RestoreV2`, `ScalarSummary` |
| Arithmetic on quantized dtypes, and feeding or fetching one | `QuantizeV2`, `Requantize`, `QuantizedConv2D` |
| Parsing, text, lookup tables and codecs | `ParseExampleV2`, `StringSplit`, `HashTableV2`, `DecodeJpeg` |
| Sparse and ragged arithmetic | `SparseTensorDenseMatMul`, `RaggedGather` |
| Matrix decompositions | `Cholesky`, `Svd`, `MatrixInverse` |
| Devices and clusters | `CudnnRNN`, `TPUReplicatedInput`, `CollectiveReduce` |

## The table

"Dtypes" are those of the op's main operand, in these groups:

{}
An op that moves elements of any dtype also moves quantized ones.

"Optimized" says whether the optimized runtime does without the reference, at least for float32. It
runs every other op too, by borrowing the reference.

| Op | Dtypes | Optimized |
|---|---|---|
{}
## In a `.tflite`

These {} operators are [imported](formats.md#tflite-models) as calls of the ops above. Any other is `unsupported`.

{})";

DTypeSet main_dtypes(const reference::Op& op) {
  for (const auto* arguments : {&op.signature.inputs, &op.signature.outputs}) {
    for (const OpSignature::Argument& argument : *arguments) {
      const bool is_generic = argument.dtype == DType::kInvalid;
      if (is_generic && op.row.types.bits != 0) return op.row.types;
      for (const OpSignature::AttributeSpec& spec : op.signature.attributes) {
        const bool is_for_indices = spec.allowed_dtypes.bits == kIndexTypes.bits;
        if (spec.name == argument.type_attribute && !is_for_indices) return spec.allowed_dtypes;
      }
    }
  }
  const auto& fixed = op.signature.inputs.empty() ? op.signature.outputs : op.signature.inputs;
  if (fixed.empty()) return {};
  return fixed[0].dtype == DType::kInvalid ? kIndexTypes : fixed[0].dtype;
}

std::string format_dtypes(DTypeSet dtypes) {
  std::vector<std::string> words;
  for (const DTypeGroup& group : kDTypeGroups) {
    if ((group.members - dtypes).bits != 0) continue;
    words.emplace_back(group.name);
    dtypes = dtypes - group.members;
  }
  for (const DType dtype : dtypes.list()) words.push_back(to_string(dtype));
  return words.empty() ? "-" : fmt::format("{}", fmt::join(words, ", "));
}

std::string kernel_word(const reference::Op& op) {
  return optimized::has_kernel(op.row.name) ? "yes" : "no";
}

/// The ops in an operator's body do not count: only a GraphDef tests those.
void collect_ops(std::span<const Node> nodes, Format format, reference::LibraryPruner& pruner,
                 std::set<std::string>& seen_functions, std::set<std::string>& ops) {
  for (const Node& node : nodes) {
    if (format == Format::kGraphDef || tflite::is_builtin(node)) ops.insert(node.op);
    for (const std::string& name : reference::called_functions(node)) {
      if (!seen_functions.insert(name).second) continue;
      collect_ops(pruner.pruned_function(name).nodes, format, pruner, seen_functions, ops);
    }
  }
}

/// The implemented operators of a .tflite, as a paragraph.
std::string format_builtins() {
  constexpr std::size_t kWidth = 100;
  std::string text;
  std::size_t line_start = 0;
  for (const std::string_view name : tflite::implemented_operators()) {
    const bool fits = text.size() - line_start + name.size() + 2 < kWidth;
    if (!text.empty()) text += fits ? ", " : ",\n";
    if (!fits) line_start = text.size();
    text += name;
  }
  return text + "\n";
}

std::set<std::string> needed_ops(const Case& test) {
  std::set<std::string> ops;
  const Format format = test.job.model.format;
  try {
    reference::LibraryPruner pruner(test.graph.functions);
    std::set<std::string> seen_functions;
    collect_ops(pruner.prune_graph(test.graph.nodes, test.job.feeds, test.job.fetches), format,
                pruner, seen_functions, ops);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kBadInput && !test.expect_error) throw;
    return {};
  }
  if (format != Format::kGraphDef) {
    // These two only name a resource, and so have no node.
    if (ops.contains("ASSIGN_VARIABLE")) ops.insert("VAR_HANDLE");
    if (ops.contains("HASHTABLE_IMPORT")) ops.insert("HASHTABLE");
    return ops;
  }
  for (const TensorName& feed : test.job.feeds) {
    const Node* node = test.graph.find(feed.node);
    if (node != nullptr && reference::has_trait(node->op, reference::kFeedable))
      ops.insert(node->op);
  }
  return ops;
}

}  // namespace

OpUsages count_op_usage(std::span<const Selected> cases) {
  OpUsages usages;
  const Suite* open_suite = nullptr;
  std::unique_ptr<Archive> archive;
  for (const Selected& selected : cases) {
    const auto count = [&] {
      if (std::exchange(open_suite, selected.suite) != selected.suite) {
        archive = Archive::open(selected.suite->path);
      }
      const Case test = selected.entry->load(*archive).at(0);
      for (const std::string& op : needed_ops(test)) {
        ++usages[op].cases;
        if (!test.expect_error) ++usages[op].valid_cases;
      }
    };
    with_context([&] { return describe(selected); }, count);
  }
  return usages;
}

std::vector<std::string> untested_ops(const OpUsages& usages) {
  std::vector<std::string> untested;
  const auto check = [&](std::string_view op) {
    const auto usage = usages.find(op);
    if (usage == usages.end() || usage->second.valid_cases == 0) untested.emplace_back(op);
  };
  for (const reference::Op& op : reference::all_ops()) check(op.row.name);
  for (const std::string_view builtin : tflite::implemented_operators()) check(builtin);
  return untested;
}

std::string format_op_table(const OpUsages* usages) {
  std::vector<std::vector<std::string>> rows = {{"op", "dtypes", "optimized"}};
  if (usages != nullptr) rows[0].emplace_back("cases");
  for (const reference::Op& op : reference::all_ops()) {
    rows.push_back({op.signature.name, format_dtypes(main_dtypes(op)), kernel_word(op)});
    if (usages == nullptr) continue;
    const auto usage = usages->find(op.row.name);
    rows.back().push_back(std::to_string(usage == usages->end() ? 0 : usage->second.cases));
  }
  return reports::format_table(rows, 3) + "In a .tflite:\n" + format_builtins();
}

std::string format_op_page() {
  std::string groups;
  for (const DTypeGroup& group : kDTypeGroups) {
    groups += fmt::format("- {}: {}\n", group.name, fmt::join(group.members.list(), ", "));
  }
  std::string rows;
  for (const reference::Op& op : reference::all_ops()) {
    rows += fmt::format("| {} | {} | {} |\n", op.row.name, format_dtypes(main_dtypes(op)),
                        kernel_word(op));
  }
  return fmt::format(kOpPage, reference::all_ops().size(), groups, rows,
                     tflite::implemented_operators().size(), format_builtins());
}

std::string format_op_list(Encoding encoding) {
  std::vector<OpSignature> signatures;
  for (const reference::Op& op : reference::all_ops()) signatures.push_back(op.signature);
  return serialize_op_list(signatures, encoding);
}

}  // namespace assay::harness
