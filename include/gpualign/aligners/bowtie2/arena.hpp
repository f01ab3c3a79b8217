// The memory of one read's search, and the containers that live in it. After an overflow the
// containers drop what they are given, and the read must start again in a larger arena.
#pragma once

#include <cassert>

#include "gpualign/aligners/bowtie2/settings.hpp"
#include "gpualign/aligners/bowtie2/team.hpp"

namespace gpualign::bowtie2 {

class Arena {
 public:
  static constexpr u64 kAlignment = 8;

  Arena() = default;
  GPUALIGN_HD Arena(char* base, u64 bytes) : next_(base), end_(base + bytes) {}

  [[nodiscard]] GPUALIGN_HD bool overflowed() const { return overflowed_; }

  // Also how a GPU leaves a read to the CPU, when one step would outlast a launch.
  GPUALIGN_HD void overflow() { overflowed_ = true; }

  // Not initialised. Null on overflow.
  template <typename T>
  [[nodiscard]] GPUALIGN_HD T* allocate(u64 count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some lists hold pointers
    const u64 bytes = (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    if (count >= kNoLimit || bytes > static_cast<u64>(end_ - next_)) overflowed_ = true;
    if (overflowed_) return nullptr;
    next_ += bytes;
    return reinterpret_cast<T*>(next_ - bytes);
  }

 private:
  char* next_ = nullptr;
  char* end_ = nullptr;
  bool overflowed_ = false;
};

template <typename T>
GPUALIGN_HD void exchange(T& a, T& b) {
  const T was_a = a;
  a = b;
  b = was_a;
}

template <typename T>
class List {
 public:
  [[nodiscard]] GPUALIGN_HD u32 size() const { return size_; }
  [[nodiscard]] GPUALIGN_HD bool empty() const { return size_ == 0; }
  [[nodiscard]] GPUALIGN_HD T* begin() const { return items_; }
  [[nodiscard]] GPUALIGN_HD T* end() const { return items_ + size_; }
  GPUALIGN_HD T& operator[](u32 index) const {
    assert(index < size_);
    return items_[index];
  }

  GPUALIGN_HD void clear() { size_ = 0; }

  GPUALIGN_HD bool reserve(Arena& arena, u64 capacity) {
    if (capacity <= capacity_) return true;
    T* items = arena.allocate<T>(capacity);
    if (items == nullptr) return false;
    GPUALIGN_ROLLED
    for (u32 i = 0; i < size_; ++i) items[i] = items_[i];
    items_ = items;
    capacity_ = static_cast<u32>(capacity);
    return true;
  }

  GPUALIGN_HD void push(Arena& arena, const T& item) {
    if (size_ == capacity_ && !reserve(arena, greater<u64>(4, u64{2} * size_))) return;
    items_[size_++] = item;
  }

  // Each thread that has an item pushes it, in the order of their ranks.
  template <typename Team>
  GPUALIGN_HD void push_each(Team team, Arena& arena, bool has_item, const T& item) {
    const u32 owners = team.ballot(has_item);
    if (owners == 0) return;
    const u32 first = size_;
    const u32 end = first + popcount(owners);
    as_leader(team, [&] {
      if (end <= capacity_ || reserve(arena, greater<u64>(4, u64{2} * end))) size_ = end;
    });
    if (has_item && size_ == end) items_[first + count_before(team, owners)] = item;
    team.sync();
  }

  // Heapsort. `before` must leave no ties.
  template <typename Before>
  GPUALIGN_HD void sort(const Before& before) {
    for (u32 unbuilt = size_ / 2, heap = size_; heap > 1;) {
      if (unbuilt > 0) {
        --unbuilt;
      } else {
        exchange(items_[0], items_[--heap]);
      }
      for (u64 parent = unbuilt, child = 0; (child = 2 * parent + 1) < heap; parent = child) {
        if (child + 1 < heap && before(items_[child], items_[child + 1])) ++child;
        if (!before(items_[parent], items_[child])) break;
        exchange(items_[parent], items_[child]);
      }
    }
  }

 private:
  T* items_ = nullptr;
  u32 size_ = 0;
  u32 capacity_ = 0;
};

// A key may have several values. No value is 0.
class HashTable {
 public:
  // The first value of `key` that `accepts`, or null.
  template <typename Accepts>
  [[nodiscard]] GPUALIGN_HD u64* find(u64 key, const Accepts& accepts) const {
    if (size_ == 0) return nullptr;
    for (u32 i = home(key); slots_[i].value != 0; i = (i + 1) & (capacity_ - 1)) {
      if (slots_[i].key == key && accepts(slots_[i].value)) return &slots_[i].value;
    }
    return nullptr;
  }

  GPUALIGN_HD void add(Arena& arena, u64 key, u64 value) {
    assert(value != 0);
    if (size_ >= capacity_ / 4 * 3 && !grow(arena)) return;
    place({key, value});
    ++size_;
  }

 private:
  struct Slot {
    u64 key;
    u64 value;
  };

  [[nodiscard]] GPUALIGN_HD u32 home(u64 key) const {
    return static_cast<u32>((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32) & (capacity_ - 1);
  }

  GPUALIGN_HD void place(Slot slot) {
    u32 i = home(slot.key);
    while (slots_[i].value != 0) i = (i + 1) & (capacity_ - 1);
    slots_[i] = slot;
  }

  GPUALIGN_HD bool grow(Arena& arena) {
    const u64 capacity = greater<u64>(32, u64{2} * capacity_);
    Slot* slots = arena.allocate<Slot>(capacity);
    if (slots == nullptr) return false;
    GPUALIGN_ROLLED
    for (u64 i = 0; i < capacity; ++i) slots[i].value = 0;
    const Slot* old = slots_;
    const Slot* old_end = slots_ + capacity_;
    slots_ = slots;
    capacity_ = static_cast<u32>(capacity);
    GPUALIGN_ROLLED
    for (; old != old_end; ++old) {
      if (old->value != 0) place(*old);
    }
    return true;
  }

  Slot* slots_ = nullptr;
  u32 size_ = 0;
  u32 capacity_ = 0;  // a power of two
};

}  // namespace gpualign::bowtie2
