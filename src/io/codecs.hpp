// The formats that only their own libraries decode.
#pragma once

#include <memory>

#include "io/codec_stream.hpp"

namespace gpualign::stream {

[[nodiscard]] std::unique_ptr<Codec> make_bzip2_codec();
[[nodiscard]] std::unique_ptr<Codec> make_xz_codec();
[[nodiscard]] std::unique_ptr<Codec> make_zstd_codec();

}  // namespace gpualign::stream
