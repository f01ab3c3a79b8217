// Any bytes give valid reads or an InputError, and the same whatever the batch size.
#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "reads/drain.hpp"
#include "support/scratch_folder.hpp"

namespace {

using namespace gpualign;

void require(bool holds) {
  if (!holds) std::abort();
}

void check_promises(const ReadBatch& batch) {
  require(batch.size() > 0);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    for (unsigned mate = 0; mate <= (batch.is_pair(i) ? 1U : 0U); ++mate) {
      const ReadView read = batch.read(i, mate);
      require(read.bases.size() <= kMaxReadLength && read.bases.size() == read.qualities.size());
      require(read.bases.find_first_not_of("ACGTN") == std::string_view::npos);
      for (const unsigned char quality : read.qualities) require(quality >= 33 && quality <= 127);
      require(!batch.is_pair(i) || read.name.ends_with(mate == 0 ? "/1" : "/2"));
      require(read.record.ends_with('\n') || read.record.ends_with('\r'));
    }
  }
}

}  // namespace

// The first four bytes choose the options; the rest is the input.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kOptionBytes = 4;
  if (size < kOptionBytes) return 0;
  std::string_view text(reinterpret_cast<const char*>(data) + kOptionBytes, size - kOptionBytes);

  InputOptions options;
  options.format = static_cast<ReadFormat>((data[0] & 15) % 7);
  options.quality_scale = static_cast<QualityScale>((data[1] & 3) % 3);
  options.integer_qualities = (data[1] & 4) != 0;
  options.trim5 = data[1] >> 3 & 3;
  options.trim3 = data[1] >> 5;
  options.skip = data[2] & 3;
  if (data[2] >> 2 != 0) options.up_to = data[2] >> 2;
  options.window_length = 1 + (data[3] & 7);
  options.window_step = 1 + (data[3] >> 3 & 7);

  static const testing::ScratchFolder folder;
  const auto entry = [&](const std::string& name, std::string_view content) {
    const bool is_sequence = options.format == ReadFormat::kCommandLine;
    return is_sequence ? std::string(content) : folder.write(name, content);
  };
  if ((data[0] & 16) != 0) {
    options.mates = {entry("mates", text.substr(text.size() / 2))};
    text = text.substr(0, text.size() / 2);
  }
  options.reads = {entry("reads", text)};

  const testing::Drained whole = testing::drain(options, 4096, check_promises);
  const testing::Drained pieces = testing::drain(options, 1 + (data[3] >> 6), check_promises);
  require(whole.error.empty() == pieces.error.empty());
  if (whole.error.empty()) {
    require(whole.reads == pieces.reads && whole.records == pieces.records &&
            whole.mate_records == pieces.mate_records && whole.warnings == pieces.warnings);
  }
  return 0;
}
