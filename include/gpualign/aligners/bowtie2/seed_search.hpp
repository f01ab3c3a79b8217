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
  return index.find(read, start, end - 1).range.size == 1;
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

// Appends the next seed to the mate's.
GPUALIGN_HD void search_next_seed(const Context& context, Arena& arena, Mate& mate) {
  const Settings& settings = context.settings;
  const TextIndex index(context.index);
  Hit hit;
  hit.seed = static_cast<u16>(mate.seeds.size() / 2);
  hit.reverse = mate.seeds.size() % 2 == 1;
  hit.start = static_cast<u16>(mate.seed_start(settings, hit.seed, hit.reverse));
  const OrientedRead read = mate.oriented(hit.reverse);
  const u32 end = hit.start + mate.seed_length(settings);
  Seed seed{0, mate.hits.size(), 0};
  const auto add = [&](Range range, u32 changed_row, u32 changed_to) {
    if (range.size == 0) return;
    hit.range = range;
    hit.changed_row = static_cast<u16>(changed_row);
    hit.changed_to = static_cast<u8>(changed_to);
    mate.hits.push(arena, hit);
    seed.rows += range.size;
  };

  if (mate.allows[hit.reverse ? 1 : 0] && settings.seed_mismatches == 0) {
    add(index.find(read, hit.start, end).range, Hit::kUnchanged, 0);
  } else if (mate.allows[hit.reverse ? 1 : 0]) {
    Range trunk = index.all_rows();
    for (u32 row = end; row-- > hit.start && trunk.size > 0;) {
      const Branches branches = index.branches(trunk);
      GPUALIGN_ROLLED
      for (u32 letter = 0; letter < kN; ++letter) {
        if (letter == read.letter(row)) continue;
        add(index.narrow(read, {branches[letter], row}, hit.start).range, row, letter);
      }
      trunk = branches[read.letter(row)];
    }
    if (trunk.size != 1 || !is_lost_at_text_end(index, read, hit.start, end)) {
      add(trunk, Hit::kUnchanged, 0);
    }
  }
  seed.end_hit = mate.hits.size();
  mate.seeds.push(arena, seed);
  mate.hit_rows += seed.rows;
  mate.seeds_with_hits += seed.rows > 0 ? 1 : 0;
}

// The mate with the higher value is extended first.
GPUALIGN_HD double uniqueness(const Mate& mate) {
  double sum = 0;
  for (const Seed& seed : mate.seeds) {
    if (seed.rows > 0) sum += 1.0 / static_cast<double>(seed.rows * seed.rows);
  }
  return sum;
}

// Takes the seed of the next rank: the rarest, with ties settled at random. One must be left.
GPUALIGN_HD Seed take_next_seed(const Settings& settings, Random& random, Mate& mate) {
  const u32 count = mate.seeds.size() / 2;
  Seed* best = nullptr;
  if (settings.reporting == Reporting::kAll) {
    for (u32 i = 2; best == nullptr; ++i) {
      if (mate.seeds[i % (2 * count)].rows > 0) best = &mate.seeds[i % (2 * count)];
    }
  } else {
    const u32 first_strand = random.coin() ? 1 : 0;
    GPUALIGN_ROLLED
    for (u32 turn = 0; turn < 2; ++turn) {
      u32 number = random.draw() % count;
      GPUALIGN_ROLLED
      for (u32 i = 0; i < count; ++i, number = number + 1 == count ? 0 : number + 1) {
        Seed& seed = mate.seeds[2 * number + (first_strand ^ turn)];
        if (seed.rows > 0 && (best == nullptr || seed.rows < best->rows)) best = &seed;
      }
    }
  }
  assert(best != nullptr);
  const Seed taken = *best;
  best->rows = 0;
  return taken;
}

}  // namespace gpualign::bowtie2
