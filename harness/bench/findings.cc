#include "harness/bench/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "reports/results/json_input.h"

namespace assay::harness::bench {
namespace {

/// 64 bits tell apart what differs by accident, and no backend is taken for a forger.
class Digest {
 public:
  Digest& add(std::string_view bytes) {
    const std::hash<std::string_view> hash;
    text_ = fmt::format("{:016x}", hash(fmt::format("{} {}", text_, hash(bytes))));
    return *this;
  }

  Digest& add(std::span<const Tensor> tensors) {
    for (const Tensor& tensor : tensors) {
      add(describe_type(tensor.dtype(), tensor.shape()));
      if (tensor.dtype() != DType::kString) {
        add(tensor.byte_view());
        continue;
      }
      for (const std::string& element : tensor.data<std::string>()) add(element);
    }
    return add("end");
  }

  Digest& add(std::span<const TensorName> names) {
    for (const TensorName& name : names) add(to_string(name));
    return add("end");
  }

  std::string text() const { return text_; }

 private:
  std::string text_;
};

/// Of all that a verdict depends on, but for the backend.
std::string digest_of(const Case& test, const JudgeOptions& options) {
  const backends::Job& job = test.job;
  const Tolerance tolerance = options.tolerance.value_or(Tolerance{-1, -1});
  return Digest()
      .add(job.model.bytes)
      .add(job.feeds)
      .add(job.inputs)
      .add(job.fetches)
      .add(test.expected)
      .add(fmt::format("{} {} {}", ASSAY_VERSION, test.uncertainty, test.stores_float_results))
      .add(fmt::format("{} {} {} {}", tolerance.atol, tolerance.rtol, options.all_layers,
                       options.exact ? static_cast<int>(*options.exact) : -1))
      .text();
}

/// A verdict on layers holds for the backend that showed them.
std::string digest_of(const backends::BackendInfo& backend, std::span<const Tensor> outputs) {
  return Digest()
      .add(backend.name)
      .add(backend.version)
      .add(backend.isa)
      .add(fmt::format("{}", backend.declares))
      .add(outputs)
      .text();
}

}  // namespace

Findings::Findings(const Case& test, const JudgeOptions& options, bool is_screened,
                   const std::optional<std::filesystem::path>& folder) {
  if (!folder) return;
  file_ = *folder / (digest_of(test, options) + (is_screened ? "-screened.json" : ".json"));
  try {
    load();
  } catch (const std::exception&) {  // A missing or spoilt file costs only time.
    flops_.reset();
    verdicts_.clear();
  }
}

double Findings::flops(const std::function<double()>& count) {
  if (!flops_) flops_ = count();
  return *flops_;
}

const Verdict* Findings::find(const backends::BackendInfo& backend,
                              std::span<const Tensor> outputs) const {
  const auto found = verdicts_.find(digest_of(backend, outputs));
  return found == verdicts_.end() ? nullptr : &found->second;
}

void Findings::add(const backends::BackendInfo& backend, std::span<const Tensor> outputs,
                   Verdict verdict) {
  verdicts_[digest_of(backend, outputs)] = std::move(verdict);
  if (file_) store();
}

void Findings::load() {
  const auto stored = reports::parse_json_input(read_file(*file_));
  if (stored.contains("flops")) flops_ = stored["flops"].get<double>();
  for (const auto& entry : stored.at("verdicts").items()) {
    const std::string status = entry.value().at("status");
    verdicts_[entry.key()] = {reports::parse_status(status).value(), entry.value().at("message")};
  }
}

void Findings::store() const {
  nlohmann::ordered_json stored = {{"verdicts", nlohmann::ordered_json::object()}};
  if (flops_ > 0) stored["flops"] = *flops_;  // Zero may be a count that ran out of time.
  for (const auto& [digest, verdict] : verdicts_) {
    if (!verdict.is_repeatable) continue;
    stored["verdicts"][digest] = {{"status", to_string(verdict.status)},
                                  {"message", verdict.message}};
  }
  write_file(*file_, stored.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace assay::harness::bench
