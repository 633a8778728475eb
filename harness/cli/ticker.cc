#include "harness/cli/ticker.h"

namespace assay::cli {

Ticker::Ticker(std::chrono::milliseconds period, std::function<void()> tick)
    : thread_([this, period, tick = std::move(tick)] {
        auto held = hold();
        while (!stopped_.wait_for(held, period, [this] { return is_stopped_; })) tick();
      }) {}

void Ticker::stop() {
  {
    const auto held = hold();
    is_stopped_ = true;
  }
  stopped_.notify_one();
  if (thread_.joinable()) thread_.join();
}

}  // namespace assay::cli
