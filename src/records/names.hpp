// Read and reference names as the output shows them: Bowtie's, unless that would break a record.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_buffer.hpp"
#include "index/index_files.hpp"
#include "records/output_options.hpp"
#include "records/text.hpp"

namespace gpualign::records {

// What happened to names that the user should hear of: a set of bits.
using NameNotes = unsigned;
inline constexpr NameNotes kReadNameChanged = 1;
inline constexpr NameNotes kReadNameCut = 2;
inline constexpr NameNotes kReadNameTooLong = 4;
inline constexpr NameNotes kReferenceNameChanged = 8;
inline constexpr NameNotes kReferenceNameRepeated = 16;
inline constexpr NameNotes kReferenceNameAfterBlank = 32;

[[nodiscard]] std::vector<std::string> name_warnings(NameNotes notes);

// SAM's QNAME.
class QueryNames {
 public:
  explicit QueryNames(const OutputOptions& options);

  // Writes at most one byte more than `name` holds. A mate's name comes without its /1 or /2.
  char* put(char* out, std::string_view name, bool mate, NameNotes& notes) const {
    const std::size_t length = find_blank_or_control(name);
    const bool ordinary = !standard_ && length > 0 && length <= kMostBytes && name[0] != '@' &&
                          (length == name.size() || (!whole_ && name[length] == ' '));
    return ordinary ? put_text(out, name.substr(0, length)) : put_with_care(out, name, mate, notes);
  }

 private:
  static constexpr std::size_t kMostBytes = 254;

  [[gnu::noinline]] char* put_with_care(char* out, std::string_view name, bool mate,
                                        NameNotes& notes) const;

  bool whole_;
  bool standard_;
  bool bounded_;  // the length must be from 1 to kMostBytes
};

// A text for each reference, packed so that put_text can copy it.
class ReferenceNames {
 public:
  // Throws InputError if BAM or --standard-sam is asked for and two references share a name.
  static ReferenceNames of(std::span<const Reference> references, const OutputOptions& options);
  static ReferenceNames numbers(std::size_t count);

  [[nodiscard]] std::string_view operator[](std::size_t reference) const {
    return {bytes_.data() + starts_[reference], starts_[reference + 1] - starts_[reference]};
  }
  [[nodiscard]] std::size_t longest() const { return longest_; }
  [[nodiscard]] NameNotes notes() const { return notes_; }

 private:
  explicit ReferenceNames(std::size_t count);
  void add(std::string_view name);
  [[nodiscard]] std::optional<std::size_t> first_repeat() const;

  ByteBuffer bytes_;
  std::vector<std::size_t> starts_{0};
  std::size_t longest_ = 0;
  NameNotes notes_ = 0;
};

}  // namespace gpualign::records
