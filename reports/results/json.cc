#include "reports/results/json.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "reports/results/json_input.h"

namespace assay::reports {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kResultsFormat = 1;

enum class Presence {
  kRequired,  // Always written, and needed to read.
  kAlways,    // Always written.
  kIfSet,     // Written unless it is null, empty or false.
};
using enum Presence;

// Each type lists its fields once, for writing and for reading.

void list_fields(ElementResult& element, auto field) {
  field("index", element.index, kAlways);
  field("expected", element.expected, kAlways);
  field("actual", element.actual, kAlways);
  field("allowance", element.allowance, kIfSet);
}

void list_fields(ErrorMap& map, auto field) {
  field("pattern", map.pattern, kAlways);
  field("axes", map.axes, kAlways);
  field("plane_axes", map.plane_axes, kIfSet);
  field("plane", map.plane, kIfSet);
}

void list_fields(StepErrors& steps, auto field) {
  field("largest", steps.largest, kAlways);
  field("share", steps.share, kAlways);
  field("mean", steps.mean, kAlways);
}

void list_fields(LayerResult& layer, auto field) {
  field("name", layer.name, kRequired);
  field("op", layer.op, kRequired);
  field("operator", layer.operator_index, kAlways);
  field("status", layer.status, kRequired);
  field("allowance_used", layer.allowance_used, kAlways);
  field("error", layer.error, kAlways);
  field("drift", layer.drift, kAlways);
  field("in_steps", layer.in_steps, kAlways);
  field("borrowed", layer.borrowed, kIfSet);
  field("time_ns", layer.time_ns, kIfSet);
}

void list_fields(OutputResult& output, auto field) {
  field("name", output.name, kRequired);
  field("dtype", output.dtype, kAlways);
  field("shape", output.shape, kAlways);
  field("max_abs", output.max_abs, kAlways);
  field("max_rel", output.max_rel, kAlways);
  field("max_ulp", output.max_ulp, kAlways);
  field("worst_index", output.worst_index, kAlways);
  field("allowance_used", output.allowance_used, kAlways);
  field("unchecked", output.unchecked, kAlways);
  field("differing", output.differing, kAlways);
  field("worst_elements", output.worst_elements, kIfSet);
  field("histogram", output.histogram, kIfSet);
  field("error_map", output.error_map, kIfSet);
  field("steps", output.steps, kIfSet);
}

void list_fields(OpUse& use, auto field) {
  field("op", use.op, kRequired);
  field("dtype", use.dtype, kRequired);
  field("attributes", use.attributes, kIfSet);
}

void list_fields(GraphNode& node, auto field) {
  field("name", node.name, kRequired);
  field("op", node.op, kRequired);
  field("inputs", node.inputs, kIfSet);
  field("attributes", node.attributes, kIfSet);
}

void list_fields(GraphExcerpt& graph, auto field) {
  field("feeds", graph.feeds, kIfSet);
  field("nodes", graph.nodes, kAlways);
  field("node_count", graph.node_count, kAlways);
}

void list_fields(Result& result, auto field) {
  field("suite", result.suite, kRequired);
  field("case", result.case_name, kRequired);
  field("backend", result.backend, kRequired);
  field("status", result.status, kRequired);
  field("message", result.message, kAlways);
  field("time_ns", result.time_ns, kAlways);
  field("fallback_nodes", result.fallback_nodes, kAlways);
  field("rule", result.rule, kIfSet);
  field("perturbed_runs", result.perturbed_runs, kAlways);
  field("outputs", result.outputs, kAlways);
  field("layers_judged", result.layers_judged, kAlways);
  field("layers", result.layers, kIfSet);
  field("first_wrong_layer", result.first_wrong_layer, kIfSet);
  field("layer_output", result.layer_output, kIfSet);
  field("parameters", result.parameters, kIfSet);
  field("ops", result.ops, kIfSet);
  field("uses", result.uses, kIfSet);
  field("graph", result.graph, kIfSet);
  field("rerun", result.rerun, kIfSet);
  field("explain", result.explain, kIfSet);
  field("expected", result.expected, kIfSet);
  field("strict", result.strict, kIfSet);
  field("warning", result.warning, kIfSet);
}

void list_fields(LeftOut& part, auto field) {
  field("use", part.use, kRequired);
  field("cases", part.cases, kRequired);
}

void list_fields(Backend& backend, auto field) {
  field("name", backend.name, kRequired);
  field("version", backend.version, kAlways);
  field("isa", backend.isa, kAlways);
  field("emulated", backend.emulated, kAlways);
  field("declares", backend.declares, kAlways);
  field("withheld", backend.withheld, kAlways);
  field("scope", backend.scope, kIfSet);
  field("out_of_scope", backend.out_of_scope, kIfSet);
}

void list_fields(Machine& machine, auto field) {
  field("cpu", machine.cpu, kAlways);
  field("cores", machine.cores, kAlways);
  field("os", machine.os, kAlways);
}

void list_fields(SuiteInfo& suite, auto field) {
  field("name", suite.name, kRequired);
  field("oracle", suite.oracle, kIfSet);
  field("checksum", suite.checksum, kIfSet);
}

void list_fields(Shard& shard, auto field) {
  field("index", shard.index, kRequired);
  field("count", shard.count, kRequired);
  field("cases", shard.cases, kIfSet);
  field("settings", shard.settings, kIfSet);
  field("unmatched_expectations", shard.unmatched_expectations, kIfSet);
}

/// All but the results, which are written one by one.
void list_fields(Report& report, auto field) {
  field("assay_version", report.assay_version, kAlways);
  field("started", report.started, kIfSet);
  field("duration_s", report.duration_s, kAlways);
  field("machines", report.machines, kAlways);
  field("complete", report.complete, kAlways);
  field("filtered", report.filtered, kAlways);
  field("shard", report.shard, kIfSet);
  field("backends", report.backends, kRequired);
  field("suites", report.suites, kAlways);
  field("stale_expectations", report.stale_expectations, kIfSet);
}

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;
template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

template <class T>
Json write_value(const T& value) {
  Json json;
  if constexpr (Scalar<T>) {
    json = value;
  } else if constexpr (std::is_same_v<T, Status>) {
    json = to_string(value);
  } else if constexpr (std::is_same_v<T, Parameters>) {
    for (const auto& [name, text] : value) json[name] = text;
  } else if constexpr (Optional<T>) {
    if (value) json = write_value(*value);
  } else if constexpr (List<T>) {
    json = Json::array();
    for (const auto& item : value) json.push_back(write_value(item));
  } else {
    list_fields(const_cast<T&>(value),
                [&]<class F>(const char* key, const F& field, Presence presence) {
                  Json written = write_value(field);
                  bool is_set = !written.empty();
                  if constexpr (std::is_same_v<F, std::string>) is_set = !field.empty();
                  if constexpr (std::is_same_v<F, bool>) is_set = field;
                  if constexpr (std::is_same_v<F, decltype(Result::uses)>)
                    is_set = field.has_value();
                  if (is_set || presence != kIfSet) json[key] = std::move(written);
                });
  }
  return json;
}

/// Where a value lies in the file: under a key of its parent or, with no key, at an index.
struct JsonPlace {
  /// "results[3].outputs[0].name".
  std::string path() const {
    if (parent == nullptr) return "";
    const std::string above = parent->path();
    if (!key) return fmt::format("{}[{}]", above, index);
    return fmt::format("{}{}{}", above, above.empty() ? "" : ".", *key);
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    throw std::runtime_error(fmt::format("{} {}", parent == nullptr ? "it" : path(), fault));
  }

