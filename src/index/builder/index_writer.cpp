#include "index/builder/index_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include "base/popcount_dispatch.hpp"
#include "base/system.hpp"
#include "gpualign/index/format.hpp"
#include "index/file_parts.hpp"

namespace gpualign::build {
namespace {

using LetterCounts = std::array<std::uint64_t, 4>;

IndexLayout layout_of(const IndexShape& shape) {
  return {.large = shape.word_bytes == 8, .bowtie2 = shape.bowtie2};
}

// Gathers small fields into large writes.
class FieldWriter {
 public:
  FieldWriter(OutputFile& file, const IndexShape& shape)
      : file_(file), word_bytes_(shape.word_bytes) {}

  void bytes(std::string_view text) {
    pending_.append(text);
    if (pending_.size() >= kFlushBytes) flush();
  }
  void integer(std::uint64_t value, unsigned size) {
    bytes({reinterpret_cast<const char*>(&value), size});
  }
  void i32(std::int64_t value) { integer(value, 4); }
  void word(std::uint64_t value) { integer(value, word_bytes_); }
  void flush() {
    file_.write(pending_.view());
    pending_.clear();
  }

 private:
  static constexpr std::size_t kFlushBytes = std::size_t{1} << 20;

  OutputFile& file_;
  unsigned word_bytes_;
  ByteBuffer pending_;
};

// Lays the BWT out in groups: a pair of sides with the letter counts at its midpoint or, for
// Bowtie 2, one side with the counts at its start.
class SideWriter {
 public:
  SideWriter(const Transform& transform, const IndexShape& shape)
      : transform_(transform),
        shape_(shape),
        layout_(layout_of(shape)),
        side_words_(layout_.side_rows() / kWordBases) {}

  void write(OutputFile& file, std::uint64_t text_size, unsigned threads) {
    const unsigned sides = layout_.group_sides();
    const std::uint64_t groups = layout_.group_count(text_size);
    const std::uint64_t slab_groups = kTaskGroups * std::min(threads, kMostTasks);
    for (std::uint64_t first = 0; first < groups; first += slab_groups) {
      const std::uint64_t count = std::min(slab_groups, groups - first);
      slab_.resize(count * layout_.group_bytes());
      tallies_.resize(sides * count);
      parallel_for((count + kTaskGroups - 1) / kTaskGroups, threads, [&](std::size_t task) {
        with_fast_popcount([&] {
          const std::uint64_t end = sides * std::min(count, (task + 1) * kTaskGroups);
          for (std::uint64_t side = sides * task * kTaskGroups; side < end; ++side) {
            tallies_[side] =
                fill_side(sides * first + side, slab_.data() + side * layout_.side_bytes());
          }
        });
      });
      store_counts();
      file.write(slab_.view());
    }
  }

  // After `write`. The filler of the last group counts as A.
  [[nodiscard]] const LetterCounts& totals() const { return totals_; }

 private:
  static constexpr std::uint64_t kTaskGroups = 16384;
  static constexpr unsigned kMostTasks = 8;

  using Tally = std::array<std::uint16_t, 4>;

  // Even sides run backwards from the pair's midpoint.
  Tally fill_side(std::uint64_t side, char* destination) const {
    constexpr std::uint64_t kLowBits = 0x5555555555555555;
    const auto* bwt = reinterpret_cast<const std::uint64_t*>(transform_.bwt.data());
    const std::uint64_t bwt_words = transform_.bwt.size() / sizeof *bwt;
    auto* words = reinterpret_cast<std::uint64_t*>(destination);
    Tally tally{};
    for (unsigned slot = 0; slot < side_words_; ++slot) {
      const std::uint64_t index = side * side_words_ + slot;
      const std::uint64_t word = index < bwt_words ? bwt[index] : 0;
      tally[1] += std::popcount(word & ~word >> 1 & kLowBits);
      tally[2] += std::popcount(~word & word >> 1 & kLowBits);
      tally[3] += std::popcount(word & word >> 1 & kLowBits);
      if (side % 2 == 0 && !layout_.bowtie2) {
        words[side_words_ - 1 - slot] = fasta::reverse_bases(word);
      } else {
        words[slot] = word;
      }
    }
    const bool has_marker =
        transform_.marker_row - side * layout_.side_rows() < layout_.side_rows();
    tally[0] = layout_.side_rows() - tally[1] - tally[2] - tally[3] - (has_marker ? 1 : 0);
    return tally;
  }

  void store_counts() {
    for (std::uint64_t side = 0; side < tallies_.size(); ++side) {
      for (unsigned letter = 0; letter < 4; ++letter) {
        char* counts = slab_.data() + side * layout_.side_bytes() + layout_.side_rows() / 4;
        if (layout_.bowtie2) shape_.store_word(counts, letter, totals_[letter]);
        totals_[letter] += tallies_[side][letter];
      }
      if (side % 2 != 0 || layout_.bowtie2) continue;
      for (unsigned letter = 0; letter < 4; ++letter) {
        char* start = slab_.data() + (side + letter / 2) * layout_.side_bytes();
        shape_.store_word(start + layout_.side_rows() / 4, letter % 2, totals_[letter]);
      }
    }
  }

