#pragma once

#include <string_view>

namespace gpualign {

// One read or mate, as the search and the output see it. The views point into its batch, and at
// least ByteBuffer::kSlack readable bytes follow each of them.
struct ReadView {
  std::string_view name;   // whole; a mate's ends in /1 or /2, which for Bowtie 2 is always added
  std::string_view bases;  // trimmed; only A, C, G, T and N; at most max_read_length()
  std::string_view qualities;  // trimmed; Phred+33 in 33..127; as long as `bases`
  std::string_view record;     // the bytes for --al, --un and --max, line end included
};

}  // namespace gpualign
