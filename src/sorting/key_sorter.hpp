// The sort itself, which moves keys and never records.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace gpualign::sorting {

struct SortEntry {
  std::uint64_t key;
  const char* record;
};

// One sequence of entries that lies in many arrays.
class SortInput {
 public:
  void append(std::span<const SortEntry> entries) {
    if (entries.empty()) return;
    ends_.push_back(size() + entries.size());
    arrays_.push_back(entries);
  }

  [[nodiscard]] std::size_t size() const { return ends_.empty() ? 0 : ends_.back(); }

  // Calls `visit` with each entry from `begin` up to `end`.
  template <typename Visit>
  void for_each(std::size_t begin, std::size_t end, Visit visit) const {
    std::size_t array = std::upper_bound(ends_.begin(), ends_.end(), begin) - ends_.begin();
    for (; begin < end; begin = ends_[array++]) {
      const auto rest = arrays_[array].last(ends_[array] - begin);
      for (const SortEntry& entry : rest.first(std::min(rest.size(), end - begin))) visit(entry);
    }
  }

 private:
  std::vector<std::span<const SortEntry>> arrays_;
  std::vector<std::size_t> ends_;
};

class KeySorter {
 public:
  // The most host memory that a sort takes for each entry, beside its input and output.
  static constexpr std::size_t kScratchBytes = sizeof(SortEntry) + sizeof(std::uint16_t);

  virtual ~KeySorter() = default;

  // Fills `sorted` with the entries' records by rising key; equal keys keep their order.
  // Any thread may call, also while another does.
  virtual void sort(const SortInput& input, std::span<const char*> sorted, unsigned threads) = 0;
};

[[nodiscard]] std::unique_ptr<KeySorter> make_cpu_key_sorter();

}  // namespace gpualign::sorting
