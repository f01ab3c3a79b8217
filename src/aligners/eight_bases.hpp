// Takes a read eight bases at a time, and hashes it as both Bowties do to seed its random stream.
// A ReadView may be read past its end.
#pragma once

#include "base/word.hpp"
#include "gpualign/bits.hpp"
#include "reads/read_view.hpp"

namespace gpualign {

inline u64 mask_of_bytes(std::size_t count) {
  return count >= 8 ? ~u64{0} : (u64{1} << 8 * count) - 1;
}

// With zeros past the end of the text.
inline u64 eight_bytes(std::string_view text, std::size_t at) {
  return load_word(text.data() + at) & mask_of_bytes(text.size() - at);
}

struct EightBases {
  EightBases(const ReadView& read, std::size_t at)
      : bases(eight_bytes(read.bases, at)), qualities(eight_bytes(read.qualities, at)) {}

  // Of A, C, G, T and N, only N has bit 3; bits 1 to 3 give the others' codes, and N an A.
  [[nodiscard]] u64 is_n() const { return bases >> 3 & kEachByte; }
  // Two bits for each base.
  [[nodiscard]] u32 letters() const { return gather((bases >> 1 ^ bases >> 2) & 3 * kEachByte); }
  [[nodiscard]] u32 ns() const { return is_n() == 0 ? 0 : gather(is_n()); }

  u64 bases;
  u64 qualities;

 private:
  static u32 gather(u64 bytes) {
    bytes = (bytes | bytes >> 6) & 0x000f000f000f000f;
    bytes = (bytes | bytes >> 12) & 0x000000ff000000ff;
    return static_cast<u16>(bytes | bytes >> 24);
  }
};

// Each read's hash is combined with this, which comes from --seed.
inline u32 seed_salt_of(u32 random_seed) {
  return (random_seed + 101) * 90766055;
}

class ReadHash {
 public:
  explicit ReadHash(std::string_view name) {
    u64 bytes = 0;
    for (std::size_t at = 0; at < name.size(); at += 8) bytes ^= eight_bytes(name, at);
    // Bowtie's chars are signed: a high bit spreads over the bytes above it.
    const u32 folded = hash_ = fold(bytes);
    for (u32 byte = 0; byte < 3; ++byte) {
      if ((folded >> (8 * byte + 7) & 1) != 0) hash_ ^= ~u32{0} << 8 * (byte + 1);
    }
  }

  static u32 of(const ReadView& read, std::string_view name) {
    ReadHash hash(name);
    for (std::size_t at = 0; at < read.bases.size(); at += 8) hash.add({read, at}, at);
    return hash.value();
  }

  void add(const EightBases& group, std::size_t at) {
    // N hashes as 4.
    hash_ ^= (group.letters() ^ group.ns() << 2) << at % 16 * 2 ^ fold(group.qualities);
  }

  [[nodiscard]] u32 value() const { return hash_; }

 private:
  static u32 fold(u64 bytes) { return static_cast<u32>(bytes ^ bytes >> 32); }

  u32 hash_;
};

}  // namespace gpualign
