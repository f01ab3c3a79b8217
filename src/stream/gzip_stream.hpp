// A gzip file, inflated on as many threads as its layout allows.
#pragma once

#include <memory>

#include "stream/input_file.hpp"
#include "stream/stream.hpp"

namespace gpualign::stream {

[[nodiscard]] std::unique_ptr<Stream> open_gzip(InputFile& file, unsigned threads);

}  // namespace gpualign::stream
