// A temporary file without a name, so that nothing is left of it however the process ends.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace gpualign::sorting {

// Thread-safe. Every failure is an OutputError that names the folder.
class SpillFile {
 public:
  explicit SpillFile(std::string folder);
  ~SpillFile();
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;

  // Gives the offset of the bytes.
  std::uint64_t append(std::string_view bytes);
  void overwrite(std::uint64_t offset, std::string_view bytes);
  void read(std::uint64_t offset, std::span<char> bytes) const;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[noreturn]] void fail(std::string_view action, std::string_view cause) const;

 private:
  std::string folder_;
  int descriptor_;
  std::atomic<std::uint64_t> size_ = 0;
};

}  // namespace gpualign::sorting
