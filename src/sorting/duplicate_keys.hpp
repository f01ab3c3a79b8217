// What duplicate marking compares. It is worked out while both mates are at hand, and stored just
// before each record, so that marking reads neither CIGARs nor tags.
#pragma once

#include <cstdint>

#include "records/bam_view.hpp"

namespace gpualign::sorting {

struct DuplicateKeys {
  enum class Role : std::uint8_t { kExcluded, kSingle, kPaired };

  // Coordinates count from 1 and include clips. They are only tested for equality, so may wrap.
  std::uint32_t own = 0;  // with `mate`, `layout` and the references: the pair key
  std::uint32_t mate = 0;
  std::uint32_t score = 0;      // of the pair, if paired
  std::int32_t end_offset = 0;  // from the record's position to its 5' end
  Role role = Role::kExcluded;
  std::uint8_t layout = 0;   // orientation, and whether this is the left record
  std::uint16_t unused = 0;  // leaves no undefined padding to be spilled

  [[nodiscard]] static DuplicateKeys stored_before(const char* record) {
    return bam::load<DuplicateKeys>(record - sizeof(DuplicateKeys));
  }
};

// The sum of the base qualities that are 15 or more.
[[nodiscard]] std::uint32_t quality_score(BamView record);

// Both take a record whose mate fields are final, and the score of it, or of it and its mate.
[[nodiscard]] DuplicateKeys single_keys(BamView record, std::uint32_t score);
[[nodiscard]] DuplicateKeys paired_keys(BamView record, BamView mate, std::uint32_t score);

}  // namespace gpualign::sorting
