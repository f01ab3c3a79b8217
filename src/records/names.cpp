#include "records/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign::records {
namespace {

constexpr char kStandIn = '_';

bool breaks_a_record(char byte) {
  return byte == '\t' || byte == '\n' || byte == '\r' || byte == '\0';
}

// The SAM specification's rules.
bool standard_in_query_name(char byte) {
  return is_graphic(byte) && byte != '@';
}

bool standard_in_reference_name(char byte) {
  return is_graphic(byte) && std::string_view("\\,\"`'()[]{}<>").find(byte) == std::string::npos;
}

// True if it changed anything.
template <typename Predicate>
bool replace_bytes(std::span<char> name, Predicate unwanted) {
  bool changed = false;
  for (char& byte : name) {
    if (!unwanted(byte)) continue;
    byte = kStandIn;
    changed = true;
  }
  return changed;
}

bool mend_reference_name(std::string& name, std::size_t number, bool standard) {
  if (name.empty()) {
    name = std::to_string(number);
    return true;
  }
  // In a record, * stands for no reference and = for the mate's.
  const bool reserved = (name[0] == '*' || name[0] == '=') && (standard || name.size() == 1);
  if (reserved) name.insert(0, 1, kStandIn);
  return replace_bytes(name,
                       [standard](char byte) {
                         return standard ? !standard_in_reference_name(byte)
                                         : breaks_a_record(byte);
                       }) ||
         reserved;
}

}  // namespace

std::vector<std::string> name_warnings(NameNotes notes) {
  std::vector<std::string> warnings;
  if (notes & kReferenceNameChanged) {
    warnings.emplace_back("some reference names are not valid in SAM, and were changed to fit");
  }
  if (notes & kReferenceNameAfterBlank) {
    warnings.emplace_back(
        "some references have a blank after their '>', so their names are cut to nothing; add "
        "--fullref, or remove the blanks and build the index again");
  } else if (notes & kReferenceNameRepeated) {
    warnings.emplace_back(
        "some references share a name, so their alignments cannot be told apart and samtools "
        "refuses the SAM; add --fullref if they differ after a blank, or rename them");
  }
  if (notes & kReadNameChanged) {
    warnings.emplace_back("some read names hold bytes that SAM forbids; these were written as _");
  }
  if (notes & kReadNameCut) {
    warnings.emplace_back("some read names were cut to 254 bytes, the most that SAM allows");
  }
  if (notes & kReadNameTooLong) {
    warnings.emplace_back(
        "some read names are over 254 bytes long, which samtools refuses; BAM output and "
        "gpualign's --standard-sam cut them");
  }
  return warnings;
}

QueryNames::QueryNames(const OutputOptions& options)
    : whole_(options.sam_full_read_names),
      standard_(options.standard_sam),
      bounded_(options.standard_sam || options.format == OutputFormat::kBam) {}

char* QueryNames::put_with_care(char* out, std::string_view name, bool mate,
                                NameNotes& notes) const {
  if (!whole_) name = first_word(name);
  // "p/1 comment" keeps its /1 in Bowtie, but mates must share their name.
  if (standard_ && mate && name.ends_with("/1")) name.remove_suffix(2);
  if (name.empty()) return bounded_ ? put_literal(out, "*") : out;
  if (name.size() > kMostBytes) {
    notes |= bounded_ ? kReadNameCut : kReadNameTooLong;
    if (bounded_) name = name.substr(0, kMostBytes);
  }
  char* const end = put_text(out, name);
  const bool changed =
      standard_ ? replace_bytes({out, end}, [](char byte) { return !standard_in_query_name(byte); })
                : replace_bytes({out, end}, breaks_a_record);
  const bool like_a_header = *out == '@';
  if (like_a_header) *out = kStandIn;
  if (changed || like_a_header) notes |= kReadNameChanged;
  return end;
}

ReferenceNames::ReferenceNames(std::size_t count) {
  bytes_.reserve(count);
  starts_.reserve(count + 1);
}

ReferenceNames ReferenceNames::of(std::span<const Reference> references,
                                  const OutputOptions& options) {
  ReferenceNames names(references.size());
  std::string name;
  for (std::size_t number = 0; number < references.size(); ++number) {
    const std::string_view whole = references[number].name;
    name = options.full_reference_names ? whole : first_word(whole);
    if (name.empty() && !whole.empty()) names.notes_ |= kReferenceNameAfterBlank;
    if (options.format != OutputFormat::kNative &&
        mend_reference_name(name, number, options.standard_sam)) {
      names.notes_ |= kReferenceNameChanged;
    }
    names.add(name);
  }
  const std::optional<std::size_t> repeat = names.first_repeat();
  if (repeat && (options.format == OutputFormat::kBam || options.standard_sam)) {
    throw InputError(
        fmt::format("sequence {} of the index repeats the name '{}'; BAM and --standard-sam need "
                    "distinct names (--fullref keeps them whole)",
                    *repeat + 1, names[*repeat]));
  }
  if (repeat) names.notes_ |= kReferenceNameRepeated;
  return names;
}

ReferenceNames ReferenceNames::numbers(std::size_t count) {
  ReferenceNames names(count);
  for (std::size_t number = 0; number < count; ++number) names.add(std::to_string(number));
  return names;
}

void ReferenceNames::add(std::string_view name) {
  bytes_.append(name);
  longest_ = std::max(longest_, name.size());
  starts_.push_back(bytes_.size());
}

std::optional<std::size_t> ReferenceNames::first_repeat() const {
  // Open addressing: std::unordered_set would allocate for each of a million names.
  const std::size_t count = starts_.size() - 1;
  std::vector<std::size_t> slots(std::bit_ceil(2 * count), count);
  for (std::size_t number = 0; number < count; ++number) {
    const std::string_view name = (*this)[number];
    std::size_t slot = std::hash<std::string_view>()(name) % slots.size();
    while (slots[slot] != count && (*this)[slots[slot]] != name) slot = (slot + 1) % slots.size();
    if (std::exchange(slots[slot], number) != count) return number;
  }
  return std::nullopt;
}

}  // namespace gpualign::records
