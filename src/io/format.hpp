// Knows the kinds of compression by their first bytes.
#pragma once

#include <string>

#include "io/input_file.hpp"

namespace gpualign::stream {

enum class Format { kPlain, kGzip, kBzip2, kXz, kZstd };

// Of what starts at the file's position; consumes nothing.
[[nodiscard]] Format sniff_format(InputFile& file);

[[nodiscard]] std::string format_name(Format format);

}  // namespace gpualign::stream
