#include "reads/faults.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "reads/read_source.hpp"

namespace gpualign::reads {

InputError locate(const RecordFault& fault, const std::string& file, std::uint64_t number,
                  std::string_view name) {
  const std::string label = name.empty() ? "" : " (" + excerpt(name) + ")";
  return InputError(fmt::format("{}: record {}{}: {}", file, number, label, fault.what()));
}

InputError locate(const RecordFault& fault, const InputOptions& options,
                  const std::array<std::string, 2>& files, const BatchContent& batch, unsigned mate,
                  std::size_t index, std::string_view name) {
  const std::uint64_t in_batch = is_interleaved(options.format) ? 2 * index + mate : index;
  const unsigned side = options.mates.empty() ? 0 : mate;
  return locate(fault, files[side], batch.origins[side].records_before + in_batch + 1, name);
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
