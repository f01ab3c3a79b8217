#include "reads/encodings.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

#include "base/text.hpp"
#include "reads/faults.hpp"

namespace gpualign::reads {
namespace {

constexpr int kPhred33Zero = 33;
constexpr int kPhred64Zero = 64;
constexpr int kLastAscii = 127;
constexpr int kMaxIntegerQuality = 93;
constexpr std::string_view kSeparators = " \t\r\n";

// Solexa scores are log odds; from 10 up they round to the Phred score.
int phred_from_solexa(int score) {
  if (score >= 10) return score;
  return static_cast<int>(std::lround(10 * std::log10(1 + std::pow(10.0, score / 10.0))));
}

// Removes and gives the first blank-separated word; empty when none is left.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kSeparators));
  text.remove_prefix(word.size());
  return word;
}

// Letters on both sides of a separator would be joined into one read. Blanks may group bases.
bool has_two_columns_of_letters(std::string_view line) {
  const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0; };
  line = {std::ranges::find_if(line, is_letter), line.end()};
  const std::string_view rest = line.substr(std::min(line.find_first_of("\t,; "), line.size()));
  if (std::ranges::none_of(rest, is_letter)) return false;
  return line.find_first_not_of("ACGTUNacgtun \r") != std::string_view::npos;
}

}  // namespace

bool is_colorspace(std::string_view sequence) {
  constexpr std::size_t kLeastColors = 10;
  if (is_bases(sequence.substr(0, 1))) sequence.remove_prefix(1);
  return sequence.size() >= kLeastColors &&
         sequence.find_first_not_of("0123.") == std::string_view::npos &&
         sequence.find_first_not_of('.') != std::string_view::npos;
}

BaseDecoder::BaseDecoder(const InputOptions& options) : format_(options.format) {
  // Bowtie drops whatever is no letter. These can only be damage, or the start of another record.
  std::fill_n(table_.begin(), ' ', kRefused);
  table_['>'] = table_['@'] = kRefused;
  for (const char blank : std::string_view("\t\n\v\f\r")) table_[blank] = kDropped;

  const auto map_letter = [this](char letter, char base) {
    table_[letter] = table_[letter - 'A' + 'a'] = base;
  };
  for (char letter = 'A'; letter <= 'Z'; ++letter) map_letter(letter, 'N');
  for (const char base : std::string_view("ACGT")) map_letter(base, base);
  if (!options.bowtie2) map_letter('U', 'T');
  if (is_fastq(format_) || is_fasta(format_) || format_ == ReadFormat::kQseq) table_['.'] = 'N';

  for (const char byte : kGapLetters) is_usual_[byte] = is_base(byte);
  for (const char byte : std::string_view("ACGTUacgtu \t\r\n")) is_usual_[byte] = true;
  is_usual_['U'] = is_usual_['u'] = !options.bowtie2;
  is_usual_['.'] = is_base('.');
}

std::size_t BaseDecoder::count(std::string_view text) const {
  return std::count_if(text.begin(), text.end(), [this](char byte) { return is_base(byte); });
}

char* BaseDecoder::decode(std::string_view text, char* out) const {
  if (is_colorspace(text)) throw RecordFault(kColorspaceAdvice);
  if (format_ == ReadFormat::kRaw && has_two_columns_of_letters(text)) {
    throw RecordFault("'" + excerpt(text) +
                      "' has more than one column, and -r takes a bare sequence on each line; cut "
                      "out that column");
  }
  char previous = 0;
  for (const char byte : text) {
    if (is_base(byte)) {
      *out++ = meaning(byte);
    } else if (meaning(byte) == kRefused) {
      throw RecordFault("the sequence holds " + describe_byte(byte));
    } else if (is_line_end(previous) && (byte == ';' || byte == '#')) {
      throw RecordFault("a comment line stands in the sequence");
    } else if (is_line_end(previous) && byte == '+') {
      throw RecordFault(
          "a '+' line follows the sequence, as in FASTQ; remove it and the qualities, or start "
          "each record with '@' and leave out -f");
    }
    previous = byte;
  }
  return out;
}

char BaseDecoder::first_oddity(std::string_view text) const {
  const auto odd =
      std::ranges::find_if(text, [this](unsigned char byte) { return !is_usual_[byte]; });
  return odd == text.end() ? '\0' : *odd;
}

QualityDecoder::QualityDecoder(QualityScale scale, bool integers)
    : scale_(scale), integers_(integers), native_(scale == QualityScale::kPhred33 && !integers) {
  const int first = scale == QualityScale::kPhred64 ? kPhred64Zero : kPhred33Zero;
  for (int byte = first; byte <= kLastAscii; ++byte) {
    const int phred =
        scale == QualityScale::kSolexa ? phred_from_solexa(byte - kPhred64Zero) : byte - first;
    table_[byte] = static_cast<char>(kPhred33Zero + phred);
  }
}

std::size_t QualityDecoder::count(std::string_view line) const {
  if (!integers_) return line.size();
  std::size_t words = 0;
  while (!take_word(line).empty()) ++words;
  return words;
}

char* QualityDecoder::decode(std::string_view text, char* out) const {
  if (integers_) return decode_integers(text, out);
  for (const char byte : text) {
    if (const char quality = table_[static_cast<unsigned char>(byte)]; quality != 0) {
      *out++ = quality;
    } else if (!is_line_end(byte)) {
      refuse(text, byte);
    }
  }
  return out;
}

std::string_view QualityDecoder::encoded_default() const {
  if (integers_) return "40 ";
  return scale_ == QualityScale::kPhred33 ? "I" : "h";
}

char* QualityDecoder::decode_integers(std::string_view text, char* out) const {
  for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
    int score = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), score);
    if (error != std::errc() || end != word.data() + word.size()) {
      throw RecordFault("the quality '" + excerpt(word) +
                        "' is not a number, as --integer-quals requires");
    }
    if (scale_ == QualityScale::kSolexa) score = phred_from_solexa(score);
    if (score < 0) {
      throw RecordFault(
          fmt::format("the quality {} is negative; for Solexa scores add --solexa-quals", score));
    }
    *out++ = static_cast<char>(kPhred33Zero + std::min(score, kMaxIntegerQuality));
  }
  return out;
}

void QualityDecoder::refuse(std::string_view text, char byte) const {
  std::string cause = "the qualities hold " + describe_byte(byte);
  if (byte == ' ' && text.find_first_not_of("0123456789- \r\n") == std::string_view::npos) {
    cause += "; if they are numbers, add --integer-quals";
  } else if (byte >= kPhred33Zero && static_cast<unsigned char>(byte) < kPhred64Zero) {
    cause += ", which is not Phred+64; if they are Phred+33, leave out --phred64-quals";
  }
  throw RecordFault(cause);
}

}  // namespace gpualign::reads
