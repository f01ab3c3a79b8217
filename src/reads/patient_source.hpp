// A byte source whose fault waits until the bytes before it are used: with -u they may be enough.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/byte_source.hpp"

namespace gpualign::reads {

class PatientSource {
 public:
  explicit PatientSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  // Gives less than was asked for from a pipe, at the end, and at a fault. Do not call it once it
  // has stopped.
  [[nodiscard]] std::size_t read(std::span<char> destination) {
    try {
      const bool partly = may_stall();
      const std::size_t count =
          partly ? source_->read_some(destination) : source_->read(destination);
      ended_ = count < (partly ? 1 : destination.size());
      return count;
    } catch (const InterruptedRead& interruption) {
      fault_ = interruption.what();
      return interruption.bytes_filled();
    }
  }

  [[nodiscard]] bool may_stall() const { return source_->may_stall(); }
  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] bool stopped() const { return ended_ || fault_; }
  void throw_any_fault() const {
    if (fault_) throw InputError(*fault_);
  }

  [[nodiscard]] std::uint64_t stored_bytes_read() const { return source_->stored_bytes_read(); }
  [[nodiscard]] std::vector<std::string> warnings() const { return source_->warnings(); }

 private:
  std::unique_ptr<ByteSource> source_;
  bool ended_ = false;
  std::optional<std::string> fault_;
};

}  // namespace gpualign::reads
