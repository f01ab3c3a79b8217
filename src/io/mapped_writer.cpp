#include "io/mapped_writer.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstring>

namespace gpualign {
namespace {

constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE: Linux 5.14, and absent from old headers
constexpr long kXfsMagic = 0x58465342;
// Without huge pages a window takes 2,048 faults, and is slower than write(2).
constexpr long kMostFaultsPerWindow = 256;

long faults_of_this_thread() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

}  // namespace

bool MappedWriter::suits(int descriptor) {
  struct statfs system {};
  return fstatfs(descriptor, &system) == 0 &&
         (system.f_type == EXT4_SUPER_MAGIC || system.f_type == kXfsMagic);
}

MappedWriter::MappedWriter(int descriptor, off_t offset, unsigned helpers)
    : descriptor_(descriptor), first_offset_(offset), seats_(helpers) {
  for (std::size_t seat = 0; seat < helpers; ++seat) {
    helpers_.emplace_back([this, seat](const std::stop_token& stop) { help(stop, seat); });
  }
}

std::size_t MappedWriter::write(std::string_view bytes) {
  std::size_t taken = 0;
  while (taken < bytes.size()) {
    if (room_ == 0) take_next_window();
    if (cursor_ == nullptr) break;
    const std::size_t count = std::min(room_, bytes.size() - taken);
    std::memcpy(cursor_, bytes.data() + taken, count);
    cursor_ += count;
    room_ -= count;
    taken += count;
  }
  return taken;
}

void MappedWriter::take_next_window() {
  std::unique_lock lock(mutex_);
  if (windows_taken_ > 0) {
    seats_[(windows_taken_ - 1) % seats_.size()].ready = false;
    changed_.notify_all();
  }
  const Seat& seat = seats_[windows_taken_++ % seats_.size()];
  changed_.wait(lock, [&] { return seat.ready; });
  cursor_ = seat.window;
  room_ = kWindowBytes;
}

void MappedWriter::help(const std::stop_token& stop, std::size_t seat) {
  for (std::size_t number = seat; !stop.stop_requested(); number += seats_.size()) {
    const Window window = prepare(first_offset_ + static_cast<off_t>(number * kWindowBytes));
    std::unique_lock lock(mutex_);
    seats_[seat] = {true, window.get()};
    changed_.notify_all();
    changed_.wait(lock, stop, [&] { return !seats_[seat].ready; });
  }
}

MappedWriter::Window MappedWriter::prepare(off_t offset) const {
  if (fallocate(descriptor_, 0, offset, kWindowBytes) != 0) return {};
  void* start =
      mmap(nullptr, kWindowBytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, offset);
  if (start == MAP_FAILED) return {};
  Window window(static_cast<char*>(start));
  const long faults_before = faults_of_this_thread();
  const bool pays = madvise(start, kWindowBytes, MADV_HUGEPAGE) == 0 &&
                    madvise(start, kWindowBytes, kPopulateWrite) == 0 &&
                    faults_of_this_thread() - faults_before <= kMostFaultsPerWindow;
  return pays ? std::move(window) : Window();
}

void MappedWriter::Unmap::operator()(char* start) const {
  munmap(start, kWindowBytes);
}

}  // namespace gpualign
