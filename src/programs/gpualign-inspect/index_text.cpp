#include "programs/gpualign-inspect/index_text.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/popcount_dispatch.hpp"
#include "base/system.hpp"
#include "index/cross_check.hpp"
#include "index/index_image.hpp"

namespace gpualign::inspect {
namespace {

constexpr u64 kTaskSamples = 4096;

// Every row is reached once by walking back from the sampled rows, and from the last row, each as
// far as the next sampled row. So the walks are independent, and each checks where it ends.
template <typename Row>
class TextRecovery {
 public:
  TextRecovery(const IndexFiles& index, const BwtView& bwt, ByteBuffer& text)
      : index_(index), bwt_(bwt), text_(text) {}

  void run(unsigned threads) {
    const u64 size = index_.text_length();
    const u64 samples = index_.forward.sample_count();
    if (!bwt_.is_sampled(size)) walk(size, size);
    parallel_for((samples + kTaskSamples - 1) / kTaskSamples, threads, [&](std::size_t task) {
      with_fast_popcount([&] {
        const u64 end = std::min(samples, (task + 1) * kTaskSamples);
        for (u64 sample = task * kTaskSamples; sample < end; ++sample) {
          const auto row = static_cast<Row>(sample << bwt_.sample_shift);
          walk(row, *bwt_.sample_of(row));
        }
      });
    });
  }

 private:
  void walk(Row row, u64 offset) {
    if (offset > index_.text_length()) refuse();
    while (row != bwt_.dollar_row && offset > 0) {
      --offset;
      const u32 letter = BwtView::letter_of(bwt_.block_of(row), row);
      std::atomic_ref(text_.data()[offset / 4])
          .fetch_or(static_cast<char>(letter << offset % 4 * 2), std::memory_order_relaxed);
      row = bwt_.step_back(row);
      if (bwt_.is_sampled(row)) {
        if (*bwt_.sample_of(row) != offset) refuse();
        return;
      }
    }
    if (row != bwt_.dollar_row || offset > 0) refuse();
  }

  [[noreturn]] void refuse() const { index_.forward.refuse_samples(); }

  const IndexFiles& index_;
  const BwtView& bwt_;
  ByteBuffer& text_;
};

}  // namespace

ByteBuffer load_text(const IndexFiles& index, unsigned threads) {
  ByteBuffer text;
  text.resize((index.text_length() + 3) / 4);
  if (index.text) {
    cross_check(index);
    index.text->read(0, text.data(), text.size());
    return text;
  }
  std::memset(text.data(), 0, text.size());
  const HostIndex loaded(IndexImage(index), threads);
  with_row_type(index.layout.large, [&]<typename Row>(Row) {
    TextRecovery<Row>(index, loaded.view().halves[0], text).run(threads);
  });
  return text;
}

}  // namespace gpualign::inspect
