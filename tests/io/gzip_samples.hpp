// Makes content and gzip members of it, with zlib.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace gpualign::testing {

inline std::string sample_fastq(std::size_t bytes, unsigned seed = 1) {
  std::minstd_rand random(seed);
  std::string text;
  for (unsigned number = 0; text.size() < bytes; ++number) {
    std::string bases(50, 'A');
    std::string qualities(50, 'I');
    for (char& base : bases) base = "ACGT"[random() % 4];
    for (unsigned i = random() % 50; i < 50; ++i) qualities[i] -= random() % (i + 1) % 40;
    text += "@instrument:run:flowcell:" + std::to_string(number) + "\n";
    text += bases.append("\n+\n").append(qualities).append("\n");
  }
  text.resize(bytes);
  return text;
}

inline std::string little_endian(std::uint64_t value, unsigned bytes) {
  std::string text;
  for (; bytes > 0; --bytes, value >>= 8) text += static_cast<char>(value);
  return text;
}

inline Bytef* zlib_bytes(std::string_view bytes) {
  return reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
}

struct DeflateSettings {
  int level = 1;
  int memory_level = 3;  // sets the size of blocks: 3 gives about 500 symbols, 8 about 16,000
  int strategy = Z_DEFAULT_STRATEGY;
  std::string_view dictionary{};
  int flush = Z_FINISH;  // Z_SYNC_FLUSH leaves the stream open for more blocks
};

inline std::string deflate_blocks(std::string_view content, const DeflateSettings& settings = {}) {
  z_stream state{};
  deflateInit2(&state, settings.level, Z_DEFLATED, -15, settings.memory_level, settings.strategy);
  if (!settings.dictionary.empty()) {
    deflateSetDictionary(&state, zlib_bytes(settings.dictionary), settings.dictionary.size());
  }
  std::string blocks(2 * content.size() + 100, '\0');
  state.next_in = zlib_bytes(content);
  state.avail_in = content.size();
  state.next_out = zlib_bytes(blocks);
  state.avail_out = blocks.size();
  deflate(&state, settings.flush);
  blocks.resize(state.total_out);
  deflateEnd(&state);
  return blocks;
}

inline constexpr std::string_view kPlainGzipHeader{"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10};

inline std::string gzip_trailer(std::string_view content) {
  return little_endian(crc32_z(0, zlib_bytes(content), content.size()), 4) +
         little_endian(content.size(), 4);
}

inline std::string framed(const std::string& blocks, std::string_view content) {
  return std::string(kPlainGzipHeader) + blocks + gzip_trailer(content);
}

inline std::string gzip_member(std::string_view content, const DeflateSettings& settings = {}) {
  return framed(deflate_blocks(content, settings), content);
}

}  // namespace gpualign::testing
