#include "backends/protocol/protocol.h"

#include <algorithm>

#include "backends/assay_worker.pb.h"
#include "base/fail.h"
#include "base/foreign_text.h"
#include "base/limits.h"

namespace assay::backends {
namespace {

using google::protobuf::MessageLite;
using google::protobuf::RepeatedPtrField;

constexpr std::size_t kLongestExplanation = 4000;

constexpr std::pair<Outcome::Kind, wire::Reply::Status> kWireStatuses[] = {
    {Outcome::Kind::kRan, wire::Reply::OK},
    {Outcome::Kind::kFailed, wire::Reply::FAILED},
    {Outcome::Kind::kUnsupported, wire::Reply::UNSUPPORTED},
    {Outcome::Kind::kOverwroteInput, wire::Reply::OVERWROTE_INPUT},
};

std::string encode_frame(const MessageLite& message) {
  if (message.ByteSizeLong() > kLongestMessage) {
    unsupported("a worker's message cannot be 2 GiB or larger");
  }
  const auto length = static_cast<std::uint32_t>(message.GetCachedSize());
  std::string frame(kFrameMagic);
  frame.append(reinterpret_cast<const char*>(&length), sizeof length);
  require(message.AppendToString(&frame), "the message cannot be encoded");
  return frame;
}

template <class Message>
Message decode_message(std::string_view body) {
  Message message;
  if (!message.ParseFromArray(body.data(), static_cast<int>(body.size()))) {
    bad_input("the message is not a valid {}", message.GetTypeName());
  }
  return message;
}

void encode_tensors(std::span<const Tensor> tensors, RepeatedPtrField<wire::Tensor>& list) {
  for (const Tensor& tensor : tensors) {
    wire::Tensor& sent = *list.Add();
    sent.set_dtype(static_cast<int>(tensor.dtype()));
    sent.mutable_shape()->Assign(tensor.shape().begin(), tensor.shape().end());
    if (tensor.dtype() == DType::kString) {
      for (const std::string& element : tensor.data<std::string>()) sent.add_strings(element);
    } else {
      sent.set_elements(std::string(tensor.byte_view()));
    }
  }
}

Tensor decode_tensor(const wire::Tensor& sent) {
  const DType dtype{sent.dtype()};
  const Shape shape(std::span(sent.shape().data(), sent.shape().size()));
  if (dtype != DType::kString) return Tensor::from_bytes(dtype, shape, sent.elements());
  checked_byte_size(dtype, shape);
  if (shape.element_count() != sent.strings_size()) {
    bad_input("{} strings do not fill shape {}", sent.strings_size(), shape);
  }
  Tensor strings(dtype, shape);
  std::copy(sent.strings().begin(), sent.strings().end(), strings.data<std::string>().begin());
  return strings;
}

/// Whatever is wrong with a tensor, even a dtype that is not implemented, is the message's fault.
std::vector<Tensor> decode_tensors(const RepeatedPtrField<wire::Tensor>& list, const char* role) {
  std::vector<Tensor> tensors;
  try {
    for (const wire::Tensor& sent : list) tensors.push_back(decode_tensor(sent));
  } catch (const Error& error) {
    bad_input("{} {}: {}", role, tensors.size(), error.what());
  }
  return tensors;
}

/// A worker may send -1 for what it does not know, but results hold no negative amount.
std::int64_t decode_amount(std::int64_t amount) { return std::max<std::int64_t>(amount, 0); }

/// What a worker says goes into every report, and into a CI job's log.
std::string decode_text(std::string_view text, std::size_t most_bytes = 400) {
  return defuse_log_commands(shorten(text, most_bytes));
}

std::vector<TensorName> decode_names(Format format, const RepeatedPtrField<std::string>& list) {
  std::vector<TensorName> names;
  for (const std::string& name : list) names.push_back(parse_tensor_name(format, name));
  return names;
}

/// A newer worker may list formats that this harness has no case of.
std::vector<Format> decode_formats(const RepeatedPtrField<std::string>& list) {
  if (list.empty()) return {Format::kGraphDef};
  std::vector<Format> formats;
  for (const std::string& name : list) {
    if (const std::optional<Format> format = parse_format(name)) formats.push_back(*format);
  }
  return formats;
}

void encode_model(const Model& model, wire::Job& sent) {
  if (model.format == Format::kGraphDef) return sent.set_graph_def(model.bytes);
  sent.set_format(std::string(to_string(model.format)));
  sent.set_model(model.bytes);
}

Model take_model(wire::Job& sent) {
  const auto format = sent.format().empty() ? Format::kGraphDef : parse_format(sent.format());
  if (!format) bad_input("{:?} is not a format", sent.format());
  return {*format, std::move(format == Format::kGraphDef ? *sent.mutable_graph_def()
                                                         : *sent.mutable_model())};
}

std::vector<StepTime> decode_steps(const RepeatedPtrField<wire::StepTime>& list) {
  std::vector<StepTime> steps;
  for (const wire::StepTime& sent : list) {
    steps.push_back(
        {decode_text(sent.name()), decode_text(sent.op()), decode_amount(sent.time_ns())});
  }
  return steps;
}

}  // namespace

std::size_t decode_frame_header(std::string_view header, std::size_t longest) {
  if (header.size() < kFrameHeaderSize || !header.starts_with(kFrameMagic)) {
    bad_input("{:?} does not start a message", header);
  }
  std::uint32_t length = 0;
  header.copy(reinterpret_cast<char*>(&length), sizeof length, kFrameMagic.size());
  if (length > longest) {
    bad_input("{:?} starts a message of {} bytes, above the limit of {}", header, length, longest);
  }
  return length;
}

std::string encode_hello(const BackendInfo& info) {
  wire::Hello hello;
  hello.set_name(info.name);
  hello.set_version(info.version);
  hello.set_isa(info.isa);
  hello.set_emulated(info.emulated);
  for (const std::string& freedom : info.declares) hello.add_declares(freedom);
  for (const Format format : info.formats) hello.add_formats(std::string(to_string(format)));
  hello.set_host(info.host);
  hello.set_scope(info.scope);
  hello.set_sends_pulses(info.sends_pulses);
  return encode_frame(hello);
}

BackendInfo decode_hello(std::string_view body) {
  const auto hello = decode_message<wire::Hello>(body);
  return {.name = decode_text(hello.name()),
          .version = decode_text(hello.version()),
          .isa = decode_text(hello.isa()),
          .emulated = hello.emulated(),
          .declares = {hello.declares().begin(), hello.declares().end()},
          .formats = decode_formats(hello.formats()),
          .host = decode_text(hello.host()),
          .scope = hello.scope(),
          .sends_pulses = hello.sends_pulses()};
}

std::string encode_request(const Job* job, RunCount count) {
  wire::Request request;
  request.set_runs(count.runs);
  request.set_omit_outputs(count.omit_outputs);
  request.set_profile(count.profile);
  request.set_without_backend(count.without_backend);
  request.set_pulse_ms(count.pulse_ms);
  if (job != nullptr) {
    wire::Job& sent = *request.mutable_job();
    encode_model(job->model, sent);
    for (const TensorName& feed : job->feeds) sent.add_feeds(to_string(feed));
    for (const TensorName& fetch : job->fetches) sent.add_fetches(to_string(fetch));
    encode_tensors(job->inputs, *sent.mutable_inputs());
    sent.set_threads(job->threads);
    sent.set_size_limit(size_limit());
  }
  return encode_frame(request);
}

Request decode_request(std::string_view body) {
  auto sent = decode_message<wire::Request>(body);
  Request request{.count = {std::max(sent.runs(), 1), sent.omit_outputs(), sent.profile(),
                            sent.without_backend(), sent.pulse_ms()}};
  if (!sent.has_job()) return request;
  wire::Job& job = *sent.mutable_job();
  if (job.size_limit() > 0) set_size_limit(job.size_limit());
  if (job.feeds_size() != job.inputs_size()) bad_input("the job needs one input for each feed");
  Model model = take_model(job);
  const Format format = model.format;
  request.job = {.model = std::move(model),
                 .feeds = decode_names(format, job.feeds()),
                 .inputs = decode_tensors(job.inputs(), "input"),
                 .fetches = decode_names(format, job.fetches()),
                 .threads = std::max(job.threads(), 1)};
  return request;
}

std::string encode_reply(const Outcome& outcome) {
  wire::Reply reply;
  reply.set_status(wire::Reply::FAILED);
  for (const auto& [kind, status] : kWireStatuses) {
    if (kind == outcome.kind) reply.set_status(status);
  }
  reply.set_message(outcome.message);
  encode_tensors(outcome.outputs, *reply.mutable_outputs());
  reply.set_time_ns(outcome.time_ns);
  reply.set_cpu_time_ns(outcome.cpu_time_ns);
  reply.set_compile_time_ns(outcome.compile_time_ns);
  reply.set_fallback_nodes(outcome.fallback_nodes);
  reply.set_peak_memory_bytes(outcome.peak_memory_bytes);
  for (const StepTime& step : outcome.steps) {
    wire::StepTime& sent = *reply.add_steps();
    sent.set_name(step.name);
    sent.set_op(step.op);
    sent.set_time_ns(step.time_ns);
  }
  for (const int index : outcome.fallback_operators) reply.add_fallback_operators(index);
  return encode_frame(reply);
}

Outcome decode_reply(std::string_view body) {
  const auto reply = decode_message<wire::Reply>(body);
  for (const auto& [kind, status] : kWireStatuses) {
    if (status != reply.status()) continue;
    return {.kind = kind,
            .message = decode_text(reply.message(), kLongestExplanation),
            .outputs = decode_tensors(reply.outputs(), "output"),
            .time_ns = decode_amount(reply.time_ns()),
            .cpu_time_ns = decode_amount(reply.cpu_time_ns()),
            .compile_time_ns = decode_amount(reply.compile_time_ns()),
            .fallback_nodes = decode_amount(reply.fallback_nodes()),
            .peak_memory_bytes = decode_amount(reply.peak_memory_bytes()),
            .steps = decode_steps(reply.steps()),
            .fallback_operators = {reply.fallback_operators().begin(),
                                   reply.fallback_operators().end()}};
  }
  bad_input("the reply has no known status");
}

std::string encode_pulse() {
  wire::Reply reply;
  reply.set_status(wire::Reply::WORKING);
  return encode_frame(reply);
}

bool is_pulse(std::string_view body) {
  // A reply may be too large to decode twice.
  constexpr std::size_t kLongestPulse = 64;
  return body.size() <= kLongestPulse &&
         decode_message<wire::Reply>(body).status() == wire::Reply::WORKING;
}

}  // namespace assay::backends
