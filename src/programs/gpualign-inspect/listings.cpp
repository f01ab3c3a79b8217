#include "programs/gpualign-inspect/listings.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <string>

#include "base/byte_buffer.hpp"
#include "index/file_parts.hpp"

namespace gpualign::inspect {
namespace {

class FastaWriter {
 public:
  FastaWriter(OutputFile& out, std::uint64_t line_width) : out_(out), line_width_(line_width) {}

  void header(const std::string& name) {
    end_line();
    pending_.append(">" + name + "\n");
  }

  // Appends letter(0) .. letter(count - 1).
  template <typename Letter>
  void letters(std::uint64_t count, Letter letter) {
    for (std::uint64_t done = 0; done < count;) {
      const std::uint64_t step = std::min({count - done, line_width_ - column_, kFlushBytes});
      char* next = pending_.room(step);
      for (const std::uint64_t end = done + step; done < end; ++done) *next++ = letter(done);
      pending_.end_at(next);
      column_ += step;
      if (column_ == line_width_) end_line();
      if (pending_.size() >= kFlushBytes) flush();
    }
  }
  void gaps(std::uint64_t count) {
    letters(count, [](std::uint64_t) { return 'N'; });
  }

  void finish() {
    end_line();
    flush();
  }

 private:
  static constexpr std::uint64_t kFlushBytes = std::uint64_t{1} << 20;

  void end_line() {
    if (column_ > 0) pending_.append("\n");
    column_ = 0;
  }
  void flush() {
    out_.write(pending_.view());
    pending_.clear();
  }

  OutputFile& out_;
  std::uint64_t line_width_;
  std::uint64_t column_ = 0;
  ByteBuffer pending_;
};

std::string field(const std::string& name, std::uint64_t value) {
  return fmt::format("{}\t{}\n", name, value);
}

std::int32_t flags_of(const IndexHalf& half) {
  return kFlagAlways + (half.whole_mirror ? kFlagWholeMirror : 0);
}

std::string list_stretches(const std::vector<Stretch>& stretches) {
  std::string list = "RefRecords:\n";
  for (const Stretch& stretch : stretches) {
    list += fmt::format("{:d}\t({}, {})\n", stretch.starts_sequence, stretch.gaps, stretch.bases);
  }
  return list;
}

}  // namespace

void print_names(OutputFile& out, const IndexFiles& index) {
  std::string names;
  for (const Reference& reference : index.references) names += reference.name + "\n";
  out.write(names);
}

void print_summary(OutputFile& out, const IndexFiles& index) {
  std::string summary = fmt::format("SA-Sample\t1 in {}\n", 1ULL << index.forward.sample_shift);
  summary += field("FTab-Chars", index.forward.ftab_chars);
  for (std::size_t i = 0; i < index.references.size(); ++i) {
    const Reference& reference = index.references[i];
    summary += fmt::format("Sequence-{}\t{}\t{}\n", i + 1, reference.name, reference.length);
  }
  out.write(summary);
}

void print_long_summary(OutputFile& out, const IndexFiles& index, const IndexFile& gap_records) {
  const IndexHalf& mirror = index.mirror.value();
  std::uint64_t with_bases = 0;
  for (std::size_t i = 0; i < index.fragments.size(); ++i) {
    if (i == 0 || index.fragments[i].reference != index.fragments[i - 1].reference) ++with_bases;
  }
  const std::uint64_t count = index.references.size();
  out.write(field("Flags", flags_of(index.forward)) + field("Reverse flags", flags_of(mirror)) +
            field("Concat then reverse", mirror.whole_mirror ? 1 : 0) +
            field("Reverse then concat", mirror.whole_mirror ? 0 : 1) + field("nPat", count) +
            field("refnames.size()", count) + field("refs.numRefs()", count) +
            field("refs.numNonGapRefs()", with_bases));
  print_summary(out, index);
  out.write(list_stretches(read_stretches(gap_records, index.layout)));
}

void print_bowtie2_summary(OutputFile& out, const IndexFiles& index) {
  const IndexHalf& mirror = index.mirror.value();
  out.write(field("Flags", flags_of(index.forward)) + field("Reverse flags", flags_of(mirror)) +
            field("2.0-compatible", mirror.whole_mirror ? 1 : 0));
  print_summary(out, index);
}

void print_fasta(OutputFile& out, const IndexFiles& index, std::string_view text,
                 std::uint64_t line_width, bool with_baseless) {
  FastaWriter writer(out, line_width);
  std::size_t next = 0;
  for (std::size_t id = 0; id < index.references.size(); ++id) {
    const bool has_bases = next < index.fragments.size() && index.fragments[next].reference == id;
    if (!has_bases && !with_baseless) continue;
    writer.header(index.references[id].name);
    std::uint64_t position = 0;
    for (; next < index.fragments.size() && index.fragments[next].reference == id; ++next) {
      const Fragment fragment = index.fragments[next];
      const std::uint64_t length = index.fragment_end(next) - fragment.text_start;
      writer.gaps(fragment.reference_start - position);
      writer.letters(length, [text, fragment](std::uint64_t i) {
        const std::uint64_t offset = fragment.text_start + i;
        return "ACGT"[text[offset / 4] >> (offset % 4 * 2) & 3];
      });
      position = fragment.reference_start + length;
    }
    writer.gaps(index.references[id].length - position);
  }
  writer.finish();
}

}  // namespace gpualign::inspect
