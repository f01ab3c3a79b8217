// Read-only views of BAM-encoded records, laid out as in a BAM file (SAM specification, 4.2).
// The bytes come from this program's own encoder, so they are trusted.
#pragma once

#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace gpualign {

static_assert(std::endian::native == std::endian::little);

namespace bam {

constexpr std::uint16_t kPaired = 1;
constexpr std::uint16_t kProperPair = 2;
constexpr std::uint16_t kUnmapped = 4;
constexpr std::uint16_t kMateUnmapped = 8;
constexpr std::uint16_t kReverse = 16;
constexpr std::uint16_t kMateReverse = 32;
constexpr std::uint16_t kFirstMate = 64;
constexpr std::uint16_t kSecondMate = 128;
constexpr std::uint16_t kSecondary = 256;
constexpr std::uint16_t kFailedChecks = 512;
constexpr std::uint16_t kDuplicate = 1024;
constexpr std::uint16_t kSupplementary = 2048;

// Where the fixed fields lie, counted from the start of block_size.
constexpr std::size_t kReferenceAt = 4;
constexpr std::size_t kPositionAt = 8;
constexpr std::size_t kNameLengthAt = 12;
constexpr std::size_t kMapqAt = 13;
constexpr std::size_t kBinAt = 14;
constexpr std::size_t kCigarLengthAt = 16;
constexpr std::size_t kFlagsAt = 18;
constexpr std::size_t kReadLengthAt = 20;
constexpr std::size_t kMateReferenceAt = 24;
constexpr std::size_t kMatePositionAt = 28;
constexpr std::size_t kTemplateLengthAt = 32;
constexpr std::size_t kNameAt = 36;

template <typename T>
[[nodiscard]] T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <typename T>
void store(char* bytes, T value) {
  std::memcpy(bytes, &value, sizeof(T));
}

// One operation of a CIGAR.
struct CigarOp {
  std::uint32_t packed;

  [[nodiscard]] std::uint32_t length() const { return packed >> 4; }
  [[nodiscard]] char letter() const { return "MIDNSHP=XB??????"[packed & 15]; }
  [[nodiscard]] bool consumes_reference() const { return among(0b1'1000'1101); }  // M D N = X
  [[nodiscard]] bool consumes_read() const { return among(0b1'1001'0011); }       // M I S = X
  [[nodiscard]] bool aligns_bases() const { return among(0b1'1000'0001); }        // M = X
  [[nodiscard]] bool is_clip() const { return among(0b11'0000); }                 // S H

 private:
  [[nodiscard]] bool among(std::uint32_t codes) const { return (codes >> (packed & 15) & 1) != 0; }
};

// Bytes in a value of a tag's type; 0 for text and arrays.
[[nodiscard]] constexpr std::size_t value_size(char type) {
  if (type == 'A' || type == 'c' || type == 'C') return 1;
  if (type == 's' || type == 'S') return 2;
  if (type == 'i' || type == 'I' || type == 'f') return 4;
  return type == 'd' ? 8 : 0;
}

// Bytes in the tag that starts at `tag`: its name, type and value.
[[nodiscard]] inline std::size_t tag_size(const char* tag) {
  if (const std::size_t size = value_size(tag[2]); size != 0) return 3 + size;
  if (tag[2] == 'B') return 8 + value_size(tag[3]) * load<std::uint32_t>(tag + 4);
  return 4 + std::strlen(tag + 3);
}

// For a walk from record to record, where each step would otherwise wait for memory.
inline void read_ahead(const char* record) {
  constexpr std::size_t kDistance = 4096;
  constexpr std::size_t kLineBytes = 64;
  __builtin_prefetch(record + kDistance);
  __builtin_prefetch(record + kDistance + kLineBytes);
  __builtin_prefetch(record + kDistance + 2 * kLineBytes);
  __builtin_prefetch(record + kDistance + 3 * kLineBytes);
}

}  // namespace bam

class BamView {
 public:
  // `record` points at the record's block_size.
  explicit BamView(const char* record) : data_(record) {}

  [[nodiscard]] const char* data() const { return data_; }
  // Both include block_size.
  [[nodiscard]] std::size_t size() const { return 4 + std::size_t{field<std::uint32_t>(0)}; }
  [[nodiscard]] std::string_view bytes() const { return {data_, size()}; }

