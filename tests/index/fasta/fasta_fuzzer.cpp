// No input may crash the parser, and where slices are cut may change nothing.
#include <cstdint>
#include <cstdlib>

#include "index/fasta/describe.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view file(reinterpret_cast<const char*>(data) + 1, size - 1);
  gpualign::fasta::ParseOptions options;
  options.gaps_to_a = (data[0] & 1) != 0;
  options.slice_bytes = size + 3;
  const std::string whole = gpualign::testing::describe_fasta(file, options);
  options.slice_bytes = 3 + data[0] / 2;
  if (gpualign::testing::describe_fasta(file, options) != whole) std::abort();
  return 0;
}