  const Transform& transform_;
  IndexShape shape_;
  IndexLayout layout_;
  unsigned side_words_;
  ByteBuffer slab_;
  std::vector<Tally> tallies_;
  LetterCounts totals_{};
};

void write_header(FieldWriter& out, const fasta::Reference& reference, const IndexShape& shape,
                  bool whole_mirror) {
  out.i32(kEndianMark);
  out.word(reference.text.size());
  out.i32(layout_of(shape).line_rate());
  out.i32(shape.bowtie2 ? 2 : 1);  // lines per side
  out.i32(shape.offset_rate);
  out.i32(shape.ftab_bases);
  out.i32(-kFlagAlways - (whole_mirror ? kFlagWholeMirror : 0));
  out.word(reference.sequences.size());
  for (const fasta::Sequence& sequence : reference.sequences) out.word(sequence.length);
  out.word(reference.fragments.size());
  const std::size_t count = reference.fragments.size();
  for (std::size_t i = 0; i < count; ++i) {
    const fasta::Fragment& fragment = reference.fragments[whole_mirror ? count - 1 - i : i];
    const std::uint64_t mirror_start =
        i == 0 ? 0 : reference.text.size() - reference.fragments[count - i].text_start;
    out.word(whole_mirror ? mirror_start : fragment.text_start);
    out.word(fragment.sequence);
    out.word(fragment.sequence_start);
  }
}

void write_first_rows(FieldWriter& out, const LetterCounts& totals, std::uint64_t text_size) {
  out.word(0);
  out.word(text_size - totals[3] - totals[2] - totals[1]);
  out.word(text_size - totals[3] - totals[2]);
  out.word(text_size - totals[3]);
  out.word(text_size);
}

// ftab and eftab. Suffixes too short for a k-mer sort after the rows of the k-mer that they are
// counted under, and the next entry skips them by an escape.
void write_lookup_tables(FieldWriter& out, const PackedText& text,
                         const std::vector<std::uint64_t>& counts, unsigned bases) {
  std::map<std::uint64_t, unsigned> short_counts;
  for (std::uint64_t length = 1; length < bases && length <= text.size(); ++length) {
    ++short_counts[kmer_at(text.words(), text.size() - length, bases)];
  }
  std::vector<std::uint64_t> escapes;
  const auto write_entry = [&](std::uint64_t low, std::uint64_t high) {
    out.word(low == high ? low : ~(escapes.size() / 2));
    if (low != high) escapes.insert(escapes.end(), {low, high});
  };
  std::uint64_t row = 0;
  std::uint64_t past_long_rows = 0;
  auto next_short = short_counts.begin();
  for (std::uint64_t kmer = 0; kmer < counts.size(); ++kmer) {
    std::uint64_t long_rows = counts[kmer];
    if (next_short != short_counts.end() && next_short->first == kmer) {
      long_rows -= next_short++->second;
    }
    write_entry(past_long_rows, long_rows > 0 ? row : past_long_rows);
    if (long_rows > 0) past_long_rows = row + long_rows;
    row += counts[kmer];
  }
  write_entry(past_long_rows, text.size() + 1);
  escapes.resize(2 * bases);
  for (const std::uint64_t escape : escapes) out.word(escape);
}

}  // namespace

void write_stretches(OutputFile& file, const fasta::Reference& reference, const IndexShape& shape) {
  FieldWriter out(file, shape);
  out.i32(kEndianMark);
  out.word(reference.stretches.size());
  for (const Stretch& stretch : reference.stretches) {
    out.word(stretch.gaps);
    out.word(stretch.bases);
    out.integer(stretch.starts_sequence ? 1 : 0, 1);
  }
  out.flush();
}

void write_text(OutputFile& file, const PackedText& text) {
  const auto* bytes = reinterpret_cast<const char*>(text.words());
  file.write({bytes, text.size() / 4});
  if (const unsigned rest = text.size() % 4; rest > 0) {
    const auto last = static_cast<char>(bytes[text.size() / 4] & ((1 << 2 * rest) - 1));
    file.write({&last, 1});
  }
}

void write_bwt_file(OutputFile& file, const fasta::Reference& reference, const PackedText& text,
                    const Transform& transform, const IndexShape& shape, bool mirror,
                    unsigned threads) {
  FieldWriter out(file, shape);
  write_header(out, reference, shape, mirror && shape.bowtie2);
  out.flush();
  SideWriter sides(transform, shape);
  sides.write(file, text.size(), threads);
  out.word(transform.marker_row);
  write_first_rows(out, sides.totals(), text.size());
  write_lookup_tables(out, text, transform.kmer_counts, shape.ftab_bases);
  for (const fasta::Sequence& sequence : reference.sequences) {
    out.bytes(sequence.name);
    out.bytes("\n");
  }
  out.integer(0, 1);
  out.flush();
}

void write_samples(OutputFile& file, const Transform& transform) {
  file.write({reinterpret_cast<const char*>(&kEndianMark), sizeof kEndianMark});
  file.write(transform.samples.view());
}

}  // namespace gpualign::build
