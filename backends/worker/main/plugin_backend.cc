#include "backends/worker/main/plugin_backend.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "backends/assay_plugin.h"
#include "backends/listing/graph_views.h"
#include "backends/worker/main/step_profiler.h"
#include "base/fail.h"
#include "base/limits.h"

namespace assay::backends {
namespace {

/// The oldest plug-ins end here. Members after it are optional.
constexpr std::size_t kLeastPluginSize =
    offsetof(AssayPlugin, destroy) + sizeof(AssayPlugin::destroy);

constexpr std::pair<std::uint32_t, const char*> kDeclarations[] = {
    {ASSAY_DECLARES_FP16, "fp16"},
    {ASSAY_DECLARES_BF16, "bf16"},
    {ASSAY_DECLARES_WINOGRAD, "winograd"},
};

std::uint32_t flag_of(Format format) {
  return format == Format::kGraphDef ? ASSAY_FORMAT_GRAPHDEF : ASSAY_FORMAT_TFLITE;
}

/// Calls one of a plug-in's functions, and throws unless it succeeds.
template <class Function, class... Arguments>
void call(const char* name, Function function, Arguments... arguments) {
  AssayMessage message{};
  const AssayStatus status = function(arguments..., &message);
  if (status == ASSAY_OK) return;
  std::string_view text(message.text, strnlen(message.text, sizeof message.text));
  if (text.empty()) text = "the plug-in gave no reason";
  if (status == ASSAY_UNSUPPORTED) unsupported("{}", text);
  if (status == ASSAY_FAILED) fail("{}", text);
  fail("the plug-in's {}() returned {}, which is not a status", name, status);
}

/// Tensors as a plug-in sees them.
class TensorViews {
 public:
  /// The result lasts as long as `tensors`, and until the next call.
  const AssayTensor* of(std::span<const Tensor> tensors) {
    views_.resize(tensors.size());
    strings_.resize(tensors.size());
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const Tensor& tensor = tensors[i];
      views_[i] = {static_cast<std::int32_t>(tensor.dtype()), tensor.rank(), tensor.shape().begin(),
                   tensor.bytes()};
      if (tensor.dtype() != DType::kString) continue;
      strings_[i].clear();
      for (const std::string& text : tensor.data<std::string>()) {
        strings_[i].push_back({text.data(), text.size()});
      }
      views_[i].data = strings_[i].data();
    }
    return views_.data();
  }

 private:
  std::vector<AssayTensor> views_;
  std::vector<std::vector<AssayBytes>> strings_;
};

/// Names as a plug-in sees them.
struct NameViews {
  explicit NameViews(const std::vector<TensorName>& names) {
    for (const TensorName& name : names) texts.push_back(to_string(name));
    for (const std::string& text : texts) pointers.push_back(text.c_str());
  }

  std::vector<std::string> texts;
  std::vector<const char*> pointers;
};

/// A tensor over the plug-in's own memory, since copying it would count as its time.
Tensor borrow(const AssayTensor& view) {
  require(view.dtype != 0, "it is not filled in");
  require(view.rank >= 0 && view.rank <= kMaxRank, "its rank is {}", view.rank);
  require(view.rank == 0 || view.shape != nullptr, "its shape is null");
  const DType dtype{view.dtype};
  const Shape shape(std::span(view.shape, view.rank));
  if (checked_byte_size(dtype, shape) == 0) return {dtype, shape};
  require(view.data != nullptr, "its data is null");
  if (dtype != DType::kString) {
    return Tensor::over(dtype, shape, {std::shared_ptr<void>(), const_cast<void*>(view.data)});
  }
  Tensor tensor(dtype, shape);
  const auto* element = static_cast<const AssayBytes*>(view.data);
  for (std::string& text : tensor.data<std::string>()) {
    text.assign(element->data, element->size);
    ++element;
  }
  return tensor;
}

/// Lists a job's graph when its plug-in first asks.
struct GraphOnDemand {
  /// AssayJob::list_graph. No exception may cross the plug-in's frames.
  static AssayStatus list(void* lister, const AssayGraph** graph, AssayMessage* message) {
    auto& self = *static_cast<GraphOnDemand*>(lister);
    try {
      require(self.job != nullptr, "a graph can be listed only during compile()");
      if (!self.views) self.views.emplace(list_job(*self.job));
      *graph = &self.views->outermost();
      return ASSAY_OK;
    } catch (const std::exception& error) {
      std::snprintf(message->text, sizeof message->text, "%s", error.what());
      const auto* ours = dynamic_cast<const Error*>(&error);
      return ours && ours->kind() == Error::Kind::kUnsupported ? ASSAY_UNSUPPORTED : ASSAY_FAILED;
    }
  }

