#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "sorting/filter_options.hpp"

namespace gpualign::sorting {

struct SinkOptions {
  enum class Format : std::uint8_t { kNone, kSam, kBgzfSam, kBam };  // kNone: no file is written
  enum class Duplicates : std::uint8_t { kIgnore, kMark, kRemove };

  std::string path;  // empty: standard output
  Format format = Format::kBam;
  bool sort = false;  // implied by marking or removing duplicates
  Duplicates duplicates = Duplicates::kIgnore;
  std::shared_ptr<const FilterOptions> filter;  // may be null

  std::uint64_t memory_bytes = std::uint64_t{1} << 30;
  std::string temporary_folder = ".";
  unsigned threads = 1;

  // If set, gets every final record once, in runs, in any order and from many threads at once.
  // Runs' numbers rise in the file's order, and may skip.
  std::function<void(std::string_view records, std::uint64_t run_number)> on_records;

  [[nodiscard]] bool marks() const { return duplicates != Duplicates::kIgnore; }
  [[nodiscard]] bool sorts() const { return sort || marks(); }
  [[nodiscard]] bool compresses() const {
    return format == Format::kBam || format == Format::kBgzfSam;
  }
};

}  // namespace gpualign::sorting
