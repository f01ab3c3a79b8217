// Faults in read input, and their wording.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "reads/read_source.hpp"

namespace gpualign::reads {

// A cause without a place. Whoever knows the file and the record turns it into an InputError.
struct RecordFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// `number` counts from 1 within the file; `name` may be empty.
[[nodiscard]] InputError locate(const RecordFault& fault, const std::string& file,
                                std::uint64_t number, std::string_view name);

// For the read that was cut as a batch's `index`-th. `files` are those of its two mates.
[[nodiscard]] InputError locate(const RecordFault& fault, const InputOptions& options,
                                const std::array<std::string, 2>& files, const BatchContent& batch,
                                unsigned mate, std::size_t index, std::string_view name);

[[nodiscard]] std::string describe_counts(std::size_t bases, std::size_t qualities);

[[nodiscard]] RecordFault name_too_long();

}  // namespace gpualign::reads
