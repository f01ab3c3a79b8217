#include "sorting/duplicate_marker.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <string>
#include <utility>

#include "base/system.hpp"
#include "sorting/duplicate_keys.hpp"
#include "sorting/raw_array.hpp"

namespace gpualign::sorting {
inline namespace marking {  // has a name, as State has members of its types

using Role = DuplicateKeys::Role;

constexpr std::int64_t kWindowBases = 300;  // markdup's default -l
constexpr std::size_t kSliceRecords = 1 << 14;
constexpr std::size_t kMostRoundRecords = 1 << 21;
constexpr std::size_t kPrefetchDistance = 32;

// A point on the way through the sorted records. Never 0.
using Place = std::uint64_t;
constexpr std::int64_t kBeforeFirstRecord = -2;

Place place_of(std::int32_t reference, std::int64_t position) {
  return Place{static_cast<std::uint32_t>(reference)} << 33 |
         (std::max(position, kBeforeFirstRecord) + 3);
}

// The reference is no part of a key: those of earlier references have always expired.
struct Key {
  std::uint32_t own;
  std::uint32_t mate;
  std::int32_t mate_reference;
  std::uint32_t kind;  // 0 or 1: an end, by strand; from 2: a pair, by layout

  bool operator==(const Key&) const = default;
  [[nodiscard]] std::size_t hash() const {
    const std::uint64_t sum =
        (std::uint64_t{mate} << 32 | own) * 0x9E3779B97F4A7C15 +
        (std::uint64_t{kind} << 32 | static_cast<std::uint32_t>(mate_reference));
    return (sum ^ sum >> 32) * 0xD6E8FEB86659FD93 >> 32;
  }
};

// What the tables need to know of a record that is not excluded.
struct Candidate {
  Place now;      // of the record before it; keys that expire by then are gone
  Place expires;  // of keys that it brings in, as far as its own slice tells
  Key pair;
  std::uint32_t end;
  std::uint32_t score;
  bool reverse;
  bool paired;
};

// The records of one call.
struct Batch {
  std::span<const char* const> records;
  std::span<std::uint8_t> marks;
  std::uint64_t first;  // the number of its first record
};

// The best record so far for each key that one thread looks after.
class alignas(64) WinnerTable {
 public:
  void judge_end(const Candidate& record, std::uint64_t number, Place expires, const Batch& batch) {
    Winner& winner = find({record.end, 0, 0, record.reverse}, record.now);
    if (winner.expires <= record.now) {
      winner.expires = expires;
    } else if (!record.paired && (winner.paired || record.score <= winner.score)) {
      return mark(number, single_duplicates, batch);
    } else if (winner.paired) {
      return;
    } else {
      mark(winner.number, single_duplicates, batch);
    }
    winner.become(record, number);
  }

  void judge_pair(const Candidate& record, std::uint64_t number, Place expires,
                  const Batch& batch) {
    Winner& winner = find(record.pair, record.now);
    if (winner.expires <= record.now) {
      winner.expires = expires;
    } else if (record.score != winner.score
                   ? record.score < winner.score
                   : BamView(batch.records[number - batch.first]).name() >= name(winner, batch)) {
      return mark(number, paired_duplicates, batch);
    } else {
      mark(winner.number, paired_duplicates, batch);
    }
    winner.become(record, number);
  }

  // Copies the names that later batches may have to be compared with.
  void end_batch(Place now, const Batch& batch) {
    std::string names;
    for (Winner& winner : slots_) {
      if (winner.expires <= now || winner.key.kind < 2) continue;
      const std::string_view text = name(winner, batch);
      winner.name_at = names.size();
      names.append(text).push_back('\0');
    }
    names_ = std::move(names);
  }

  std::vector<std::uint64_t> late_marks;
  std::uint64_t single_duplicates = 0;
  std::uint64_t paired_duplicates = 0;

 private:
  static constexpr std::size_t kFewestSlots = 256;

  struct Winner {
    Key key;
    Place expires;  // 0: an empty slot
    std::uint64_t number;
    std::size_t name_at;  // in names_, if it is of an earlier batch
    std::uint32_t score;
    bool paired;

    void become(const Candidate& record, std::uint64_t record_number) {
      number = record_number;
      score = record.score;
      paired = record.paired;
    }
  };

  [[nodiscard]] std::string_view name(const Winner& winner, const Batch& batch) const {
    if (winner.number < batch.first) return names_.c_str() + winner.name_at;
    return BamView(batch.records[winner.number - batch.first]).name();
  }

  void mark(std::uint64_t number, std::uint64_t& count, const Batch& batch) {
    ++count;
    if (number < batch.first) return late_marks.push_back(number);
    batch.marks[number - batch.first] = 1;
  }

  Winner& slot_for(const Key& key) {
    for (std::size_t at = key.hash();; ++at) {
      Winner& slot = slots_[at & (slots_.size() - 1)];
      if (slot.expires == 0 || slot.key == key) return slot;
    }
  }

  // The key's entry, which has expired if it is new.
  Winner& find(const Key& key, Place now) {
    if (4 * used_ >= slots_.size()) drop_expired(now);
    Winner& slot = slot_for(key);
    used_ += slot.expires == 0;
    slot.key = key;
    return slot;
  }

  void drop_expired(Place now) {
    std::vector<Winner> alive;
    for (const Winner& winner : slots_) {
      if (winner.expires > now) alive.push_back(winner);
    }
    used_ = alive.size();
    slots_.assign(std::max(kFewestSlots, std::bit_ceil(6 * used_)), {});
    for (const Winner& winner : alive) slot_for(winner.key) = winner;
  }

  std::vector<Winner> slots_;  // open addressing
  std::size_t used_ = 0;
  std::string names_;
};

// Neighbouring records, read by one thread.
struct alignas(64) Slice {
  // For each table: twice a candidate's index, plus 1 if its pair key is meant and not its end.
  std::vector<std::vector<std::uint32_t>> claims;
  Place latest_expiry = 0;
  Place expiry_before = 0;  // the latest of all earlier records
  DuplicateSummary counts;
};

}  // namespace marking

class DuplicateMarker::State {
 public:
  State(std::uint64_t memory_bytes, unsigned threads)
      : round_records_(std::clamp<std::uint64_t>(memory_bytes / (sizeof(Candidate) + 16), 16,
                                                 kMostRoundRecords)),
        slices_(divide_up(round_records_, kSliceRecords)),
        tables_(std::min<std::size_t>(threads, slices_.size())) {
    for (Slice& slice : slices_) slice.claims.resize(tables_.size());
  }

