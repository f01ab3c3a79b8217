#include "sorting/fixmate.hpp"

#include <htslib/hts.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "records/bam_view.hpp"
#include "sorting/duplicate_keys.hpp"

namespace gpualign::sorting {
namespace {

using References = std::span<const Header::Reference>;

constexpr std::size_t kCigarOpLetters = 10;      // 28 bits in decimal, and the operation
constexpr std::size_t kNewTagBytes = 7 + 5 + 7;  // MQ, MC with a "*", ms

bool is_primary(BamView record) {
  return !record.has(bam::kSecondary | bam::kSupplementary);
}

// A primary record, with the fields that may change.
struct Mate {
  BamView record;
  std::int32_t reference = record.reference();
  std::int32_t position = record.position();
  std::int64_t end = record.end();
  unsigned flags = record.flags();
  std::uint32_t score = quality_score(record);

  Mate(BamView view, References references) : record(view) {
    if (reference < 0 || position < 0 ||
        static_cast<std::uint64_t>(end) > references[reference].length) {
      flags |= bam::kUnmapped;
    }
  }

  [[nodiscard]] bool mapped() const { return (flags & bam::kUnmapped) == 0; }
  [[nodiscard]] bool reverse() const { return (flags & bam::kReverse) != 0; }
  [[nodiscard]] std::int64_t five_prime() const { return reverse() ? end : position; }

  void take_place_of(const Mate& other) {
    reference = other.reference;
    position = other.position;
  }

