#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/graph_builder.h"

namespace assay::api {

enum class Runtime { kReference, kOptimized };

struct SessionOptions {
  Runtime runtime = Runtime::kOptimized;
  /// For the optimized runtime. Results do not depend on it.
  int threads = 1;
};

/// A tensor to feed or fetch: an Output, or a name such as "logits" or "split:1".
struct Endpoint {
  // NOLINTBEGIN(google-explicit-constructor)
  Endpoint(const Output& output) : name(output.name()), owner(output.builder()) {}
  Endpoint(const std::string& text) : name(TensorName::parse(text)) {}
  Endpoint(const char* text) : name(TensorName::parse(text)) {}
  // NOLINTEND(google-explicit-constructor)

  TensorName name;
  std::optional<GraphBuilder> owner;
};

using Feeds = std::vector<std::pair<Endpoint, Tensor>>;

/// Runs a graph, including nodes that are added later. It compiles once for each list of fetches
/// and feeds, and serves one thread at a time.
class Session {
 public:
  explicit Session(GraphBuilder graph, SessionOptions options = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Gives a tensor for each fetch, which is the caller's to keep. Any tensor can be fed.
  std::vector<Tensor> run(const std::vector<Endpoint>& fetches, const Feeds& feeds = {});

  /// How many lists of fetches and feeds it has compiled.
  std::size_t compiled_count() const;

 private:
  struct Cache;

  GraphBuilder graph_;
  SessionOptions options_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace assay::api
