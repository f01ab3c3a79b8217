// Which file each of a piece's streams goes to.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "reads/input_options.hpp"
#include "records/output_options.hpp"

namespace gpualign::records {

// A side file's stream is followed by that of its second mates.
inline constexpr std::size_t kRecordStream = 0;
inline constexpr std::size_t kAlignedStream = 1;
inline constexpr std::size_t kUnalignedStream = 3;
inline constexpr std::size_t kOverLimitStream = 5;
inline constexpr std::size_t kStreams = 9;

// Bowtie 2's side files take the same streams.
[[nodiscard]] constexpr std::size_t stream_of(Bowtie2Output::Side side) {
  return side < Bowtie2Output::kConcordant ? side + 1 : 2 * side - 1;
}

// An empty path is standard output for the records, and no file for the others.
[[nodiscard]] std::array<std::string, kStreams> stream_paths(const InputOptions& input,
                                                             const OutputOptions& output);

// The files that --al, --un and --max may write: two each, with _1 and _2, for pairs.
[[nodiscard]] std::vector<std::string> side_file_paths(const InputOptions& input,
                                                       const OutputOptions& output);

// Whether the path leads to a device, a pipe or an open descriptor.
[[nodiscard]] bool is_written_directly(const std::string& path);

// Whether the regular file that an output of this name would replace holds reads. Lines of
// `own_columns` fields are taken for an earlier output's.
[[nodiscard]] bool holds_reads(const std::string& path, std::size_t own_columns = 0);

}  // namespace gpualign::records
