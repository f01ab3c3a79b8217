// The records of one list of files, in order: all single reads, or all first or second mates.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "reads/cutter.hpp"
#include "reads/input_options.hpp"
#include "reads/input_text.hpp"
#include "reads/read_source.hpp"

namespace gpualign::reads {

inline constexpr std::size_t kBatchTextBytes = std::size_t{4} << 20;

class RecordStream {
 public:
  // `side` is 0 for `options.reads` and 1 for `options.mates`. Throws if a file is missing.
  RecordStream(const InputOptions& options, unsigned side, unsigned threads, std::stop_token stop);

  // Moves to the next file if this one is used up, so that bytes_per_record fits what comes.
  void open();

  // Replaces this side of `batch` with up to `count` records, all of one file; none at the end of
  // the list. It throws for a fault only when no record stands before it. Call `keep` next.
  void cut(BatchContent& batch, std::size_t count);

  // Keeps the first `count` of the records just cut. The others will be cut again.
  void keep(BatchContent& batch, std::size_t count);

  // After `cut`: throws the fault that stopped it, if one did.
  void throw_pending_fault() const;

  [[nodiscard]] double bytes_per_record() const { return bytes_per_record_; }

  // These are safe on any thread.
  [[nodiscard]] const std::string& label(std::size_t list_index) const {
    return labels_[list_index];
  }
  [[nodiscard]] const std::string& last_label() const { return labels_.back(); }
  [[nodiscard]] std::optional<std::uint64_t> stored_bytes() const { return stored_bytes_; }
  [[nodiscard]] std::uint64_t stored_bytes_read() const { return stored_bytes_read_; }

  [[nodiscard]] const std::vector<std::string>& empty_files() const { return empty_files_; }
  // Signs that a file lacks part of its data.
  [[nodiscard]] const std::vector<std::string>& alerts() const { return alerts_; }

 private:
  void open_next_file();
  void cut_from_file(ByteBuffer& text, std::vector<Fields>& records, std::size_t count);
  void close_file();

  const InputOptions& options_;
  const std::vector<std::string>& paths_;
  unsigned side_;
  unsigned threads_;
  std::stop_token stop_;
  std::vector<std::string> labels_;            // what messages call each file
  std::optional<std::uint64_t> stored_bytes_;  // of all files, if all are regular
  Cutter cutter_;

  Origin origin_;
  std::optional<InputText> input_;
  double bytes_per_record_ = 1;
  std::exception_ptr pending_fault_;
  std::uint64_t closed_bytes_ = 0;
  std::atomic<std::uint64_t> stored_bytes_read_ = 0;
  std::vector<std::string> empty_files_;
  std::vector<std::string> alerts_;
};

}  // namespace gpualign::reads
