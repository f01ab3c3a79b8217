#pragma once

#include <type_traits>

#include "gpualign/aligners/bowtie1/best_first.hpp"
#include "gpualign/aligners/bowtie1/depth_first.hpp"

namespace gpualign::bowtie1 {

// Calls `body` with a std::type_identity of the engine that `context` calls for.
template <typename Body>
auto with_engine(const Context& context, const Body& body) {
  return with_row_type(context.index.large, [&]<typename Row>(Row) {
    switch (context.plan.engine) {
      case Engine::kDepthFirst: return body(std::type_identity<DepthFirstSearch<Row>>());
      case Engine::kBestFirst: return body(std::type_identity<BestFirstSearch<Row, false>>());
      default: return body(std::type_identity<BestFirstSearch<Row, true>>());
    }
  });
}

}  // namespace gpualign::bowtie1
