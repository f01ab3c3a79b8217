// Recognises a file that is not what the options say, and tells the user what to do.
#pragma once

#include <string>
#include <string_view>

#include "reads/input_options.hpp"

namespace gpualign::reads {

// Throws InputError if `start`, the first bytes of `file`, cannot begin reads in `format`.
void refuse_wrong_format(const std::string& file, std::string_view start, ReadFormat format);

}  // namespace gpualign::reads
