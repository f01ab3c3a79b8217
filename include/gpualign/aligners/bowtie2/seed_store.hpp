// Bowtie 2 keeps a round's seed hits in a store of fixed size, and drops seeds that do not fit.
// Nothing is stored here: only its pages are counted, to drop the same seeds.
#pragma once

#include "gpualign/aligners/bowtie2/seed_search.hpp"

namespace gpualign::bowtie2 {

class SeedStore {
 public:
  GPUALIGN_HD void clear(const Context& context) {
    const bool large = context.index.large;
    *this = {};
    free_pages_ = context.settings.seed_store_pages;
    queries_.per_page = large ? 227 : 256;
    links_.per_page = 1024;
    strings_.per_page = large ? 204 : 256;
    rows_.per_page = large ? 2048 : 4096;
  }

  // Stores the seeds of a mate that has just been searched.
  GPUALIGN_HD void add(const Context& context, ReadState& state, u32 number) {
    Mate& mate = state.mates[number];
    u64 rows = 0;
    u32 with_hits = 0;
    for (const Seed& seed : mate.seeds) {
      rows += seed.rows;
      with_hits += seed.rows > 0 ? 1 : 0;
    }
    mate.hit_rows = rows;
    mate.seeds_with_hits = with_hits;
    // Telling equal strings apart is put off for as long as all would fit even if they differed.
    most_pages_ += 4 + mate.seeds.size() / kLeastPerPage + 2 * mate.hits.size() / kLeastPerPage +
                   rows / kLeastRowsPerPage;
    waiting_[waiting_count_++] = number;
    if (most_pages_ <= context.settings.seed_store_pages) return;
    GPUALIGN_ROLLED
    for (u32 i = 0; i < waiting_count_; ++i) {
      count_pages(context, state.arena, state.mates[waiting_[i]]);
    }
    waiting_count_ = 0;
  }

 private:
  static constexpr u32 kLeastPerPage = 128;
  static constexpr u32 kLeastRowsPerPage = 2048;

  struct Table {
    u64 per_page = 0;
    u64 room = 0;
  };

  // Gives how many of the items fit.
  GPUALIGN_HD u64 put(Table& table, u64 items) {
    if (items > table.room) {
      const u64 pages = lesser(free_pages_, (items - table.room - 1) / table.per_page + 1);
      free_pages_ -= pages;
      table.room += pages * table.per_page;
    }
    items = lesser(items, table.room);
    table.room -= items;
    return items;
  }

  GPUALIGN_HD void count_pages(const Context& context, Arena& arena, Mate& mate) {
    const u32 length = mate.seed_length(context.settings);
    GPUALIGN_ROLLED
    for (u32 strand = 0; strand < 2; ++strand) {
      if (!mate.allows[strand]) continue;
      for (u32 i = strand; i < mate.seeds.size(); i += 2) {
        Seed& seed = mate.seeds[i];
        const u32 start = mate.seed_start(context.settings, i / 2, strand == 1);
        bool fits = put_query(arena, mate.oriented(strand == 1), start, length);
        if (fits) {
          sort_as_met(mate, seed, length, context.index.ftab_chars);
          for (u32 h = seed.first_hit; h < seed.end_hit; ++h) {
            fits &= put_hit(arena, mate.hits[h], length);
          }
        }
        if (fits || seed.rows == 0) continue;
        mate.hit_rows -= seed.rows;
        --mate.seeds_with_hits;
        seed.rows = 0;
      }
    }
  }

  GPUALIGN_HD bool put_query(Arena& arena, const OrientedRead& read, u32 start, u32 length) {
    u64 letters = 0;
    GPUALIGN_ROLLED
    for (u32 row = start; row < start + length; ++row) {
      if (read.letter(row) == kN) return true;
      letters = letters << 2 | read.letter(row);
    }
    if (known_queries_.find(letters, [=](u64 value) { return value == length; }) != nullptr) {
      return true;
    }
    if (put(queries_, 1) == 0) return false;
    known_queries_.add(arena, letters, length);
    return true;
  }

  // A string whose rows did not all fit stays, cut short, for later seeds to find.
  GPUALIGN_HD bool put_hit(Arena& arena, Hit& hit, u32 length) {
    if (put(links_, 1) == 0) return false;
    const u64 key = hit.range.top << 6 | length;
    if (const u64* known = known_strings_.find(key, [](u64) { return true; })) {
      if (*known - 1 < hit.range.size) hit.kept_rows = static_cast<u32>(*known - 1);
      return true;
    }
    if (put(strings_, 1) == 0) return false;
    const u64 kept = put(rows_, hit.range.size);
    known_strings_.add(arena, key, kept + 1);
    return kept == hit.range.size;
  }

  static GPUALIGN_HD void sort_as_met(Mate& mate, const Seed& seed, u32 length, u32 ftab_chars) {
    for (u32 i = seed.first_hit + 1; i < seed.end_hit; ++i) {
      const u32 order = meeting_order(mate.hits[i], length, ftab_chars);
      for (u32 j = i;
           j > seed.first_hit && order < meeting_order(mate.hits[j - 1], length, ftab_chars); --j) {
        exchange(mate.hits[j], mate.hits[j - 1]);
      }
    }
  }

  Table queries_;
  Table links_;
  Table strings_;
  Table rows_;
  u64 free_pages_ = 0;
  u64 most_pages_ = 0;
  HashTable known_queries_;
  HashTable known_strings_;
  u32 waiting_[2] = {};  // mates
  u32 waiting_count_ = 0;
};

}  // namespace gpualign::bowtie2
