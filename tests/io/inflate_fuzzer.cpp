// Compares the parallel inflater with zlib. The first byte of the input picks the tuning, and
// whether the rest is a gzip file or bare blocks; those get a frame with the right checksum, which
// mutations would never find.
#include <cstdint>
#include <cstdlib>

#include "io/gzip_readers.hpp"

namespace gpualign::testing {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

// Twice, so that a chunk can cross from one member to the next.
std::string two_members_of(std::string_view blocks) {
  std::string_view rest = blocks;
  std::string content;
  if (inflate_with_zlib(rest, -15, content)) blocks.remove_suffix(rest.size());
  const std::string member = framed(std::string(blocks), content);
  return member + member;
}

void compare(std::uint8_t choice, std::string_view input) {
  const inflate::ParallelTuning tuning{.threads = 1U + (choice >> 1 & 1),
                                       .chunk_bytes = std::size_t{256} << (choice >> 2 & 7),
                                       .most_chunk_bytes = std::size_t{2048} << (choice >> 5)};
  const std::string file = (choice & 1) != 0 ? two_members_of(input) : std::string(input);
  const inflate::GzipHeader header = inflate::parse_gzip_header(file);
  const Reading expected = read_with_zlib(file);
  if (header.status == inflate::GzipHeader::Status::kValid) {
    require(expected.content.starts_with(read_parallel_part(file, tuning).content));
  }
  // zlib knows nothing of BGZF's rules, and ISA-L takes some incomplete codes that zlib refuses.
  const Reading whole = read_whole(file, tuning);
  if (expected.fault.empty() && header.bgzf_block_bytes == 0) require(whole.fault.empty());
  if (whole.fault.empty()) require(whole.content.starts_with(expected.content));
  if (whole.fault.empty() && expected.fault.empty()) require(whole.content == expected.content);
}

}  // namespace
}  // namespace gpualign::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 1) {
    gpualign::testing::compare(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  }
  return 0;
}
