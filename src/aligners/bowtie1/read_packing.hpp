// Turns parsed reads into what the search takes: for each read or pair the index of its first
// word, followed by the reads themselves as PackedRead describes them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "aligners/bowtie1/backend.hpp"

namespace gpualign::bowtie1 {

[[nodiscard]] std::size_t packed_words(ReadSpan reads);

// Writes packed_words(reads) words.
void pack_reads(ReadSpan reads, std::uint32_t seed_salt, std::uint32_t* words);

// Where a read's random streams start: a hash of its bases, qualities and name.
[[nodiscard]] std::uint32_t random_seed_of(const ReadView& read, std::uint32_t seed_salt);

}  // namespace gpualign::bowtie1
