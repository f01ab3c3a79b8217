#include "base/text.hpp"

namespace gpualign {

std::optional<std::string> why_not_sequence_text(std::string_view start) {
  struct Kind {
    std::initializer_list<std::string_view> signatures;
    const char* advice;
    std::size_t offset = 0;
  };
  const Kind kinds[] = {
      {{"BAM\1", "CRAM\2", "CRAM\3", "@HD\tVN:", "@SQ\tSN:"},
       "this is SAM, BAM or CRAM; turn it into FASTQ with `samtools fastq`, or give unaligned BAM "
       "to gpualign2 -b"},
      {{"\xFF\xFE", "\xFE\xFF"}, "this is UTF-16 text; save it as plain text (ASCII or UTF-8)"},
      {{"PK\3\4"},
       "this is a zip archive, or a Word or Excel file; unpack it, or save it as plain text"},
      {{"7z\xBC\xAF", "Rar!\x1A"}, "this is a 7z or RAR archive; unpack it first"},
      {{std::string_view("ustar\0", 6), "ustar  "},
       "this is a tar archive; unpack it first, with `tar -xf`",
       257},
      {{"\x1F\x8B", "BZh9", "\3757zXZ", "\x28\xB5\x2F\xFD"},
       "it was compressed twice; decompress it once"},
      {{"\x04\x22\x4D\x18", "\x1F\x9D"},
       "its kind of compression (lz4 or .Z) is not read; decompress it first"},
      {{"NCBI.sra"}, "this is an SRA archive; turn it into FASTQ with `fasterq-dump`"},
      {{"\x43\x27\x41\x1A"}, "this is a .2bit file; turn it into FASTA with `twoBitToFa`"},
      {{"<!DOCTYPE", "<!doctype", "<html", "<?xml"},
       "this is a web page, as a failed download leaves; fetch the file again"},
      {{"version https://git-lfs"},
       "this is a Git LFS pointer; fetch the file with `git lfs pull`"},
      {{"{\\rtf"}, "this is rich text (RTF); save it as plain text"}};
  for (const Kind& kind : kinds) {
    const std::string_view text = start.substr(std::min(kind.offset, start.size()));
    for (const std::string_view signature : kind.signatures) {
      if (text.starts_with(signature)) return kind.advice;
    }
  }
  return std::nullopt;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMostBytes = 60;
  std::string start(text.substr(0, kMostBytes));
  std::ranges::replace_if(
      start, [](char byte) { return byte != ' ' && !is_graphic(byte); }, '?');
  return text.size() > kMostBytes ? start + "..." : start;
}

std::string without_control_bytes(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' '; }, ' ');
  return text;
}

std::string describe_byte(char byte) {
  if (byte == ' ') return "a blank";
  if (byte == '\t') return "a tab";
  if (is_graphic(byte)) return {'\'', byte, '\''};
  return "byte " + std::to_string(static_cast<unsigned char>(byte));
}

std::optional<std::string> name_of_mates_file(std::string file) {
  for (const std::string_view mark : {"R1", "R2", "_1.", "_2.", ".1.", ".2."}) {
    const std::size_t at = file.rfind(mark);
    if (at != std::string::npos) return file.replace(at + 1, 1, mark[1] == '1' ? "2" : "1");
  }
  return std::nullopt;
}

std::string input_label(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace gpualign
