#include "sorting/bam_index.hpp"

#include <htslib/hts.h>

#include <algorithm>
#include <array>

#include "io/block_compressor.hpp"
#include "records/bam_view.hpp"

namespace gpualign::sorting {
namespace {

constexpr int kWindowBits = 14;
constexpr int kCsiDepth = 6;  // 2^32 positions
constexpr int kBlockShift = 16;

constexpr std::int64_t positions_in(int depth) {
  return std::int64_t{1} << (kWindowBits + 3 * depth);
}

}  // namespace

BamIndex::BamIndex(std::span<const Header::Reference> references) : references_(references.size()) {
  for (const Header::Reference& reference : references) {
    if (static_cast<std::int64_t>(reference.length) > positions_in(kBaiDepth)) depth_ = kCsiDepth;
  }
}

IndexSummary BamIndex::summarise(std::string_view records, std::string_view text,
                                 std::span<const std::uint32_t> block_sizes) const {
  // Until the end, offsets count plain bytes.
  IndexSummary summary;
  std::array<std::size_t, kCsiDepth + 1> latest{};  // each level's chunk, from 1
  std::size_t offset = 0;
  for (const BamView record : BamRecords(records)) {
    const std::int32_t reference = record.reference();
    if (reference < 0) break;
    const std::size_t start = offset;
    offset = text.empty() ? offset + record.size() : text.find('\n', offset) + 1;
    const auto begin = std::clamp<std::int64_t>(record.position(), 0, positions_in(depth_) - 1);
    const auto end = std::clamp(record.end(), begin + 1, positions_in(depth_));

    const auto window = static_cast<std::uint32_t>((end - 1) >> kWindowBits);
    if (summary.reaches.empty() || summary.reaches.back().reference != reference ||
        summary.reaches.back().window < window) {
      summary.reaches.push_back({reference, window, start});
    }

    int level = depth_;
    int shift = kWindowBits;
    for (; begin >> shift != (end - 1) >> shift; shift += 3) --level;
    const std::uint32_t bin = hts_bin_first(level) + (begin >> shift);
    // A gap within one block costs a reader nothing.
    IndexSummary::Chunk* chunk = latest[level] == 0 ? nullptr : &summary.chunks[latest[level] - 1];
    if (chunk != nullptr && chunk->reference == reference && chunk->bin == bin &&
        chunk->end / kBgzfPlainBytes == start / kBgzfPlainBytes) {
      chunk->end = offset;
    } else {
      summary.chunks.push_back({reference, bin, start, offset});
      latest[level] = summary.chunks.size();
    }
  }

  std::vector<std::uint64_t> block_starts{0};
  for (const std::uint32_t size : block_sizes) block_starts.push_back(block_starts.back() + size);
  const std::size_t plain_bytes = text.empty() ? records.size() : text.size();
  const auto make_virtual = [&](std::uint64_t& at) {
    at = at == plain_bytes
             ? block_starts.back() << kBlockShift
             : block_starts[at / kBgzfPlainBytes] << kBlockShift | at % kBgzfPlainBytes;
  };
  for (IndexSummary::Chunk& chunk : summary.chunks) {
    make_virtual(chunk.begin);
    make_virtual(chunk.end);
  }
  for (IndexSummary::Reach& reach : summary.reaches) make_virtual(reach.offset);
  return summary;
}

void BamIndex::add(const IndexSummary& part, std::uint64_t file_offset) {
  const std::uint64_t base = file_offset << kBlockShift;
  for (IndexSummary::Chunk chunk : part.chunks) {
    chunk.begin += base;
    chunk.end += base;
    ReferenceIndex& index = references_[chunk.reference];
    index.end = std::max(index.end, chunk.end);
    index.levels.resize(depth_ + 1);
    auto& chunks = index.levels[hts_bin_level(static_cast<int>(chunk.bin))];
    if (!chunks.empty() && chunks.back().bin == chunk.bin && chunks.back().end == chunk.begin) {
      chunks.back().end = chunk.end;
    } else {
      chunks.push_back(chunk);
    }
  }
  for (const auto& [reference, window, offset] : part.reaches) {
    std::vector<std::uint64_t>& windows = references_[reference].windows;
    if (windows.size() <= window) windows.resize(window + 1, base + offset);
  }
}

ByteBuffer BamIndex::encode(const RecordTally& tally) const {
  ByteBuffer out;
  out.append(needs_csi() ? "CSI\1" : "BAI\1");
  if (needs_csi()) {
    append_binary<std::int32_t>(out, kWindowBits);
    append_binary<std::int32_t>(out, depth_);
    append_binary<std::int32_t>(out, 0);  // no auxiliary data
  }
  append_binary<std::uint32_t>(out, references_.size());
  for (std::size_t i = 0; i < references_.size(); ++i) {
    encode_reference(references_[i], tally.counts(i), out);
  }
  append_binary(out, tally.counts(-1).mapped + tally.counts(-1).unmapped);
  return out;
}

void BamIndex::encode_reference(const ReferenceIndex& index, RecordTally::Counts counts,
                                ByteBuffer& out) const {
  const std::size_t count_at = out.size();
  std::uint32_t bins = 0;
  append_binary(out, bins);
  const auto start_bin = [&](std::uint32_t bin, std::uint64_t first_offset, std::uint32_t chunks) {
    ++bins;
    append_binary(out, bin);
    if (needs_csi()) append_binary(out, first_offset);
    append_binary(out, chunks);
  };
  for (const auto& chunks : index.levels) {
    for (auto chunk = chunks.begin(); chunk != chunks.end();) {
      const std::uint32_t bin = chunk->bin;
      const auto end =
          std::find_if(chunk, chunks.end(), [bin](const auto& other) { return other.bin != bin; });
      start_bin(bin, index.windows[hts_bin_bot(static_cast<int>(bin), depth_)], end - chunk);
      for (; chunk != end; ++chunk) append_binary(out, std::array{chunk->begin, chunk->end});
    }
  }
  if (bins > 0) {  // a bin past the last real one holds the reference's extent and counts
    start_bin(hts_bin_first(depth_ + 1) + 1, 0, 2);
    append_binary(out, std::array{index.windows[0], index.end, counts.mapped, counts.unmapped});
  }
  bam::store(out.data() + count_at, bins);
  if (needs_csi()) return;
  append_binary<std::uint32_t>(out, index.windows.size());
  for (const std::uint64_t offset : index.windows) append_binary(out, offset);
}

}  // namespace gpualign::sorting