  // References and positions count from 0, and are -1 where there is none.
  [[nodiscard]] std::int32_t reference() const { return field<std::int32_t>(bam::kReferenceAt); }
  [[nodiscard]] std::int32_t position() const { return field<std::int32_t>(bam::kPositionAt); }
  [[nodiscard]] std::int32_t mate_reference() const {
    return field<std::int32_t>(bam::kMateReferenceAt);
  }
  [[nodiscard]] std::int32_t mate_position() const {
    return field<std::int32_t>(bam::kMatePositionAt);
  }
  [[nodiscard]] std::int32_t template_length() const {
    return field<std::int32_t>(bam::kTemplateLengthAt);
  }
  [[nodiscard]] std::uint8_t mapq() const { return field<std::uint8_t>(bam::kMapqAt); }
  [[nodiscard]] std::uint16_t flags() const { return field<std::uint16_t>(bam::kFlagsAt); }
  // Whether any of these flags is set.
  [[nodiscard]] bool has(unsigned mask) const { return (flags() & mask) != 0; }

  [[nodiscard]] std::string_view name() const { return {data_ + bam::kNameAt, name_bytes() - 1}; }

  [[nodiscard]] std::size_t cigar_length() const {
    return field<std::uint16_t>(bam::kCigarLengthAt);
  }
  [[nodiscard]] bam::CigarOp cigar(std::size_t index) const {
    return {field<std::uint32_t>(cigar_at() + 4 * index)};
  }
  // Reference bases that the CIGAR spans; 0 without one.
  [[nodiscard]] std::int64_t reference_length() const {
    std::int64_t length = 0;
    for (std::size_t i = 0; i < cigar_length(); ++i) {
      if (cigar(i).consumes_reference()) length += cigar(i).length();
    }
    return length;
  }
  // One past the last position. As in htslib, a record that is unmapped or spans nothing covers 1.
  [[nodiscard]] std::int64_t end() const {
    const std::int64_t length = has(bam::kUnmapped) ? 0 : reference_length();
    return position() + (length == 0 ? 1 : length);
  }

  [[nodiscard]] std::size_t read_length() const { return field<std::uint32_t>(bam::kReadLengthAt); }
  // Phred values without an offset; all are 255 if the read has none.
  [[nodiscard]] std::string_view qualities() const {
    return {data_ + qualities_at(), read_length()};
  }

  [[nodiscard]] std::string_view tags() const {
    return bytes().substr(qualities_at() + read_length());
  }
  // The first tag of that name, whole; empty if there is none.
  [[nodiscard]] std::string_view find_tag(std::string_view name) const {
    for (std::string_view rest = tags(); !rest.empty();) {
      const std::size_t size = bam::tag_size(rest.data());
      if (rest[0] == name[0] && rest[1] == name[1]) return rest.substr(0, size);
      rest.remove_prefix(size);
    }
    return {};
  }
  [[nodiscard]] std::optional<std::int64_t> integer_tag(std::string_view name) const {
    const std::string_view tag = find_tag(name);
    if (tag.empty()) return std::nullopt;
    const char* value = tag.data() + 3;
    switch (tag[2]) {
      case 'c': return bam::load<std::int8_t>(value);
      case 'C': return bam::load<std::uint8_t>(value);
      case 's': return bam::load<std::int16_t>(value);
      case 'S': return bam::load<std::uint16_t>(value);
      case 'i': return bam::load<std::int32_t>(value);
      case 'I': return bam::load<std::uint32_t>(value);
      default: return std::nullopt;
    }
  }

 private:
  template <typename T>
  [[nodiscard]] T field(std::size_t offset) const {
    return bam::load<T>(data_ + offset);
  }
  [[nodiscard]] std::size_t name_bytes() const { return field<std::uint8_t>(bam::kNameLengthAt); }
  [[nodiscard]] std::size_t cigar_at() const { return bam::kNameAt + name_bytes(); }
  [[nodiscard]] std::size_t qualities_at() const {
    return cigar_at() + 4 * cigar_length() + (read_length() + 1) / 2;
  }

  const char* data_;
};

// The records of a piece, which holds whole records only: `for (BamView r : BamRecords(piece))`.
class BamRecords {
 public:
  class Iterator {
   public:
    explicit Iterator(const char* at) : at_(at) {}
    BamView operator*() const { return BamView(at_); }
    Iterator& operator++() {
      assert(BamView(at_).size() > bam::kNameAt);
      bam::read_ahead(at_);
      at_ += BamView(at_).size();
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const char* at_;
  };

  explicit BamRecords(std::string_view piece) : piece_(piece) {}
  [[nodiscard]] Iterator begin() const { return Iterator(piece_.data()); }
  [[nodiscard]] Iterator end() const { return Iterator(piece_.data() + piece_.size()); }

 private:
  std::string_view piece_;
};

}  // namespace gpualign
