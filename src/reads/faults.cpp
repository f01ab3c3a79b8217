#include "reads/faults.hpp"

#include "base/text.hpp"
#include "reads/read_source.hpp"

namespace gpualign::reads {

InputError locate(const RecordFault& fault, const std::string& file, std::uint64_t number,
                  std::string_view name) {
  const std::string label = name.empty() ? "" : " (" + excerpt(name) + ")";
  return InputError(file + ": record " + std::to_string(number) + label + ": " + fault.what());
}

std::string describe_counts(std::size_t bases, std::size_t qualities) {
  return "it has " + std::to_string(bases) + (bases == 1 ? " base but " : " bases but ") +
         std::to_string(qualities) + (qualities == 1 ? " quality" : " qualities");
}

RecordFault name_too_long() {
  return RecordFault("the name is longer than the limit of " + std::to_string(kMaxReadNameBytes) +
                     " bytes");
}

}  // namespace gpualign::reads
