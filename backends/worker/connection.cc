#include "backends/worker/connection.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "base/fail.h"

namespace assay::backends {
namespace {

std::FILE* take_stream(int descriptor, const char* mode) {
  return fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 3), mode);
}

}  // namespace

struct Connection::Output {
  bool write(const std::string& frame) const {
    std::fwrite(frame.data(), 1, frame.size(), stream);
    return std::fflush(stream) == 0;
  }

  void watch() {
    constexpr int kIdleMs = 1000;
    pollfd hang_up{.fd = fileno(stream), .events = 0};
    while (poll(&hang_up, 1, pulse_ms > 0 ? pulse_ms.load() : kIdleMs) <= 0) {
      const std::lock_guard lock(mutex);
      if (!owes_reply || pulse_ms <= 0) continue;
      if (std::exchange(is_overdue, true)) write(pulse);
    }
    // On a board nothing else would end a worker that hangs after its connection is cut.
    _exit(1);
  }

  std::FILE* const stream = take_stream(STDOUT_FILENO, "wb");
  const std::string pulse = encode_pulse();
  std::atomic<int> pulse_ms = 0;
  std::mutex mutex;
  bool owes_reply = false;
  /// Whether watch() has seen this request before. A quick one gets no pulse.
  bool is_overdue = false;
};

Connection::Connection()
    : input_(take_stream(STDIN_FILENO, "rb")), output_(std::make_shared<Output>()) {
  require(input_ && output_->stream, "a worker needs standard input and output");
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  close(nothing);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::thread(&Output::watch, output_).detach();
}

void Connection::send(const std::string& frame) {
  const std::lock_guard lock(output_->mutex);
  output_->owes_reply = output_->is_overdue = false;
  require(output_->write(frame), "the harness is gone");
}

std::optional<Request> Connection::receive() {
  const std::string header = read(kFrameHeaderSize);
  if (header.size() < kFrameHeaderSize) return std::nullopt;
  {
    // The rest may take long over a slow link.
    const std::lock_guard lock(output_->mutex);
    output_->owes_reply = true;
  }
  const std::size_t length = decode_frame_header(header);
  const std::string body = read(length);
  if (body.size() < length) bad_input("the request ends after {} of {} bytes", body.size(), length);
  Request request = decode_request(body);
  output_->pulse_ms = request.count.pulse_ms;
  return request;
}

std::string Connection::read(std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::fread(bytes.data(), 1, count, input_));
  return bytes;
}

}  // namespace assay::backends
