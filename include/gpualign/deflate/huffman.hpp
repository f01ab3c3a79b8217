// A canonical Huffman code of limited length, made from the counts of its symbols.
#pragma once

#include "gpualign/deflate/team.hpp"

namespace gpualign::deflate {

template <u32 kSymbols, u32 kLongest>
class HuffmanCode {
 public:
  u32 counts[kSymbols];
  u8 lengths[kSymbols];  // 0 for a symbol that is not used
  u16 codes[kSymbols];   // first bit lowest, as deflate writes them

  // Makes a complete code, which every decoder accepts: it has two symbols at the least.
  template <typename Team>
  GPUALIGN_HD void build(const Team& team) {
    team.for_each(1, [&](u32) { used_ = 0; });
    team.for_each(kSymbols, [&](u32 symbol) {
      lengths[symbol] = 0;
      if (counts[symbol] != 0) shared_add(used_, 1);
    });
    team.for_each(1, [&](u32) {
      for (u32 symbol = 0; used_ < 2; ++symbol) {
        if (counts[symbol] != 0) continue;
        counts[symbol] = 1;
        ++used_;
      }
    });
    team.for_each(kSymbols, [&](u32 symbol) { sort_in(symbol); });
    team.for_each(1, [&](u32) {
      join_nodes();
      count_leaves_by_depth();
      number_codes();
    });
    team.for_each(used_, [&](u32 rank) {
      u32 length = kLongest;
      for (u32 rarer = leaves_[length]; rarer <= rank; rarer += leaves_[length]) --length;
      lengths[by_count_[rank]] = static_cast<u8>(length);
    });
    team.for_each(kSymbols, [&](u32 symbol) { assign_code(symbol); });
  }

 private:
  GPUALIGN_HD void sort_in(u32 symbol) {
    const u32 count = counts[symbol];
    if (count == 0) return;
    u32 rank = 0;
    for (u32 other = 0; other < kSymbols; ++other) {
      rank += counts[other] != 0 && counts[other] < count + (other < symbol ? 1 : 0) ? 1 : 0;
    }
    by_count_[rank] = static_cast<u16>(symbol);
    weights_[rank] = count;
  }

  // Inner nodes arise in order of weight, so the lightest node heads them or the leaves. Inner
  // node i takes the place of leaf i, which is spent by then; once joined, it holds its parent.
  GPUALIGN_HD void join_nodes() {
    const u32 used = used_;
    u32 leaf = 0;
    u32 inner = 0;
    for (u32 made = 0; made + 1 < used; ++made) {
      u32 weight = 0;
      for (u32 child = 0; child < 2; ++child) {
        if (leaf < used && (inner == made || weights_[leaf] <= weights_[inner])) {
          weight += weights_[leaf++];
        } else {
          weight += weights_[inner];
          weights_[inner++] = made;
        }
      }
      weights_[made] = weight;
    }
  }

  // From the root down, each inner node turns a leaf into two deeper ones. One that lies too deep
  // splits the deepest leaf that may be split instead, which keeps the code complete.
  GPUALIGN_HD void count_leaves_by_depth() {
    for (u32& count : leaves_) count = 0;
    leaves_[1] = 2;
    const u32 root = used_ - 2;
    weights_[root] = 0;
    for (u32 node = root; node-- > 0;) {
      weights_[node] = weights_[weights_[node]] + 1;
      u32 depth = lesser(weights_[node], kLongest - 1);
      while (leaves_[depth] == 0) --depth;
      --leaves_[depth];
      leaves_[depth + 1] += 2;
    }
  }

  GPUALIGN_HD void number_codes() {
    u32 code = 0;
    for (u32 length = 1; length <= kLongest; ++length) {
      first_codes_[length] = code;
      code = (code + leaves_[length]) * 2;
    }
  }

  GPUALIGN_HD void assign_code(u32 symbol) {
    const u32 length = lengths[symbol];
    if (length == 0) return;
    u32 code = first_codes_[length];
    for (u32 other = 0; other < symbol; ++other) code += lengths[other] == length ? 1 : 0;
    u32 reversed = 0;
    for (u32 bit = 0; bit < length; ++bit) reversed = reversed * 2 + (code >> bit & 1);
    codes[symbol] = static_cast<u16>(reversed);
  }

  u32 used_;
  u16 by_count_[kSymbols];  // the used symbols, rarest first
  u32 weights_[kSymbols];
  u32 leaves_[kLongest + 1];  // by depth
  u32 first_codes_[kLongest + 1];
};

}  // namespace gpualign::deflate
