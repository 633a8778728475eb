#include "backends/protocol.h"

#include "backends/guarded_tensor.h"
#include "graph/tests/matchers.h"

namespace assay::backends {
namespace {

std::string body_of(const std::string& frame) {
  EXPECT_EQ(decode_frame_header(frame.substr(0, kFrameHeaderSize)),
            frame.size() - kFrameHeaderSize);
  return frame.substr(kFrameHeaderSize);
}

std::vector<Tensor> assorted_tensors() {
  return {Tensor::scalar(true), Tensor(DType::kBFloat16, {2, 0}),
          Tensor::of<std::string>({2}, {"", std::string("\xff\0", 2)}),
          Tensor::of<double>({1, 2}, {-0.0, 1e300})};
}

TEST(Protocol, CarriesAJob) {
  const Job job{"graph", {{"a"}, {"b", 1}, {"c"}, {"d"}}, assorted_tensors(), {{"y", 2}}, 3};
  const Request request = decode_request(body_of(encode_request(&job, {.runs = 5})));
  ASSERT_TRUE(request.job.has_value());
  EXPECT_EQ(request.job->graph_def, job.graph_def);
  EXPECT_EQ(request.job->feeds, job.feeds);
  EXPECT_EQ(request.job->inputs, job.inputs);
  EXPECT_EQ(request.job->fetches, job.fetches);
  EXPECT_EQ(request.job->threads, 3);
  EXPECT_EQ(request.count.runs, 5);
  EXPECT_FALSE(decode_request(body_of(encode_request(nullptr, {}))).job.has_value());
}

TEST(Protocol, CarriesAnOutcome) {
  const Outcome sent{.kind = Outcome::Kind::kUnsupported,
                     .message = "not UTF-8: \xff",
                     .outputs = assorted_tensors(),
                     .time_ns = 7,
                     .fallback_nodes = 2};
  const Outcome received = decode_reply(body_of(encode_reply(sent)));
  EXPECT_EQ(received.kind, sent.kind);
  EXPECT_EQ(received.message, sent.message);
  EXPECT_EQ(received.outputs, sent.outputs);
  EXPECT_EQ(received.time_ns, 7);
  EXPECT_EQ(received.fallback_nodes, 2);
}

TEST(Protocol, DoesNotTakeNoiseForSuccess) {
  EXPECT_ERROR(decode_reply(""), "no known status");
  EXPECT_ERROR(decode_frame_header("loading."), "does not start a message");
  // OK, with one output: a float32 scalar that has no bytes.
  EXPECT_ERROR(decode_reply("\x08\x01\x1a\x02\x08\x01"), "takes 4 bytes, but there are 0");
}

TEST(GuardedCopyDeathTest, EndsAgainstAnInaccessiblePage) {
  const Tensor original = Tensor::of<float>({3}, {1, 2, 3});
  const Tensor guarded = guarded_copy(original);
  EXPECT_EQ(guarded, original);
  const volatile std::byte* end = guarded.bytes() + guarded.byte_size();
  EXPECT_DEATH(std::exit(static_cast<int>(*end) & 0), "");
}

}  // namespace
}  // namespace assay::backends
