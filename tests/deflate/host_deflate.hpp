// The card's compressor, run by loops on the host.
#pragma once

#include <string>
#include <string_view>

#include "gpualign/deflate/team.hpp"

namespace gpualign::deflate {

struct LoopTeam {
  bool backwards = false;

  template <typename Work>
  void for_each(u32 count, const Work& work) const {
    for (u32 i = 0; i < count; ++i) work(backwards ? count - 1 - i : i);
  }
};

// All memory holds `litter` at first, as the card's holds what was there before.
std::string deflate_on_host(std::string_view text, LoopTeam team = {}, int litter = 0);

}  // namespace gpualign::deflate