  const JsonPlace* parent = nullptr;
  std::optional<std::string_view> key;
  std::size_t index = 0;
};

void require_kind(bool holds, std::string_view kind, const Json& json, const JsonPlace& place) {
  if (holds) return;
  const std::string found = json.is_object()  ? "an object"
                            : json.is_array() ? "a list"
                                              : json.dump();
  place.refuse(fmt::format("must be {}, not {}", kind, found));
}

template <class Integer>
bool fits_integer(const Json& json) {
  if (json.is_number_unsigned()) return std::in_range<Integer>(json.get<std::uint64_t>());
  if (json.is_number_integer()) return std::in_range<Integer>(json.get<std::int64_t>());
  return std::abs(json.get<double>()) < static_cast<double>(std::numeric_limits<Integer>::max());
}

template <class T>
void read_value(const Json& json, const JsonPlace& place, T& value);

template <class T>
void read_field(const Json& object, const JsonPlace& place, const char* key, T& value,
                Presence presence) {
  require_kind(object.is_object(), "an object", object, place);
  const JsonPlace inner{.parent = &place, .key = key};
  const auto found = object.find(key);
  if (found != object.end() && !found->is_null()) {
    read_value(*found, inner, value);
  } else if (presence == kRequired) {
    inner.refuse("is missing");
  }
}

template <class T>
void read_value(const Json& json, const JsonPlace& place, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    require_kind(json.is_string(), "a string", json, place);
    json.get_to(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    require_kind(json.is_boolean(), "true or false", json, place);
    json.get_to(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    require_kind(json.is_number(), "a number", json, place);
    if constexpr (std::is_integral_v<T>) {
      if (!fits_integer<T>(json)) place.refuse("is out of range");
    }
    json.get_to(value);
  } else if constexpr (std::is_same_v<T, Status>) {
    const auto status = parse_status(json.is_string() ? json.get<std::string>() : "");
    require_kind(status.has_value(), "a status", json, place);
    value = *status;
  } else if constexpr (std::is_same_v<T, Parameters>) {
    require_kind(json.is_object(), "an object", json, place);
    for (const auto& [name, text] : json.get_ref<const Json::object_t&>()) {
      read_value(text, {.parent = &place, .key = name}, value.emplace_back(name, "").second);
    }
  } else if constexpr (Optional<T>) {
    read_value(json, place, value.emplace());
  } else if constexpr (List<T>) {
    require_kind(json.is_array(), "a list", json, place);
    for (std::size_t i = 0; i < json.size(); ++i) {
      read_value(json[i], {.parent = &place, .index = i}, value.emplace_back());
    }
  } else {
    list_fields(value, [&](const char* key, auto& field, Presence presence) {
      read_field(json, place, key, field, presence);
    });
  }
}

/// What the renderers and merge_shards() rely on, beyond each value's type.
void check_consistency(const Report& report) {
  std::set<std::string_view> backends;
  for (const Backend& backend : report.backends) {
    if (!backends.insert(backend.name).second) {
      throw std::runtime_error(fmt::format("backend {:?} is listed twice", backend.name));
    }
  }
  for (const Result& result : report.results) {
    if (!backends.contains(result.backend)) {
      throw std::runtime_error(
          fmt::format("backend {:?} has results but is not listed", result.backend));
    }
  }
  if (const auto& shard = report.shard;
      shard && (shard->index < 0 || shard->index >= shard->count)) {
    throw std::runtime_error(fmt::format("there is no shard {}/{}", shard->index, shard->count));
  }
}

std::string dump_line(const Json& json) {
  // Names and messages come from outside, and need not be UTF-8.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string render_result_json(const Result& result) { return dump_line(write_value(result)); }

std::string render_json(const Report& report) {
  std::string file = fmt::format("{{\n\"format\": {},\n", kResultsFormat);
  const Json header = write_value(report);
  for (const auto& item : header.items()) {
    file += fmt::format("\"{}\": {},\n", item.key(), dump_line(item.value()));
  }
  file += "\"results\": [";
  for (const Result& result : report.results) {
    file += &result == report.results.data() ? "\n" : ",\n";
    file += render_result_json(result);
  }
  return file += "\n]\n}\n";
}

Report parse_json(std::string_view file) {
  int format = 0;
  try {
    const Json json = parse_json_input(file);
    read_field(json, {}, "format", format, kRequired);
    if (format <= kResultsFormat) {
      Report report;
      read_value(json, {}, report);
      read_field(json, {}, "results", report.results, kRequired);
      check_consistency(report);
      return report;
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("not a results file: {}", error.what()));
  }
  throw std::runtime_error(fmt::format("results of format {} need a newer Assay", format));
}

}  // namespace assay::reports
