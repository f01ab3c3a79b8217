#include "pipeline/progress_bar.hpp"

#include <gtest/gtest.h>

namespace gpualign {
namespace {

TEST(Progress, IsTheShareOfTheReadsAskedFor) {
  InputOptions input;
  // Of 1,000 reads, half have been read and 100 are done.
  EXPECT_EQ(share_done(input, 100, 500, 0.5), 0.1);
  EXPECT_EQ(share_done(input, 100, 500, std::nullopt), std::nullopt);
  input.skip = 200;
  EXPECT_EQ(share_done(input, 100, 300, 0.5), 0.125);
  input.up_to = 5000;
  EXPECT_EQ(share_done(input, 100, 300, 0.5), 0.125);
  input.up_to = 400;
  EXPECT_EQ(share_done(input, 100, 300, 0.5), 0.25);
  EXPECT_EQ(share_done(input, 100, 300, std::nullopt), 0.25);
}

}  // namespace
}  // namespace gpualign
