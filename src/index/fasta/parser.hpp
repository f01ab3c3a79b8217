// Reads reference FASTA files, on many threads, into one Reference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "index/fasta/assembler.hpp"
#include "io/byte_source.hpp"

namespace gpualign::fasta {

struct ParseOptions {
  bool gaps_to_a = false;       // --ntoa
  bool keeps_baseless = false;  // records of gaps only and a file's empty last one, as in Bowtie 2
  unsigned threads = 1;
  std::uint64_t expected_bases = 0;                // a hint, to save regrowing the text
  std::size_t slice_bytes = std::size_t{2} << 20;  // at least 3; the result does not depend on it
  std::function<void(std::uint64_t bases)> on_progress;
};

// Faults are thrown as InputError, with the file's name and the line.
class Parser {
 public:
  explicit Parser(ParseOptions options);

  void add_file(const std::string& name, ByteSource& source);
  // The whole of a file that is already in memory.
  void add_text(const std::string& name, std::string_view text);
  [[nodiscard]] Reference finish() { return assembler_.finish(); }

 private:
  [[nodiscard]] std::size_t block_bytes() const;
  void add_block(std::string_view block);

  ParseOptions options_;
  Assembler assembler_;
  std::vector<ScannedSlice> slices_;
  bool in_header_ = false;
  std::uint64_t bases_ = 0;
};

}  // namespace gpualign::fasta
