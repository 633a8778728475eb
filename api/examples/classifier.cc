// Builds a one-layer classifier, runs it on a batch, and saves it if a path is given.

#include <cstdio>

#include "api/ops.h"
#include "api/session.h"

int main(int argc, char** argv) try {
  using assay::DType;
  using assay::Tensor;
  namespace api = assay::api;

  api::GraphBuilder graph;
  const api::Output pixels = graph.placeholder("pixels", DType::kFloat32, {-1, 3});
  const api::Output weights = graph.constant(Tensor::of<float>({3, 2}, {3, 0, 0, 1, 0, 1}));
  const api::Output scores = api::named("scores", softmax(matmul(pixels / 255, weights)));

  api::Session session(graph);
  const Tensor batch = Tensor::of<float>({2, 3}, {255, 255, 0, 0, 255, 255});
  const Tensor result = session.run({scores}, {{pixels, batch}})[0];

  const auto values = result.data<float>();
  std::printf("%.3f %.3f\n%.3f %.3f\n", values[0], values[1], values[2], values[3]);
  if (argc > 1) graph.save(argv[1]);
  return 0;
} catch (const assay::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