  const Job* job = nullptr;
  std::optional<GraphViews> views;
};

class PluginExecutable : public Executable {
 public:
  PluginExecutable(const AssayPlugin& plugin, const Job& job)
      : plugin_(plugin),
        graph_{.job = &job},
        fetches_(job.fetches),
        output_views_(fetches_.size()),
        outputs_(fetches_.size()) {
    const NameViews feeds(job.feeds), fetches(job.fetches);
    const AssayBytes model{job.model.bytes.data(), job.model.bytes.size()};
    const AssayJob view{.struct_size = sizeof view,
                        .graph_def = job.model.format == Format::kGraphDef ? model : AssayBytes{},
                        .feeds = feeds.pointers.data(),
                        .inputs = input_views_.of(job.inputs),
                        .feed_count = job.feeds.size(),
                        .fetches = fetches.pointers.data(),
                        .fetch_count = job.fetches.size(),
                        .threads = job.threads,
                        .model = model,
                        .format = flag_of(job.model.format),
                        .list_graph = GraphOnDemand::list,
                        .lister = &graph_};
    call("compile", plugin_.compile, &view, &model_);
    graph_.job = nullptr;
  }
  PluginExecutable(const PluginExecutable&) = delete;
  ~PluginExecutable() override { plugin_.destroy(model_); }

  std::span<const Tensor> run(std::span<const Tensor> inputs) override {
    call_run(inputs, nullptr);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      try {
        outputs_[i] = borrow(output_views_[i]);
      } catch (const Error& error) {
        fail("the plug-in's output \"{}\" is malformed: {}", fetches_[i], error.what());
      }
    }
    return outputs_;
  }

  std::int64_t fallback_nodes() const override { return fallback_nodes_; }

  std::vector<StepTime> profile(std::span<const Tensor> inputs, int runs) override {
    StepProfiler profiler;
    for (int i = 0; i < runs; ++i) {
      profiler.begin_run();
      call_run(inputs, &profiler);
    }
    return profiler.medians();
  }

 private:
  void call_run(std::span<const Tensor> inputs, StepProfiler* profiler) {
    std::fill(output_views_.begin(), output_views_.end(), AssayTensor{});
    AssayRun run{.struct_size = sizeof run,
                 .inputs = input_views_.of(inputs),
                 .outputs = output_views_.data(),
                 .report_time = StepProfiler::report,
                 .profiler = profiler};
    call("run", plugin_.run, model_, &run);
    fallback_nodes_ = run.fallback_nodes;
  }

  const AssayPlugin& plugin_;
  GraphOnDemand graph_;
  AssayModel* model_ = nullptr;
  std::vector<TensorName> fetches_;
  TensorViews input_views_;
  std::vector<AssayTensor> output_views_;
  std::vector<Tensor> outputs_;
  std::int64_t fallback_nodes_ = 0;
};

class PluginBackend : public Backend {
 public:
  explicit PluginBackend(const AssayPlugin& plugin) : plugin_(plugin) {}

  BackendInfo describe() const override {
    AssayInfo view{.struct_size = sizeof view};
    call("describe", plugin_.describe, &view);
    const auto text = [](const char* pointer) { return pointer ? pointer : ""; };
    BackendInfo info{text(view.name), text(view.version), text(view.isa), view.emulated != 0};
    info.scope = text(view.scope);
    for (const auto& [flag, word] : kDeclarations) {
      if (view.declares & flag) info.declares.emplace_back(word);
      view.declares &= ~flag;
    }
    require(view.declares == 0, "the plug-in declares unknown freedom {:#x}", view.declares);
    if (view.formats != 0) info.formats.clear();
    for (const Format format : kFormats) {
      if (view.formats & flag_of(format)) info.formats.push_back(format);
    }
    return info;
  }

  std::unique_ptr<Executable> compile(Job& job) override {
    auto executable = std::make_unique<PluginExecutable>(plugin_, job);
    std::string().swap(job.model.bytes);
    return executable;
  }

 private:
  const AssayPlugin& plugin_;
};

const AssayPlugin& checked(const AssayPlugin* plugin) {
  require(plugin != nullptr, "assay_plugin() returned null");
  require(plugin->abi_version == ASSAY_ABI_VERSION,
          "it is built for ABI version {}, and this worker speaks version {}", plugin->abi_version,
          ASSAY_ABI_VERSION);
  require(plugin->struct_size >= kLeastPluginSize,
          "its struct_size is {}, and an AssayPlugin has at least {} bytes", plugin->struct_size,
          kLeastPluginSize);
  require(plugin->describe && plugin->compile && plugin->run && plugin->destroy,
          "one of describe, compile, run and destroy is null");
  return *plugin;
}

}  // namespace

std::unique_ptr<Backend> load_plugin(const std::filesystem::path& path) {
  // Given a bare name, dlopen would search the system's folders instead of this one. The library is
  // never closed, since it may have started threads.
  void* library = dlopen((std::filesystem::path(".") / path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const std::string reason = dlerror();
    // The loader calls a library for another processor a missing file.
    const bool exists = std::filesystem::exists(path);
    fail("{}{}", reason, exists ? "; are it and its libraries built for this machine?" : "");
  }
  return with_context([&] { return path.string(); },
                      [&] {
                        void* entry = dlsym(library, "assay_plugin");
                        require(entry != nullptr, "it does not export the C function assay_plugin");
                        return std::make_unique<PluginBackend>(
                            checked(reinterpret_cast<decltype(&assay_plugin)>(entry)()));
                      });
}

}  // namespace assay::backends
