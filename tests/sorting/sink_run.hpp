// Runs a RecordSink on SAM lines. htslib encodes the input and reads the output back.
#pragma once

#include <htslib/sam.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "sorting/record_sink.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::testing {

using Lines = std::vector<std::string>;  // SAM records, with blanks for tabs

template <typename T, typename Release>
auto owned(T* pointer, Release release) {
  if (pointer == nullptr) throw std::runtime_error("htslib failed");
  return std::unique_ptr<T, Release>(pointer, release);
}

class SinkRun {
 public:
  explicit SinkRun(std::uint64_t first_length = 100'000) {
    header.references = {{"a", first_length}, {"b", 1000}};
    header.text = "@HD\tVN:1.0\tSO:unsorted\n@SQ\tSN:a\tLN:" + std::to_string(first_length) +
                  "\n@SQ\tSN:b\tLN:1000\n";
    options.path = folder.path("out.bam");
    options.temporary_folder = folder.root();
    options.sort = true;
  }

  // Prepares the pieces from last to first, and writes them in order.
  void feed(const Lines& lines, std::size_t piece_records = 1000) {
    sink.reset();
    sink = std::make_unique<sorting::RecordSink>(options, header, *compressor, *key_sorter_);
    const auto parsed =
        owned(sam_hdr_parse(header.text.size(), header.text.c_str()), sam_hdr_destroy);
    std::vector<ByteBuffer> pieces(lines.size() / piece_records + 1);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      encode(lines[i], *parsed, pieces[i / piece_records]);
    }
    std::vector<sorting::PreparedPiece> prepared(pieces.size());
    for (std::size_t i = pieces.size(); i-- > 0;) sink->prepare(pieces[i], i, prepared[i]);
    for (sorting::PreparedPiece& piece : prepared) sink->write(piece);
  }

  Lines run(const Lines& lines, std::size_t piece_records = 1000) {
    feed(lines, piece_records);
    sink->finish();
    sink->commit();
    return read();
  }

  // The whole output, or one region through its index.
  [[nodiscard]] Lines read(const char* region = nullptr) const {
    const auto file = owned(hts_open(options.path.c_str(), "r"), hts_close);
    const auto names = owned(sam_hdr_read(file.get()), sam_hdr_destroy);
    const auto record = owned(bam_init1(), bam_destroy1);
    Lines lines;
    const auto keep = [&] {
      kstring_t text = KS_INITIALIZE;
      if (sam_format1(names.get(), record.get(), &text) > 0) lines.emplace_back(text.s);
      ks_free(&text);
      std::replace(lines.back().begin(), lines.back().end(), '\t', ' ');
    };
    if (region == nullptr) {
      while (sam_read1(file.get(), names.get(), record.get()) >= 0) keep();
    } else {
      const auto index = owned(sam_index_load(file.get(), options.path.c_str()), hts_idx_destroy);
      const auto query = owned(sam_itr_querys(index.get(), names.get(), region), hts_itr_destroy);
      while (sam_itr_next(file.get(), query.get(), record.get()) >= 0) keep();
    }
    return lines;
  }

  ScratchFolder folder;
  sorting::Header header;
  sorting::SinkOptions options;
  std::unique_ptr<BlockCompressor> compressor = make_cpu_block_compressor(1);

 private:
  static void encode(std::string line, sam_hdr_t& names, ByteBuffer& out) {
    using sorting::append_binary;
    std::replace(line.begin(), line.end(), ' ', '\t');
    kstring_t text{line.size(), line.size() + 1, line.data()};
    const auto record = owned(bam_init1(), bam_destroy1);
    if (sam_parse1(&text, &names, record.get()) < 0) throw std::runtime_error("bad SAM line");
    const bam1_core_t& core = record->core;
    const std::uint32_t name_bytes = core.l_qname - core.l_extranul;
    for (const std::int64_t word : std::initializer_list<std::int64_t>{
             32 + record->l_data - core.l_extranul, core.tid, core.pos,
             core.bin << 16 | core.qual << 8 | name_bytes, core.flag << 16 | core.n_cigar,
             core.l_qseq, core.mtid, core.mpos, core.isize}) {
      append_binary<std::uint32_t>(out, word);
    }
    const std::string_view data(reinterpret_cast<char*>(record->data), record->l_data);
    out.append(data.substr(0, name_bytes));
    out.append(data.substr(core.l_qname));
  }

  std::unique_ptr<sorting::KeySorter> key_sorter_ = sorting::make_cpu_key_sorter();

 public:
  std::unique_ptr<sorting::RecordSink> sink;  // last, as it uses the others
};

}  // namespace gpualign::testing
