// Finds the records in raw text, and their fields, without looking at the bytes inside them.
// Where the text stops never matters: a record is cut only when all that decides it is there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "reads/encodings.hpp"
#include "reads/input_options.hpp"
#include "reads/line_index.hpp"
#include "reads/read_source.hpp"

namespace gpualign::reads {

class Cutter {
 public:
  // The spans that it makes point into the batch's buffer number `buffer`.
  Cutter(const InputOptions& options, unsigned buffer);

  // Starts on a new text, which begins between two records.
  void restart(char terminator);

  // Appends whole records until there are `limit` or `text` runs out. Between calls the text may
  // grow. `ended` says that it will not; its last line must then be ended. Throws RecordFault.
  void cut(std::string_view text, bool ended, std::size_t limit, std::vector<Fields>& records);

  // Bytes up to the end of the last record.
  [[nodiscard]] std::size_t consumed() const { return consumed_; }

  // After a fault: the name of the record that has it, if that much was read.
  [[nodiscard]] std::string_view faulty_name() const { return name_; }

  // In the usual layout of the format.
  [[nodiscard]] unsigned lines_per_record() const;

 private:
  // The two quick loops take records in the usual layout, as far as lines are indexed.
  void cut_plain_fastq(std::size_t limit, std::vector<Fields>& records);
  void cut_plain_fasta(std::size_t limit, std::vector<Fields>& records);

  // These take one record in any layout, or give nothing if the text runs out first.
  std::optional<Fields> any_record();
  std::optional<Fields> any_fastq(std::string_view header);
  std::optional<Fields> any_fasta(std::string_view header);
  std::optional<std::string_view> fastq_qualities(std::string_view sequence);

  std::optional<std::string_view> take_line();
  std::optional<std::string_view> take_filled_line();
  std::optional<std::string_view> take_fastq_line(const char* what);
  [[nodiscard]] Span span(std::size_t from, std::size_t to) const;
  [[nodiscard]] Span span(std::string_view part) const;

  ReadFormat format_;
  bool integer_qualities_;
  std::uint32_t max_read_length_;
  BaseDecoder bases_;
  QualityDecoder qualities_;
  std::uint32_t buffer_bits_;

  LineIndex lines_;
  std::string_view text_;
  bool ended_ = false;
  std::size_t consumed_ = 0;

  // The record under way.
  std::size_t lines_taken_ = 0;
  std::size_t position_ = 0;
  std::string_view name_;
};

}  // namespace gpualign::reads
