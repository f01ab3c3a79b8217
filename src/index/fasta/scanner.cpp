#include "index/fasta/scanner.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"

namespace gpualign::fasta {
namespace {

// Classes 0 to 3 are the bases' codes.
enum ByteClass : std::uint8_t { kGap = 4, kBlank, kLineEnd, kHeaderMark, kStray };

constexpr std::array<std::uint8_t, 256> kClasses = [] {
  std::array<std::uint8_t, 256> classes{};
  classes.fill(kStray);
  const auto assign = [&](std::string_view bytes, std::uint8_t byte_class) {
    for (const char byte : bytes) classes[static_cast<unsigned char>(byte)] = byte_class;
  };
  assign("Aa", 0);
  assign("Cc", 1);
  assign("Gg", 2);
  assign("TtUu", 3);
  assign(kGapLetters, kGap);
  assign(" \t\r\v\f", kBlank);
  assign("\n", kLineEnd);
  assign(">", kHeaderMark);
  return classes;
}();

unsigned class_of(char byte) {
  return kClasses[static_cast<unsigned char>(byte)];
}

class Scanner {
 public:
  Scanner(std::string_view slice, ScannedSlice& result)
      : next_(slice.data()), end_(next_ + slice.size()), result_(result) {}

  void run(bool starts_in_header) {
    if (starts_in_header) take_name();
    while (next_ != end_) {
      switch (class_of(*next_)) {
        case kGap: take_gaps(); break;
        case kLineEnd: ++result_.line_ends; [[fallthrough]];
        case kBlank: ++next_; break;
        case kHeaderMark:
          take(Token::Kind::kHeader, next_ + 1);
          take_name();
          break;
        case kStray: take(Token::Kind::kStrayByte, next_ + 1); return;
        default: take_bases();
      }
    }
  }

 private:
  // Runs that only blanks and line ends separate become one token.
  void take(Token::Kind kind, const char* token_end) {
    const auto size = static_cast<std::uint32_t>(token_end - next_);
    if (!result_.tokens.empty() && result_.tokens.back().kind == kind) {
      result_.tokens.back().size += size;
    } else {
      result_.tokens.push_back({kind, result_.line_ends, size, next_});
    }
    next_ = token_end;
  }

  void take_name() {
    take(Token::Kind::kName,
         std::find_if(next_, end_, [](char c) { return c == '\n' || c == '\r'; }));
  }

  void take_gaps() { take(Token::Kind::kGaps, std::find_if_not(next_, end_, is_gap)); }

  void take_bases() {
    const char* letter = next_;
    for (unsigned count = kWordBases; count == kWordBases;) {
      const unsigned limit = std::min<std::size_t>(end_ - letter, kWordBases);
      std::uint64_t word = 0;
      for (count = 0; count < limit; ++count) {
        const std::uint64_t code = class_of(letter[count]);
        if (code >= kGap) break;
        word |= code << 2 * count;
      }
      if (count > 0) result_.bases.append_word(word, count);
      letter += count;
    }
    take(Token::Kind::kBases, letter);
  }

  const char* next_;
  const char* end_;
  ScannedSlice& result_;
};

}  // namespace

void scan_slice(std::string_view slice, bool starts_in_header, ScannedSlice& result) {
  result.tokens.clear();
  result.bases.clear();
  result.bases.reserve(slice.size());
  result.line_ends = 0;
  Scanner(slice, result).run(starts_in_header);
  result.bases.seal();
}

bool ends_in_header(std::string_view slice, bool starts_in_header) {
  for (const char line_end : {'\n', '\r'}) {
    if (const void* last = memrchr(slice.data(), line_end, slice.size())) {
      slice.remove_prefix(static_cast<const char*>(last) - slice.data());
      starts_in_header = false;
    }
  }
  return starts_in_header || slice.find('>') != std::string_view::npos;
}

bool is_gap(char letter) {
  return class_of(letter) == kGap;
}

}  // namespace gpualign::fasta
