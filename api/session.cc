#include "api/session.h"

#include "base/fail.h"
#include "base/resources.h"
#include "optimized_kernels/runtime.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::api {

/// All that compiling depends on. The graph only grows, so what was compiled stays right.
struct RunSignature {
  std::vector<TensorName> fetches;
  std::vector<TensorName> feeds;
  std::vector<DType> feed_dtypes;

  auto operator<=>(const RunSignature&) const = default;
};

/// Its results may share their elements with the graph, the feeds or a later run.
using Compiled = std::function<std::vector<Tensor>(std::span<const Tensor>)>;

namespace {

Compiled compile(const Graph& graph, const RunSignature& signature, std::span<const Tensor> inputs,
                 const SessionOptions& options) {
  if (options.runtime == Runtime::kReference) {
    return [interpreter = reference::Interpreter(
                graph, reference::make_feeds(signature.feeds, inputs), signature.fetches)](
               std::span<const Tensor> fed) { return interpreter.run(fed); };
  }
  const auto runtime = std::make_shared<optimized::Runtime>(
      graph, signature.feeds, signature.fetches, optimized::Options{.threads = options.threads});
  // It keeps a copy of the graph, so one that cannot run must not be cached.
  runtime->prepare(inputs);
  return [runtime](std::span<const Tensor> fed) {
    const std::span<const Tensor> outputs = runtime->run(fed);
    return std::vector(outputs.begin(), outputs.end());
  };
}

}  // namespace

struct Session::Cache : std::map<RunSignature, Compiled> {};

Session::Session(GraphBuilder graph, SessionOptions options)
    : graph_(std::move(graph)), options_(options), cache_(std::make_unique<Cache>()) {
  if (options.threads < 1) bad_input("a session takes at least 1 thread, not {}", options.threads);
  if (options.threads > kMaxThreads) {
    bad_input("a session takes at most {} threads, not {}", kMaxThreads, options.threads);
  }
}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

std::vector<Tensor> Session::run(const std::vector<Endpoint>& fetches, const Feeds& feeds) {
  const auto name_of = [&](const Endpoint& endpoint) {
    if (endpoint.owner && *endpoint.owner != graph_) {
      bad_input("\"{}\" belongs to another graph than the session's", endpoint.name);
    }
    return endpoint.name;
  };
  RunSignature signature;
  for (const Endpoint& fetch : fetches) signature.fetches.push_back(name_of(fetch));
  std::map<TensorName, Tensor> fed;
  for (const auto& [endpoint, value] : feeds) {
    if (!fed.emplace(name_of(endpoint), value).second)
      bad_input("\"{}\" is fed twice", endpoint.name);
    graph_.check_feed(endpoint.name, value);
  }
  std::vector<Tensor> inputs;
  for (const auto& [name, value] : fed) {
    signature.feeds.push_back(name);
    signature.feed_dtypes.push_back(value.dtype());
    inputs.push_back(value);
  }

  auto compiled = cache_->find(signature);
  if (compiled == cache_->end()) {
    compiled =
        cache_->emplace(signature, compile(graph_.graph(), signature, inputs, options_)).first;
  }
  std::vector<Tensor> outputs = compiled->second(inputs);
  for (Tensor& output : outputs) output = output.clone();
  return outputs;
}

std::size_t Session::compiled_count() const { return cache_->size(); }

}  // namespace assay::api
