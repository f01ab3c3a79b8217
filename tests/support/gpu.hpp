#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "base/error.hpp"
#include "cuda/runtime/devices.hpp"

namespace gpualign::testing {

// Empty if there is a GPU.
inline std::string why_no_gpu() {
  try {
    static_cast<void>(select_gpus({}));
    return {};
  } catch (const GpuError& error) {
    return error.what();
  }
}

inline bool gpu_required() {
  const char* value = std::getenv("GPUALIGN_REQUIRE_GPU");
  return value != nullptr && std::string(value) == "1";
}

}  // namespace gpualign::testing

// Skips the test without a GPU, or fails it if GPUALIGN_REQUIRE_GPU=1.
#define GPUALIGN_NEED_GPU()                                                        \
  if (const std::string cause = gpualign::testing::why_no_gpu(); !cause.empty()) { \
    if (gpualign::testing::gpu_required()) FAIL() << "needs a GPU: " << cause;     \
    GTEST_SKIP() << "needs a GPU: " << cause;                                      \
  }
