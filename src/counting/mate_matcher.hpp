// Brings mates together, from runs of records that arrive on many threads and in any order.
//
// Two records are mates if they agree on the name up to its first '/', on where each of the two
// lies, and on HI, as in featureCounts. If more than two agree, they are paired off in file order.
//
// Nearly all mates lie in one run, and meet there. The others are set aside in partitions by
// their key, on disk if they outgrow their memory, and meet at the end, a partition at a time.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "records/bam_view.hpp"
#include "sorting/spill_file.hpp"

namespace gpualign::counting {

struct MateSettings {
  bool sorted = false;  // by coordinate; otherwise mates are neighbours
  std::string temporary_folder;
  std::size_t memory_bytes = std::size_t{64} << 20;
};

class MateMatcher {
 public:
  // Gets two mates in file order, or a record that has none. Only their fixed fields, names,
  // CIGARs, NH and HI are sure to be there.
  using Consumer = std::function<void(std::span<const BamView>)>;

  explicit MateMatcher(MateSettings settings) : settings_(std::move(settings)) {}

  // Thread-safe. `run_number` rises in file order.
  void add(std::string_view run, std::uint64_t run_number, const Consumer& consume);

  // After the last `add`.
  void finish(const Consumer& consume);

 private:
  struct Partition {
    std::string held;
    std::vector<std::pair<std::uint64_t, std::size_t>> spilled;  // offsets and sizes
  };

  void set_aside(std::span<const BamView> records, std::uint64_t run_number);

  MateSettings settings_;
  std::mutex mutex_;  // guards the rest
  std::array<Partition, 1024> partitions_;
  std::optional<sorting::SpillFile> spill_;
};

}  // namespace gpualign::counting
