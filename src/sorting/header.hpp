// The header of a SAM or BAM file, and what sorting changes in it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_buffer.hpp"

namespace gpualign::sorting {

struct Header {
  struct Reference {
    std::string name;  // as in RNAME
    std::uint64_t length;
  };
  std::string text;  // whole lines; empty for SAM without a header
  std::vector<Reference> references;
};

// `text` with an @HD line that says SO:coordinate, and has no GO or SS.
[[nodiscard]] std::string sorted_header_text(std::string_view text);

// Throws InputError if a reference is longer than BAM's positions reach.
void check_reference_lengths(const Header& header);

void append_bam_header(const Header& header, ByteBuffer& out);

template <typename T>
void append_binary(ByteBuffer& out, T value) {
  out.append({reinterpret_cast<const char*>(&value), sizeof(T)});
}

}  // namespace gpualign::sorting