  std::vector<std::uint64_t> mark(std::span<const char* const> sorted,
                                  std::span<std::uint8_t> marks) {
    assert(sorted.size() == marks.size());
    if (sorted.empty()) return {};
    const Batch batch{sorted, marks, records_};
    candidates_.reset(std::min(round_records_, sorted.size()));
    for (std::size_t begin = 0; begin < sorted.size(); begin += round_records_) {
      run_round(batch, begin, std::min(begin + round_records_, sorted.size()));
    }
    records_ += sorted.size();
    last_ = place_of_record(sorted.back());
    std::vector<std::uint64_t> late;
    for (WinnerTable& table : tables_) {
      table.end_batch(last_, batch);
      late.insert(late.end(), table.late_marks.begin(), table.late_marks.end());
      table.late_marks.clear();
    }
    return late;
  }

  [[nodiscard]] DuplicateSummary summary() const {
    DuplicateSummary sum;
    for (const Slice& slice : slices_) {
      sum.excluded += slice.counts.excluded;
      sum.paired += slice.counts.paired;
      sum.single += slice.counts.single;
    }
    for (const WinnerTable& table : tables_) {
      sum.paired_duplicates += table.paired_duplicates;
      sum.single_duplicates += table.single_duplicates;
    }
    return sum;
  }

 private:
  static Place place_of_record(const char* record) {
    return place_of(BamView(record).reference(), BamView(record).position());
  }

  void run_round(const Batch& batch, std::size_t begin, std::size_t end) {
    const auto slices = std::span(slices_).first(divide_up(end - begin, kSliceRecords));
    const unsigned threads = std::min(tables_.size(), slices.size());
    parallel_for(slices.size(), threads, [&](std::size_t index) {
      const std::size_t from = begin + index * kSliceRecords;
      read_slice(batch, begin, from, std::min(from + kSliceRecords, end), slices[index]);
    });
    for (Slice& slice : slices) {
      slice.expiry_before = latest_expiry_;
      latest_expiry_ = std::max(latest_expiry_, slice.latest_expiry);
    }
    parallel_for(tables_.size(), threads, [&](std::size_t table) {
      for (const Slice& slice : slices) judge_slice(batch, begin, slice, table);
    });
  }

