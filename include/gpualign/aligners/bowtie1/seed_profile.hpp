// What a read's seed says about a frontier before it runs.
#pragma once

#include "gpualign/aligners/bowtie1/packed_read.hpp"
#include "gpualign/aligners/bowtie1/tree.hpp"

namespace gpualign::bowtie1 {

class SeedProfile {
 public:
  SeedProfile() = default;

  GPUALIGN_HD SeedProfile(const SearchPlan& plan, PackedRead read)
      : seed_(plan.seed_of(read.length())) {
    if (plan.mismatches == 0 && !read.has(PackedRead::kHasN)) return;  // no least cost needs it
    for (u32 offset = 0; offset < seed_; ++offset) {
      const u32 byte = read.quality_byte(offset);
      const u32 quality = byte & ~PackedRead::kIsN;
      if (offset < seed_ / 2) {
        front_second_ = lesser(front_second_, greater(front_, quality));
        front_ = lesser(front_, quality);
      } else if (offset < (seed_ + 1) / 2) {
        middle_ = quality;
      } else {
        back_ = lesser(back_, quality);
      }
      if (byte != quality && n_count_++ < Variant::kCapacity) ns_.add(make_edit(offset, 0));
    }
  }

  // The least that a range from this frontier can cost, as Bowtie reckons it: it leaves out a
  // triple pass's third stratum unless the pass is a finder. It decides the order of rounds.
  [[nodiscard]] GPUALIGN_HD u32 min_cost(const SearchPlan& plan, Pass pass) const {
    if (pass.reports_exact) return 0;
    u32 near = pass.from_3prime ? back_ : front_;
    u32 far = pass.from_3prime ? front_ : back_;
    if (pass.half_rounds_up) {
      near = lesser(near, middle_);
    } else {
      far = lesser(far, middle_);
    }
    u32 cost = kStratumCost + plan.penalty(far);
    if (pass.split) cost += kStratumCost + plan.penalty(near);
    if (pass.triple) cost += plan.penalty(front_second_) + (pass.finder ? kStratumCost : 0);
    return cost;
  }

  // Whether the seed's Ns need mismatches that the gates forbid. Such a frontier never walks, so it
  // spends none of the budget.
  [[nodiscard]] GPUALIGN_HD bool rules_out(Pass pass) const {
    if (n_count_ > Variant::kCapacity) return true;
    for (u32 nth = 0; nth < n_count_; ++nth) {
      const u32 depth = pass.from_3prime ? seed_ - 1 - edit_where(ns_.edit(n_count_ - 1 - nth))
                                         : edit_where(ns_.edit(nth));
      if (depth < pass.gate(nth, seed_)) return true;
    }
    return false;
  }

 private:
  static constexpr u32 kNone = 0xff;

  u32 seed_ = 0;
  // The lowest qualities in the seed's 5' half, its middle base if it has one, and its 3' half.
  u32 front_ = kNone;
  u32 front_second_ = kNone;
  u32 middle_ = kNone;
  u32 back_ = kNone;
  u32 n_count_ = 0;
  Variant ns_;
};

}  // namespace gpualign::bowtie1
