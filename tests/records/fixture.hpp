// Drives a run's outputs in a scratch folder, and reads its files back with htslib.
#pragma once

#include <gmock/gmock.h>
#include <htslib/bgzf.h>
#include <htslib/sam.h>

#include <deque>
#include <functional>

#include "aligners/bowtie1/formatter.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::testing {

using namespace bowtie1;

struct Printer {
  void add_alignment(OutputPiece& piece, const ReadView& read, const Alignment& alignment,
                     const HitOrdinal& ordinal) const {
    formatter->add_single(piece, {read, alignment}, ordinal);
  }
  void add_pair(OutputPiece& piece, const ReadView& mate1, const ReadView& mate2,
                const Alignment& upstream, const Alignment& downstream,
                const HitOrdinal& ordinal) const {
    const auto placed = [&](const Alignment& at) {
      return PlacedRead{at.mate == 0 ? mate1 : mate2, at};
    };
    formatter->add_pair(piece, placed(upstream), placed(downstream), ordinal);
  }
  void end_read(OutputPiece& piece, const ReadView& read, const ReadView* mate2,
                ReadFate fate) const {
    formatter->end_read(piece, read, mate2, fate);
  }

  std::unique_ptr<Formatter> formatter;
};

class OutputTest : public ::testing::Test {
 protected:
  using Fill = std::function<void(const Printer&, OutputPiece&)>;

  // Each text gets a buffer of its own, so that ASan sees any read past the slack.
  ReadView read(std::string_view name, std::string_view bases, std::string_view qualities) {
    const auto keep = [this](std::string_view text) {
      buffers_.emplace_back().reserve(text.size());
      buffers_.back().append(text);
      return buffers_.back().view();
    };
    return {keep(name), keep(bases), keep(qualities), keep("<" + std::string(name) + ">")};
  }

  // Gives the bytes of the output.
  std::string run(const std::string& name, OutputFormat format, const Fill& fill) {
    options.output.path = folder.path(name);
    options.output.format = format;
    const auto compressor = make_cpu_block_compressor(-1);
    Outputs output(options.input, options.output, references, options.threads, *compressor);
    OutputPiece piece;
    fill({make_formatter(options, output)}, piece);
    EXPECT_EQ(piece.filled_bytes(), piece.size());
    output.prepare(piece);
    output.write(piece);
    EXPECT_EQ(piece.filled_bytes(), 0U);
    output.finish();
    output.commit();
    warnings = output.warnings();
    return folder.read(name);
  }

  std::string native(const Fill& fill) { return run("out.txt", OutputFormat::kNative, fill); }

  std::string sam_records(const Fill& fill) {
    const std::string text = run("out.sam", OutputFormat::kSam, fill);
    return text.substr(text.find('\n', text.find("@PG")) + 1);
  }

  // As sam_records, having checked that htslib reads the SAM and the BAM as these very records.
  std::string checked_records(const Fill& fill) {
    run("out.bam", OutputFormat::kBam, fill);
    std::string records = sam_records(fill);
    std::vector<int> sam_bins;
    std::vector<int> bam_bins;
    EXPECT_EQ(read_back("out.sam", sam_bins), records);
    EXPECT_EQ(read_back("out.bam", bam_bins), records);
    EXPECT_EQ(bam_bins, sam_bins);
    return records;
  }

  [[nodiscard]] std::string read_back(const std::string& name, std::vector<int>& bins) const {
    const std::unique_ptr<samFile, int (*)(samFile*)> file(sam_open(folder.path(name).c_str(), "r"),
                                                           hts_close);
    const std::unique_ptr<sam_hdr_t, void (*)(sam_hdr_t*)> header(sam_hdr_read(file.get()),
                                                                  sam_hdr_destroy);
    if (!header || sam_hdr_count_lines(header.get(), "PG") != 1) return "bad header";
    const std::unique_ptr<bam1_t, void (*)(bam1_t*)> record(bam_init1(), bam_destroy1);
    std::string text;
    int status = 0;
    while ((status = sam_read1(file.get(), header.get(), record.get())) >= 0) {
      kstring_t line = KS_INITIALIZE;
      EXPECT_GT(sam_format1(header.get(), record.get(), &line), 0);
      text.append(line.s, line.l).append("\n");
      ks_free(&line);
      bins.push_back(record->core.bin);
    }
    return status == -1 ? text : "bad record";
  }

  [[nodiscard]] std::string inflate(const std::string& name) const {
    const std::unique_ptr<BGZF, int (*)(BGZF*)> file(bgzf_open(folder.path(name).c_str(), "r"),
                                                     bgzf_close);
    EXPECT_EQ(bgzf_check_EOF(file.get()), 1) << name;
    std::string text(1 << 22, '\0');
    text.resize(bgzf_read(file.get(), text.data(), text.size()));
    return text;
  }

  ScratchFolder folder;
  AlignOptions options;
  std::vector<Reference> references{{"chrA first", 2'000'000'000}, {"chrB", 500}};
  std::vector<std::string> warnings;

 private:
  std::deque<ByteBuffer> buffers_;
};

}  // namespace gpualign::testing
