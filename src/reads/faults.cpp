#include "reads/faults.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "reads/read_source.hpp"

namespace gpualign::reads {

InputError locate(const RecordFault& fault, const std::string& file, std::uint64_t number,
                  std::string_view name) {
  const std::string label = name.empty() ? "" : " (" + excerpt(name) + ")";
  return InputError(fmt::format("{}: record {}{}: {}", file, number, label, fault.what()));
}

std::string describe_counts(std::size_t bases, std::size_t qualities) {
  return fmt::format("it has {} {} but {} {}", bases, bases == 1 ? "base" : "bases", qualities,
                     qualities == 1 ? "quality" : "qualities");
}

RecordFault name_too_long() {
  return RecordFault(
      fmt::format("the name is longer than the limit of {} bytes", kMaxReadNameBytes));
}

}  // namespace gpualign::reads
