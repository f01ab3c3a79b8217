#include "index/cross_check.hpp"

#include <algorithm>

#include "index/bwt_reader.hpp"

namespace gpualign {
namespace {

using std::uint64_t;

constexpr uint64_t kProbes = 12;
constexpr uint64_t kProbeLetters = 32;
constexpr uint64_t kMaxWalk = 256;

[[noreturn]] void refuse_pair(const IndexFile& file, const IndexFile& other) {
  file.refuse("is damaged or from another build than " + other.path());
}

// A sampled row and the text offset that the .2 file gives for it.
struct Probe {
  uint64_t row;
  uint64_t offset;
};

class HalfChecker {
 public:
  HalfChecker(const IndexHalf& half, IndexLayout layout)
      : half_(half), word_bytes_(layout.word_bytes()), bwt_(half, layout) {}

  [[nodiscard]] std::vector<Probe> probes() const {
    std::vector<Probe> probes;
    const uint64_t count = std::min(kProbes, half_.sample_count());
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t row = half_.sample_count() * (2 * i + 1) / (2 * count) << half_.sample_shift;
      probes.push_back({row, sample_of(row)});
    }
    return probes;
  }

  // A walk from one sampled row must reach the next at the right offset.
  void check_samples() const {
    for (auto [row, offset] : probes()) {
      for (uint64_t steps = 0; steps < kMaxWalk; ++steps, --offset) {
        if ((row == half_.dollar_row) != (offset == 0)) refuse_samples();
        if (offset == 0) break;
        if (steps > 0 && row % (uint64_t{1} << half_.sample_shift) == 0) {
          if (sample_of(row) != offset) refuse_samples();
          break;
        }
        const BwtReader::RowFacts facts = bwt_.read_row(row);
        row = facts.next_rows[facts.letter];
      }
    }
  }

  // Up to `count` letters before the suffix of `row`, the nearest first.
  [[nodiscard]] std::vector<unsigned> letters_before(uint64_t row, uint64_t count) const {
    std::vector<unsigned> letters;
    while (letters.size() < count && row != half_.dollar_row) {
      const BwtReader::RowFacts facts = bwt_.read_row(row);
      letters.push_back(facts.letter);
      row = facts.next_rows[facts.letter];
    }
    return letters;
  }

  [[nodiscard]] bool holds(const std::vector<unsigned>& letters) const {
    uint64_t top = 0;
    uint64_t end = half_.text_length + 1;
    for (auto letter = letters.rbegin(); letter != letters.rend(); ++letter) {
      top = bwt_.read_row(top).next_rows[*letter];
      end = bwt_.read_row(end).next_rows[*letter];
    }
    return top < end;
  }

 private:
  [[nodiscard]] uint64_t sample_of(uint64_t row) const {
    uint64_t offset = 0;
    half_.sample_file.read(IndexHalf::kSampleOffset + (row >> half_.sample_shift) * word_bytes_,
                           &offset, word_bytes_);
    if (offset > half_.text_length) refuse_samples();
    return offset;
  }

  [[noreturn]] void refuse_samples() const { refuse_pair(half_.sample_file, half_.bwt_file); }

  const IndexHalf& half_;
  unsigned word_bytes_;
  BwtReader bwt_;
};

bool text_has(const IndexFile& text, uint64_t end, const std::vector<unsigned>& letters_before) {
  return std::ranges::all_of(letters_before, [&](unsigned letter) {
    unsigned char packed = 0;
    text.read(--end / 4, &packed, 1);
    return (packed >> end % 4 * 2 & 3U) == letter;
  });
}

}  // namespace

void cross_check(const IndexFiles& index) {
  const HalfChecker forward(index.forward, index.layout);
  forward.check_samples();
  if (index.mirror) HalfChecker(*index.mirror, index.layout).check_samples();
  for (const auto [row, offset] : forward.probes()) {
    const Fragment& fragment =
        *(std::ranges::upper_bound(index.fragments, offset, {}, &Fragment::text_start) - 1);
    const std::vector<unsigned> letters =
        forward.letters_before(row, std::min(kProbeLetters, offset - fragment.text_start));
    if (index.mirror && !HalfChecker(*index.mirror, index.layout).holds(letters)) {
      refuse_pair(index.mirror->bwt_file, index.forward.bwt_file);
    }
    if (index.text && !text_has(*index.text, offset, letters)) {
      refuse_pair(*index.text, index.forward.bwt_file);
    }
  }
}

}  // namespace gpualign
