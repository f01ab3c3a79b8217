#include "reads/generated_text.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "reads/encodings.hpp"
#include "reads/faults.hpp"
#include "reads/input_text.hpp"
#include "reads/patient_source.hpp"
#include "reads/read_source.hpp"
#include "reads/wrong_format.hpp"

namespace gpualign::reads {
namespace {

class CommandLineText final : public GeneratedText {
 public:
  CommandLineText(std::vector<std::string> entries, const InputOptions& options)
      : entries_(std::move(entries)), qualities_(options.quality_scale, options.integer_qualities) {
    std::erase(entries_, "");
  }

  std::uint64_t stored_bytes_read() const override { return 0; }

 private:
  bool generate(std::string& lines) override {
    if (number_ == entries_.size()) return false;
    const std::string& entry = entries_[number_];
    if (entry.find_first_of("\t\r\n") != std::string::npos) {
      throw locate(RecordFault("it holds a tab or a line break"), "-c", number_ + 1, entry);
    }
    const std::string sequence = entry.substr(0, entry.find(':'));
    std::string qualities = entry.substr(std::min(sequence.size() + 1, entry.size()));
    if (qualities.empty()) {
      for (std::size_t i = 0; i < sequence.size(); ++i) qualities += qualities_.encoded_default();
    }
    lines += std::to_string(number_++) + '\t' + sequence + '\t' + qualities + '\n';
    return true;
  }

  std::vector<std::string> entries_;
  QualityDecoder qualities_;
  std::size_t number_ = 0;
};

// What each byte adds to a window; 0 for nothing. Bowtie reads windows as it reads a reference:
// ambiguity codes and '-' are N, and other letters do not count.
constexpr std::array<char, 256> kWindowBases = [] {
  std::array<char, 256> bases{};
  for (const char base : std::string_view("ACGTUacgtu")) bases[base] = base;
  for (const char code : kGapLetters) bases[code] = 'N';
  return bases;
}();

// Streams, so a sequence and its lines may have any length.
class WindowText final : public GeneratedText {
 public:
  WindowText(std::unique_ptr<ByteSource> fasta, std::string file, const InputOptions& options)
      : fasta_(std::move(fasta)),
        file_(std::move(file)),
        length_(options.window_length),
        step_(options.window_step),
        skips_u_(options.bowtie2.has_value()) {
    read_piece();
    refuse_wrong_format(file_, piece_, ReadFormat::kWindows);
  }

  std::uint64_t stored_bytes_read() const override { return fasta_.stored_bytes_read(); }
  bool may_stall() const override { return fasta_.may_stall(); }
  std::vector<std::string> warnings() const override { return fasta_.warnings(); }

 private:
  static constexpr int kEnd = -1;

  bool generate(std::string& lines) override {
    while (window_.size() < length_) {
      const int byte = next_byte();
      if (byte == kEnd) return false;
      if (byte == '>') start_sequence();
      if (skips_u_ && (byte == 'U' || byte == 'u')) continue;
      if (kWindowBases[byte] != 0 && bases_seen_++ >= window_offset_) window_ += kWindowBases[byte];
    }
    lines.append(prefix_).append(std::to_string(window_offset_)).append(1, '\t');
    lines.append(window_).append(1, '\n');
    window_.erase(0, step_);
    window_offset_ += step_;
    return true;
  }

  void start_sequence() {
    ++sequences_;
    bases_seen_ = window_offset_ = 0;
    window_.clear();
    prefix_.clear();
    int byte = next_byte();
    for (; byte != kEnd && !is_whitespace(static_cast<char>(byte)); byte = next_byte()) {
      if (prefix_.size() == kMaxReadNameBytes) {
        throw locate(name_too_long(), file_, sequences_, prefix_);
      }
      prefix_ += static_cast<char>(byte);
    }
    prefix_ += '_';
    while (byte != kEnd && !is_line_end(static_cast<char>(byte))) byte = next_byte();
  }

  int next_byte() {
    if (offset_ == piece_.size() && !fasta_.stopped()) read_piece();
    if (offset_ < piece_.size()) return static_cast<unsigned char>(piece_[offset_++]);
    fasta_.throw_any_fault();
    return kEnd;
  }

  void read_piece() {
    piece_.resize(InputText::kPieceBytes);
    piece_.resize(fasta_.read(piece_));
    offset_ = 0;
  }

  PatientSource fasta_;
  std::string file_;
  std::uint32_t length_;
  std::uint32_t step_;
  bool skips_u_;
  std::string piece_;
  std::size_t offset_ = 0;

  std::uint64_t sequences_ = 0;
  std::string prefix_;  // of the windows' names; empty before the first header
  std::uint64_t bases_seen_ = 0;
  std::uint64_t window_offset_ = 0;
  std::string window_;
};

}  // namespace

std::unique_ptr<ByteSource> command_line_text(const std::vector<std::string>& entries,
                                              const InputOptions& options) {
  return std::make_unique<CommandLineText>(entries, options);
}

std::unique_ptr<ByteSource> window_text(std::unique_ptr<ByteSource> fasta, const std::string& file,
                                        const InputOptions& options) {
  return std::make_unique<WindowText>(std::move(fasta), file, options);
}

}  // namespace gpualign::reads
