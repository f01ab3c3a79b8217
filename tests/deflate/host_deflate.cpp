#include "host_deflate.hpp"

#include <cstring>
#include <memory>

#include "gpualign/deflate/encoder.hpp"
#include "gpualign/deflate/matches.hpp"

namespace gpualign::deflate {

std::string deflate_on_host(std::string_view text, LoopTeam team, int litter) {
  struct Memory {
    u32 plain[kBlockWords];
    LinkScratch scratch;
    u16 links[kMostPlainBytes];
    Parse parse;
    BlockEncoder encoder;
    u32 out[kBlockWords];
  };
  const auto memory = std::make_unique<Memory>();
  std::string blocks;
  for (std::size_t at = 0; at < text.size(); at += kMostPlainBytes) {
    const std::string_view part = text.substr(at, kMostPlainBytes);
    std::memset(memory.get(), litter, sizeof(Memory));
    std::memcpy(memory->plain, part.data(), part.size());
    const Plain plain{memory->plain, static_cast<u32>(part.size())};
    link_positions(team, plain, memory->scratch, memory->links);
    find_matches(team, plain, memory->links, memory->parse);
    const u32 bytes = memory->encoder.encode(team, plain, memory->parse, memory->out);
    blocks.append(reinterpret_cast<const char*>(memory->out), bytes);
  }
  return blocks;
}

}  // namespace gpualign::deflate