  void read_slice(const Batch& batch, std::size_t round_begin, std::size_t begin, std::size_t end,
                  Slice& slice) {
    for (auto& claims : slice.claims) claims.clear();
    const auto claim = [&](std::uint32_t coordinate, std::uint32_t value) {
      const std::uint64_t hash = static_cast<std::uint32_t>(coordinate * 0x9E3779B1U);
      slice.claims[hash * tables_.size() >> 32].push_back(value);
    };
    std::fill(batch.marks.begin() + begin, batch.marks.begin() + end, 0);
    Place previous = begin == 0 ? last_ : place_of_record(batch.records[begin - 1]);
    Place expires = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const char* ahead = batch.records[std::min(i + kPrefetchDistance, end - 1)];
      __builtin_prefetch(ahead - sizeof(DuplicateKeys), 0, 2);
      __builtin_prefetch(ahead + bam::kMatePositionAt - 1, 0, 2);

      const BamView record(batch.records[i]);
      const DuplicateKeys keys = DuplicateKeys::stored_before(record.data());
      const std::int64_t five_prime = std::int64_t{record.position()} + keys.end_offset;
      const Place now = std::max(previous, place_of(record.reference(), kBeforeFirstRecord));
      previous = place_of_record(record.data());
      expires = std::max(expires, place_of(record.reference(), five_prime + kWindowBases));
      if (keys.role == Role::kExcluded) {
        ++slice.counts.excluded;
        continue;
      }
      const bool paired = keys.role == Role::kPaired;
      ++(paired ? slice.counts.paired : slice.counts.single);
      const std::uint32_t index = i - round_begin;
      candidates_[index] = {
          .now = now,
          .expires = expires,
          .pair = {keys.own, keys.mate, record.mate_reference(), 2U + keys.layout},
          .end = static_cast<std::uint32_t>(five_prime),
          .score = keys.score,
          .reverse = record.has(bam::kReverse),
          .paired = paired};
      claim(five_prime, 2 * index);
      if (paired) claim(keys.own, 2 * index + 1);
    }
    slice.latest_expiry = expires;
  }

  void judge_slice(const Batch& batch, std::size_t round_begin, const Slice& slice,
                   std::size_t table) {
    const std::vector<std::uint32_t>& claims = slice.claims[table];
    for (std::size_t i = 0; i < claims.size(); ++i) {
      const std::size_t ahead = claims[std::min(i + kPrefetchDistance, claims.size() - 1)] / 2;
      __builtin_prefetch(&candidates_[ahead].now);
      __builtin_prefetch(&candidates_[ahead].paired);

      const Candidate& record = candidates_[claims[i] / 2];
      const std::uint64_t number = batch.first + round_begin + claims[i] / 2;
      const Place expires = std::max(record.expires, slice.expiry_before);
      if (claims[i] % 2 == 0) {
        tables_[table].judge_end(record, number, expires, batch);
      } else {
        tables_[table].judge_pair(record, number, expires, batch);
      }
    }
  }

  std::size_t round_records_;
  std::vector<Slice> slices_;
  std::vector<WinnerTable> tables_;
  RawArray<Candidate> candidates_;
  std::uint64_t records_ = 0;
  Place last_ = 0;  // of the last record of earlier batches
  Place latest_expiry_ = 0;
};

DuplicateMarker::DuplicateMarker(std::uint64_t memory_bytes, unsigned threads)
    : state_(std::make_unique<State>(memory_bytes, threads)) {}
DuplicateMarker::~DuplicateMarker() = default;

std::vector<std::uint64_t> DuplicateMarker::mark(std::span<const char* const> sorted,
                                                 std::span<std::uint8_t> marks) {
  return state_->mark(sorted, marks);
}

DuplicateSummary DuplicateMarker::summary() const {
  return state_->summary();
}

}  // namespace gpualign::sorting
