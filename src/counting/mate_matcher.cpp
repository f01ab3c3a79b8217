#include "counting/mate_matcher.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace gpualign::counting {
namespace {

using Consumer = MateMatcher::Consumer;

// A reference and a position, in the order of a sorted file.
using Place = std::uint64_t;
constexpr Place kNowhere = std::numeric_limits<Place>::max();

Place place(std::int32_t reference, std::int32_t position) {
  return Place{static_cast<std::uint32_t>(reference)} << 32 | static_cast<std::uint32_t>(position);
}

struct MateKey {
  Place first;
  Place second;
  std::string_view name;
  std::int64_t hit;

  explicit MateKey(BamView record)
      : first(record.has(bam::kUnmapped) ? kNowhere : place(record.reference(), record.position())),
        second(record.has(bam::kMateUnmapped)
                   ? kNowhere
                   : place(record.mate_reference(), record.mate_position())),
        name(record.name().substr(0, record.name().find('/'))),
        hit(record.integer_tag("HI").value_or(-1)) {
    if (!record.has(bam::kFirstMate)) std::swap(first, second);
  }
  bool operator==(const MateKey&) const = default;

  [[nodiscard]] std::uint64_t hash() const {
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    const std::uint64_t sum = ((first * kOdd + second) * kOdd + hit) * kOdd;
    return std::hash<std::string_view>{}(name) ^ sum ^ sum >> 32;
  }
};

// Records that wait for their mates: a hash table with linear probing, of those that wait now.
class WaitingRecords {
 public:
  // Pairs the record off, or keeps it.
  void offer(BamView record, const MateKey& key, const Consumer& consume) {
    const std::uint64_t hash = key.hash();
    std::size_t at = home(hash);
    for (; slots_[at].record != nullptr; at = home(at + 1)) {
      const BamView other(slots_[at].record);
      if (slots_[at].hash != hash || MateKey(other) != key) continue;
      remove(at);
      return consume(std::array{other, record});
    }
    slots_[at] = {hash, record.data()};
    if (++size_ * 4 > slots_.size()) grow();
  }

  void append_rest_to(std::vector<BamView>& records) const {
    for (const Slot& slot : slots_) {
      if (slot.record != nullptr) records.emplace_back(slot.record);
    }
  }

 private:
  struct Slot {
    std::uint64_t hash = 0;
    const char* record = nullptr;
  };

  [[nodiscard]] std::size_t home(std::uint64_t hash) const { return hash & (slots_.size() - 1); }

  void insert(const Slot& slot) {
    std::size_t at = home(slot.hash);
    while (slots_[at].record != nullptr) at = home(at + 1);
    slots_[at] = slot;
  }
  // Those that had to probe past it are placed again.
  void remove(std::size_t at) {
    slots_[at] = {};
    --size_;
    for (at = home(at + 1); slots_[at].record != nullptr; at = home(at + 1)) {
      insert(std::exchange(slots_[at], {}));
    }
  }
  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.record != nullptr) insert(slot);
    }
  }

  std::vector<Slot> slots_{256};
  std::size_t size_ = 0;
};

// These two give the records that did not meet a mate, in file order.
std::vector<BamView> match_neighbours(std::string_view run, const Consumer& consume) {
  std::vector<BamView> left_over;
  for (const BamView record : BamRecords(run)) {
    if (!record.has(bam::kPaired)) {
      consume({&record, 1});
    } else if (!left_over.empty() && left_over.back().bytes().end() == record.data() &&
               MateKey(left_over.back()) == MateKey(record)) {
      consume(std::array{left_over.back(), record});
      left_over.pop_back();
    } else {
      left_over.push_back(record);
    }
  }
  return left_over;
}

std::vector<BamView> match_sorted(std::string_view run, const Consumer& consume) {
  // Earlier runs may hold records of the same key, whose turn comes first, only if the key has a
  // place up to this run's first. Unmapped pairs count alike however they are paired off.
  const BamView first(run.data());
  const Place start = place(first.reference(), first.position());
  WaitingRecords waiting;
  std::vector<BamView> left_over;
  for (const BamView record : BamRecords(run)) {
    if (!record.has(bam::kPaired)) {
      consume({&record, 1});
    } else if (const MateKey key(record);
               std::min(key.first, key.second) > start || (key.first & key.second) == kNowhere) {
      waiting.offer(record, key, consume);
    } else {
      left_over.push_back(record);
    }
  }
  waiting.append_rest_to(left_over);
  std::ranges::sort(left_over, {}, &BamView::data);
  return left_over;
}

// The run's number, and the record without its bases, qualities and other tags.
void append_entry(std::string& entries, std::uint64_t run_number, BamView record) {
  entries.append(reinterpret_cast<const char*>(&run_number), sizeof run_number);
  const std::size_t start = entries.size();
  entries.append(record.data(),
                 bam::kNameAt + record.name().size() + 1 + 4 * record.cigar_length());
  entries.append(record.find_tag("NH")).append(record.find_tag("HI"));
  bam::store<std::uint32_t>(&entries[start], entries.size() - start - 4);
  bam::store<std::uint32_t>(&entries[start + bam::kReadLengthAt], 0);
}

void match_entries(std::string_view entries, const Consumer& consume) {
  std::vector<std::pair<std::uint64_t, const char*>> in_file_order;
  for (const char* at = entries.data(); at != entries.data() + entries.size();) {
    const BamView record(at + sizeof(std::uint64_t));
    in_file_order.emplace_back(bam::load<std::uint64_t>(at), record.data());
    at = record.data() + record.size();
  }
  std::ranges::sort(in_file_order);
  WaitingRecords waiting;
  for (const auto& [run_number, data] : in_file_order) {
    waiting.offer(BamView(data), MateKey(BamView(data)), consume);
  }
  std::vector<BamView> orphans;
  waiting.append_rest_to(orphans);
  for (const BamView& orphan : orphans) consume({&orphan, 1});
}

}  // namespace

void MateMatcher::add(std::string_view run, std::uint64_t run_number, const Consumer& consume) {
  if (run.empty()) return;
  set_aside(settings_.sorted ? match_sorted(run, consume) : match_neighbours(run, consume),
            run_number);
}

void MateMatcher::set_aside(std::span<const BamView> records, std::uint64_t run_number) {
  const std::lock_guard lock(mutex_);
  for (const BamView record : records) {
    // The table takes the hash's low bits.
    Partition& partition = partitions_[(MateKey(record).hash() >> 40) % partitions_.size()];
    append_entry(partition.held, run_number, record);
    // A string's capacity can be twice its size.
    if (partition.held.size() < settings_.memory_bytes / partitions_.size() / 2) continue;
    if (!spill_) spill_.emplace(settings_.temporary_folder);
    partition.spilled.emplace_back(spill_->append(partition.held), partition.held.size());
    partition.held.clear();
  }
}

void MateMatcher::finish(const Consumer& consume) {
  std::string entries;
  for (Partition& partition : partitions_) {
    entries.clear();
    if (spill_) {
      for (const auto& [offset, size] : partition.spilled) {
        entries.resize(entries.size() + size);
        spill_->read(offset, std::span(entries).last(size));
      }
    }
    entries += std::exchange(partition, {}).held;
    if (!entries.empty()) match_entries(entries, consume);
  }
  spill_.reset();
}

}  // namespace gpualign::counting