  void store(char* to, std::int32_t mate_reference, std::int32_t mate_position,
             std::int32_t template_length) const {
    bam::store(to + bam::kReferenceAt, reference);
    bam::store(to + bam::kPositionAt, position);
    bam::store<std::uint16_t>(to + bam::kFlagsAt, flags);
    bam::store(to + bam::kMateReferenceAt, mate_reference);
    bam::store(to + bam::kMatePositionAt, mate_position);
    bam::store(to + bam::kTemplateLengthAt, template_length);
    if (!mapped()) {
      bam::store<std::uint16_t>(to + bam::kBinAt, hts_reg2bin(position, position + 1LL, 14, 5));
    }
  }
};

char* put(char* to, std::string_view bytes) {
  return std::copy(bytes.begin(), bytes.end(), to);
}

char* put_integer_tag(char* to, std::string_view name_and_type, std::uint32_t value) {
  to = put(to, name_and_type);
  bam::store(to, value);
  return to + sizeof(value);
}

char* put_cigar_tag(char* to, BamView record) {
  to = put(to, record.cigar_length() == 0 ? "MCZ*" : "MCZ");
  for (std::size_t i = 0; i < record.cigar_length(); ++i) {
    to = std::to_chars(to, to + kCigarOpLetters, record.cigar(i).length()).ptr;
    *to++ = record.cigar(i).letter();
  }
  *to++ = '\0';
  return to;
}

// Room for a record's keys and `bytes` of it. Gives where the record starts.
char* start_record(ByteBuffer& out, std::size_t bytes) {
  return out.room(sizeof(DuplicateKeys) + bytes) + sizeof(DuplicateKeys);
}

void store_keys(char* record, const DuplicateKeys& keys) {
  bam::store(record - sizeof(keys), keys);
}

void append_unchanged(BamView record, ByteBuffer& out) {
  char* start = start_record(out, record.size());
  out.end_at(put(start, record.bytes()));
  store_keys(start, {});
}

void append_single(Mate single, ByteBuffer& out) {
  single.flags &= ~(bam::kPaired | bam::kProperPair | bam::kMateReverse);
  if (!single.mapped()) single.reference = single.position = -1;
  char* start = start_record(out, single.record.size());
  out.end_at(put(start, single.record.bytes()));
  single.store(start, -1, -1, 0);
  store_keys(start, single_keys(BamView(start), single.score));
}

void append_mate(const Mate& own, const Mate& mate, std::int32_t template_length, ByteBuffer& out) {
  const bool gets_mapq = mate.mapped();
  const bool gets_cigar = own.mapped() || mate.mapped();
  char* start = start_record(
      out, own.record.size() + kNewTagBytes + kCigarOpLetters * mate.record.cigar_length());

  const char* uncopied = own.record.data();
  const char* const end = uncopied + own.record.size();
  char* to = start;
  for (const char* tag = own.record.tags().data(); tag < end;) {
    const std::string_view name(tag, 2);
    const char* next = tag + bam::tag_size(tag);
    if ((gets_mapq && name == "MQ") || (gets_cigar && name == "MC") || name == "ms") {
      to = put(to, {uncopied, tag});
      uncopied = next;
    }
    tag = next;
  }
  to = put(to, {uncopied, end});
  if (gets_mapq) to = put_integer_tag(to, "MQi", mate.record.mapq());
  if (gets_cigar) to = put_cigar_tag(to, mate.record);
  to = put_integer_tag(to, "msi", mate.score);
  out.end_at(to);

  bam::store<std::uint32_t>(start, to - start - sizeof(std::uint32_t));
  own.store(start, mate.reference, mate.position, template_length);
  const BamView fixed(start);
  store_keys(start, fixed.has(bam::kMateUnmapped)
                        ? single_keys(fixed, own.score)
                        : paired_keys(fixed, mate.record, own.score + mate.score));
}

void append_pair(Mate first, Mate second, ByteBuffer& out) {
  if (!first.mapped() && second.mapped()) first.take_place_of(second);
  if (first.mapped() && !second.mapped()) second.take_place_of(first);

  const bool together = first.mapped() && second.mapped() && first.reference == second.reference;
  const std::int64_t distance = second.five_prime() - first.five_prime();
  const bool facing = first.reverse() != second.reverse() && first.reverse() == (distance < 0);
  const auto update_flags = [&](Mate& own, const Mate& mate) {
    own.flags = (own.flags & ~bam::kMateReverse) | bam::kPaired;
    if (mate.reverse()) own.flags |= bam::kMateReverse;
    if (!mate.mapped()) own.flags |= bam::kMateUnmapped;
    if (!together || !facing) own.flags &= ~bam::kProperPair;
  };
  update_flags(first, second);
  update_flags(second, first);

  const bool measured = together && ((first.flags | second.flags) & bam::kMateUnmapped) == 0;
  append_mate(first, second, measured ? distance : 0, out);
  append_mate(second, first, measured ? -distance : 0, out);
}

// Where the first primary record with another name than the first one's starts.
std::size_t start_of_second_name(std::string_view piece) {
  std::optional<std::string_view> first_name;
  for (const BamView record : BamRecords(piece)) {
    if (!is_primary(record)) continue;
    if (first_name && record.name() != *first_name) return record.data() - piece.data();
    first_name = record.name();
  }
  return piece.size();
}

}  // namespace

std::string_view MateFixer::fix(std::string_view waiting, std::string_view records,
                                ByteBuffer& out) const {
  for (const BamView record : BamRecords(records)) {
    if (!is_primary(record)) {
      append_unchanged(record, out);
    } else if (waiting.empty()) {
      waiting = record.bytes();
    } else if (const BamView earlier(waiting.data()); earlier.name() == record.name()) {
      append_pair({earlier, references_}, {record, references_}, out);
      waiting = {};
    } else {
      append_single({earlier, references_}, out);
      waiting = record.bytes();
    }
  }
  return waiting;
}

PieceEdges MateFixer::fix_body(std::string_view piece, ByteBuffer& body) const {
  const std::size_t cut = start_of_second_name(piece);
  // The body is kept, so it should neither have to grow nor be much too large.
  std::size_t bytes = 0;
  for (const BamView record : BamRecords(piece.substr(cut))) {
    bytes += sizeof(DuplicateKeys) + record.size() + kNewTagBytes + 4 * record.cigar_length();
  }
  body.reserve(body.size() + bytes + bytes / 64);
  return {.head = std::string(piece.substr(0, cut)),
          .has_body = cut < piece.size(),
          .tail = std::string(fix({}, piece.substr(cut), body))};
}

void MateFixer::fix_edges(const PieceEdges& edges, ByteBuffer& out) {
  waiting_ = std::string(fix(waiting_, edges.head, out));
  if (!edges.has_body) return;
  finish(out);
  waiting_ = edges.tail;
}

void MateFixer::finish(ByteBuffer& out) {
  if (!waiting_.empty()) append_single({BamView(waiting_.data()), references_}, out);
  waiting_.clear();
}

}  // namespace gpualign::sorting
