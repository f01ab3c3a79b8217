#include "io/format.hpp"

#include <array>
#include <string_view>

namespace gpualign::stream {
namespace {

using namespace std::string_view_literals;

struct Signature {
  Format format;
  std::string_view pattern;  // '?' stands for any byte
  // A file that ends inside the pattern, but after this many bytes, is a cut one and not text.
  std::size_t telling_bytes;
};

constexpr std::array<Signature, 6> kSignatures{{
    {Format::kGzip, "\x1f\x8b", 1},
    {Format::kBzip2, "BZh?1AY&SY", 3},
    {Format::kBzip2, "BZh?\x17rE8P\x90", 3},  // with no content
    {Format::kXz, "\3757zXZ\0"sv, 1},
    {Format::kZstd, "\x28\xb5\x2f\xfd", 2},
    {Format::kZstd, "?\x2a\x4d\x18", 4},  // a skippable frame, which pzstd writes first
}};

bool starts_with(InputFile& file, const Signature& signature) {
  for (std::size_t at = 0; at < signature.pattern.size(); ++at) {
    const std::string_view head = file.peek(at + 1);
    if (head.size() == at) return at >= signature.telling_bytes;
    if (signature.pattern[at] != '?' && signature.pattern[at] != head[at]) return false;
  }
  return true;
}

}  // namespace

Format sniff_format(InputFile& file) {
  for (const Signature& signature : kSignatures) {
    if (starts_with(file, signature)) return signature.format;
  }
  return Format::kPlain;
}

std::string format_name(Format format) {
  switch (format) {
    case Format::kGzip: return "gzip";
    case Format::kBzip2: return "bzip2";
    case Format::kXz: return "xz";
    case Format::kZstd: return "zstd";
    case Format::kPlain: break;
  }
  return "plain";
}

}  // namespace gpualign::stream
