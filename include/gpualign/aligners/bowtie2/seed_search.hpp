// Finds the hits of a mate's seeds, and ranks the seeds.
#pragma once

#include "gpualign/aligners/bowtie2/read_state.hpp"

namespace gpualign::bowtie2 {

GPUALIGN_HD u32 seed_count(const Settings& settings, const Mate& mate) {
  const u32 used = mate.seed_shift + settings.seed_length;
  return 1 + (mate.length() > used ? (mate.length() - used) / mate.packed.seed_interval : 0);
}

// Under -N 1, Bowtie 2 misses a seed that ends the text, if it is unique without its last base.
GPUALIGN_HD bool is_lost_at_text_end(const TextIndex& index, const OrientedRead& read, u32 start,
                                     u32 end) {
  if (end - start > index.length()) return false;
  GPUALIGN_ROLLED
  for (u32 row = start; row < end; ++row) {
    if (read.letter(row) != index.letter(index.length() - (end - row))) return false;
  }
  const u32 count = end - start;
  return index.find(read.letters(start, count).letters >> 2, count - 1).size == 1;
}

// The order in which Bowtie 2 meets the hits of one seed under -N 1. It decides which of them
// still fit into the seed store.
GPUALIGN_HD u32 meeting_order(const Hit& hit, u32 length, u32 ftab_chars) {
  const u32 half = (length + 1) / 2;
  const auto jump = [=](u32 letters) { return ftab_chars <= letters ? ftab_chars : 1; };
  const bool unchanged = hit.changed_row == Hit::kUnchanged;
  const u32 place = unchanged ? length - 1 : hit.changed_row - hit.start;
  const bool in_right_half = place >= half;
  const u32 time =
      in_right_half ? length + place - jump(half) : 2 * length - 1 - place - jump(length - half);
  return time << 4 | (in_right_half ? 0 : 8) | (unchanged ? kN : hit.changed_to);
}

// Forward, then reverse, for each number. Its range is still to be found.
GPUALIGN_HD Hit hit_of_seed(const Settings& settings, const Mate& mate, u32 place) {
  Hit hit;
  hit.seed = static_cast<u16>(place / 2);
  hit.reverse = place % 2 == 1;
  hit.start = static_cast<u16>(mate.seed_start(settings, hit.seed, hit.reverse));
  return hit;
}

// Appends a seed for each thread to the mate's.
template <typename Team>
GPUALIGN_HD void search_exact_seeds(const Context& context, Team team, Arena& arena, Mate& mate) {
  const Settings& settings = context.settings;
  const u32 length = mate.seed_length(settings);
  const u32 place = mate.seeds.size() + team.rank();
  const bool has_seed = place < 2 * seed_count(settings, mate);
  Hit hit = hit_of_seed(settings, mate, place);
  if (has_seed && mate.allows[place % 2]) {
    const Letters seed = mate.oriented(hit.reverse).letters(hit.start, length);
    if (seed.ns == 0) hit.range = TextIndex(context.index).find(seed.letters, length);
  }
  const bool has_hit = hit.range.size > 0;
  const u32 first_hit = mate.hits.size() + count_before(team, team.ballot(has_hit));
  mate.hits.push_each(team, arena, has_hit, hit);
  mate.seeds.push_each(team, arena, has_seed,
                       {hit.range.size, first_hit, first_hit + (has_hit ? 1 : 0)});
}

// Appends one seed under -N 1. Each thread tries a letter in a row; the last tries no change.
template <typename Team>
GPUALIGN_HD void search_inexact_seed(const Context& context, Team team, Arena& arena, Mate& mate) {
  const TextIndex index(context.index);
  const u32 length = mate.seed_length(context.settings);
  const Hit plain = hit_of_seed(context.settings, mate, mate.seeds.size());
  const OrientedRead read = mate.oriented(plain.reverse);
  const Letters seed = read.letters(plain.start, length);
  const u32 first_hit = mate.hits.size();
  const u32 unchanged = 4 * length;
  GPUALIGN_ROLLED
  for (u32 first = 0; first <= unchanged && mate.allows[plain.reverse ? 1 : 0];
       first += Team::kSize) {
    const u32 number = first + team.rank();
    Hit hit = plain;
    Letters changed = seed;
    bool is_tried = number == unchanged;
    if (number < unchanged) {
      const u32 shift = number / 4 * 2;
      hit.changed_row = static_cast<u16>(plain.start + length - 1 - number / 4);
      hit.changed_to = static_cast<u8>(number % 4);
      changed = {(seed.letters & ~(u64{3} << shift)) | u64{hit.changed_to} << shift,
                 seed.ns & ~(u64{1} << shift)};
      is_tried = changed.letters != seed.letters || changed.ns != seed.ns;
    }
    if (is_tried && changed.ns == 0) hit.range = index.find(changed.letters, length);
    const bool is_lost = number == unchanged && hit.range.size == 1 &&
                         is_lost_at_text_end(index, read, plain.start, plain.start + length);
    mate.hits.push_each(team, arena, hit.range.size > 0 && !is_lost, hit);
  }
  as_leader(team, [&] {
    u64 rows = 0;
    for (u32 i = first_hit; i < mate.hits.size(); ++i) rows += mate.hits[i].range.size;
    mate.seeds.push(arena, {rows, first_hit, mate.hits.size()});
  });
}

// The mate with the higher value is extended first.
GPUALIGN_HD double uniqueness(const Mate& mate) {
  double sum = 0;
  for (const Seed& seed : mate.seeds) {
    if (seed.rows > 0) sum += 1.0 / static_cast<double>(seed.rows * seed.rows);
  }
  return sum;
}

// The place of the seed of the next rank: the rarest, with ties settled at random. One must be
// left.
template <typename Team>
GPUALIGN_HD u32 choose_seed(const Settings& settings, Team team, Random& random, const Mate& mate) {
  constexpr u32 kPlaceBits = 14;
  constexpr u64 kCommonest = ~u64{0} >> 2 * kPlaceBits;
  static_assert(2 * kLongestRead < 1 << kPlaceBits);
  const u32 count = mate.seeds.size() / 2;
  const bool takes_all = settings.reporting == Reporting::kAll;
  const u32 first_strand = random.coin() ? 1 : 0;
  // Bowtie 2 goes round one strand and then the other, each from a random seed.
  const u32 first_start = takes_all ? 1 % count : random.draw() % count;
  const u32 second_start = takes_all ? first_start : random.draw() % count;
  u64 best = 0;
  GPUALIGN_ROLLED
  for (u32 place = team.rank(); place < 2 * count; place += Team::kSize) {
    const u64 rows = mate.seeds[place].rows;
    if (rows == 0) continue;
    const bool is_second = place % 2 != first_strand;
    const u32 start = is_second ? second_start : first_start;
    const u32 turn = place / 2 - start + (place / 2 < start ? count : 0);
    const u32 order = takes_all ? 2 * turn + place % 2 : turn + (is_second ? count : 0);
    const u64 rank = (takes_all ? 0 : lesser(rows, kCommonest)) << kPlaceBits | order;
    best = greater(best, ~rank << kPlaceBits | place);
  }
  best = team.max(best);
  assert(best != 0);
  return best & ((1 << kPlaceBits) - 1);
}

}  // namespace gpualign::bowtie2
