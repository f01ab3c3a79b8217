// What the bytes of a sequence and of a quality string mean.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "reads/input_options.hpp"

namespace gpualign::reads {

inline constexpr char kDefaultQuality = 'I';  // for formats that have none

[[nodiscard]] constexpr bool is_fastq(ReadFormat format) {
  return format == ReadFormat::kFastq || format == ReadFormat::kInterleaved;
}

[[nodiscard]] constexpr bool is_fasta(ReadFormat format) {
  return format == ReadFormat::kFasta || format == ReadFormat::kInterleavedFasta;
}

[[nodiscard]] constexpr bool is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

[[nodiscard]] constexpr std::string_view without_line_ends(std::string_view text) {
  while (!text.empty() && is_line_end(text.back())) text.remove_suffix(1);
  return text;
}

// Whether every byte lies in one of the classes that `accepts` marks in a vector of 16 bytes.
// Reads up to 16 bytes past the end of `text`.
template <class Accepts>
[[nodiscard]] bool all_bytes(std::string_view text, Accepts accepts) {
  using Bytes = signed char __attribute__((vector_size(16)));
  constexpr Bytes kLanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const auto accepted_at = [&](std::size_t offset) {
    Bytes bytes;
    std::memcpy(&bytes, text.data() + offset, sizeof bytes);
    return static_cast<Bytes>(accepts(bytes));
  };
  const std::size_t whole = text.size() & ~(sizeof(Bytes) - 1);
  Bytes accepted = accepted_at(whole) | (kLanes >= static_cast<signed char>(text.size() - whole));
  for (std::size_t offset = 0; offset < whole; offset += sizeof(Bytes)) {
    accepted &= accepted_at(offset);
  }
  std::array<std::uint64_t, 2> halves;
  std::memcpy(halves.data(), &accepted, sizeof accepted);
  return (halves[0] & halves[1]) == ~std::uint64_t{0};
}

// As SOLiD machines wrote them: a primer base, perhaps, and then digits.
[[nodiscard]] bool is_colorspace(std::string_view sequence);
inline constexpr const char* kColorspaceAdvice =
    "these are SOLiD colorspace reads, which neither gpualign nor Bowtie 1.3 aligns; Bowtie 1.2.3 "
    "does, with -C";

// Turns a sequence as it was written into A, C, G, T and N.
class BaseDecoder {
 public:
  explicit BaseDecoder(const InputOptions& options);

  [[nodiscard]] static bool is_decoded(std::string_view text) {
    return all_bytes(text, [](auto bytes) {
      return (bytes == 'A') | (bytes == 'C') | (bytes == 'G') | (bytes == 'T') | (bytes == 'N');
    });
  }

  [[nodiscard]] bool is_base(char byte) const { return meaning(byte) > kRefused; }
  [[nodiscard]] std::size_t count(std::string_view text) const;

  // Writes at most text.size() bytes and gives their end. Throws RecordFault.
  [[nodiscard]] char* decode(std::string_view text, char* out) const;

  // The first byte that is no letter of the IUPAC code and no white space; 0 if there is none.
  [[nodiscard]] char first_oddity(std::string_view text) const;

 private:
  static constexpr char kDropped = 0;
  static constexpr char kRefused = 1;

  [[nodiscard]] char meaning(char byte) const { return table_[static_cast<unsigned char>(byte)]; }

  ReadFormat format_;
  std::array<char, 256> table_{};
  std::array<bool, 256> is_usual_{};
};

// Turns qualities as they were written into Phred+33.
class QualityDecoder {
 public:
  QualityDecoder(QualityScale scale, bool integers);

  [[nodiscard]] bool is_decoded(std::string_view text) const {
    return native_ && all_bytes(text, [](auto bytes) { return bytes > ' '; });
  }

  [[nodiscard]] std::size_t count(std::string_view line) const;

  // Writes at most text.size() bytes and gives their end. Throws RecordFault.
  [[nodiscard]] char* decode(std::string_view text, char* out) const;

  // One value, with any separator, that decodes to kDefaultQuality.
  [[nodiscard]] std::string_view encoded_default() const;

 private:
  [[nodiscard]] char* decode_integers(std::string_view text, char* out) const;
  [[noreturn]] void refuse(std::string_view text, char byte) const;

  QualityScale scale_;
  bool integers_;
  bool native_;
  std::array<char, 256> table_{};  // 0: not a quality
};

}  // namespace gpualign::reads
