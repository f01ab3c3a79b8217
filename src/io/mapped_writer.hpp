// Appends to a file through memory. Most of what write(2) costs is the making of pages, under a
// lock on the file. Here helpers make them ahead, side by side, and the caller only copies.
#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

namespace gpualign {

// Leaves the file longer than what was written: cut it after this object is gone.
class MappedWriter {
 public:
  static constexpr std::size_t kWindowBytes = std::size_t{8} << 20;

  // Whether the file system promises the blocks that it has set aside. On others, a full disk
  // would be a signal and not an error.
  [[nodiscard]] static bool suits(int descriptor);

  // `offset` is a multiple of kWindowBytes.
  MappedWriter(int descriptor, off_t offset, unsigned helpers);

  // Gives how many bytes it took. Fewer than all means that mapping fails or does not pay here:
  // write the rest in the ordinary way, which also tells the cause of any fault.
  [[nodiscard]] std::size_t write(std::string_view bytes);

 private:
  struct Unmap {
    void operator()(char* start) const;
  };
  using Window = std::unique_ptr<char, Unmap>;

  [[nodiscard]] Window prepare(off_t offset) const;
  void help(const std::stop_token& stop, std::size_t seat);
  void take_next_window();

  // A helper prepares every seats_.size()-th window, and unmaps it after use.
  struct Seat {
    bool ready = false;
    char* window = nullptr;  // null if it could not be had
  };

  int descriptor_;
  off_t first_offset_;
  std::size_t windows_taken_ = 0;
  char* cursor_ = nullptr;
  std::size_t room_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Seat> seats_;
  std::vector<std::jthread> helpers_;  // last, so that they are joined first
};

}  // namespace gpualign
