// A file that is not compressed, read straight into the caller's memory.
#pragma once

#include <memory>

#include "io/input_file.hpp"
#include "io/stream.hpp"

namespace gpualign::stream {

[[nodiscard]] std::unique_ptr<Stream> open_plain(InputFile& file, unsigned threads);

}  // namespace gpualign::stream
