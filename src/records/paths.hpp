// Which file each of a piece's streams goes to.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "gpualign/options.hpp"
#include "gpualign/output.hpp"

namespace gpualign::output {

// A side file's stream is followed by that of its second mates.
inline constexpr std::size_t kRecordStream = 0;
inline constexpr std::size_t kAlignedStream = 1;
inline constexpr std::size_t kUnalignedStream = 3;
inline constexpr std::size_t kOverLimitStream = 5;

// An empty path is standard output for the records, and no file for the others.
[[nodiscard]] std::array<std::string, OutputPiece::kStreams> stream_paths(
    const AlignOptions& options);

// Whether the regular file that an output of this name would replace holds reads. Lines of
// `own_columns` fields are taken for an earlier output's.
[[nodiscard]] bool holds_reads(const std::string& path, std::size_t own_columns = 0);

}  // namespace gpualign::output
