// The two ways to get an index's text: four bases a byte, the first in the lowest bits.
#pragma once

#include "base/byte_buffer.hpp"
#include "index/index_files.hpp"

namespace gpualign::inspect {

// From the .4 file if `index` has it open, and otherwise from the BWT.
[[nodiscard]] ByteBuffer load_text(const IndexFiles& index, unsigned threads);

}  // namespace gpualign::inspect
