#include "backends/worker_client.h"

#include "graph/tests/matchers.h"

namespace assay::backends {
namespace {

void start_worker(const std::string& command) { WorkerClient(command, Seconds(60)).start(); }

TEST(WorkerClient, DoesNotWaitForAnAbsurdlyLongGreeting) {
  EXPECT_ERROR(start_worker("echo ASY1 is starting; read -r _"),
               "broke the protocol: \"ASY1 is \" starts a message of 544434464 bytes");
}

}  // namespace
}  // namespace assay::backends
