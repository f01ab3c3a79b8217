// Turns the fields that the cutter found into reads: checked, decoded, trimmed and named.
#pragma once

#include <array>
#include <string>

#include "reads/input_notes.hpp"
#include "reads/input_options.hpp"
#include "reads/read_source.hpp"

namespace gpualign::reads {

// `files` are the names of the inputs that each mate came from. Fields that are fine as they stand
// are not copied. Throws InputError.
InputNotes parse_batch(const InputOptions& options, const std::array<std::string, 2>& files,
                       BatchContent& batch);

}  // namespace gpualign::reads
