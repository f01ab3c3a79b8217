#include "pipeline/samples/table.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace gpualign::samples {
namespace {

// Room for 100,000 samples. It keeps a read file given by mistake from filling memory.
constexpr std::size_t kMaxSheetBytes = std::size_t{32} << 20;
constexpr std::array<std::string_view, 6> kBlanks = {" ",        "\t",           "\n",
                                                     "\xC2\xA0", "\xE2\x80\x8B", kByteOrderMark};

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

std::string read_bytes(const std::string& path) {
  const auto unreadable = [&] {
    return InputError(path + ": cannot read the sample sheet: " + errno_text(errno));
  };
  const std::unique_ptr<std::FILE, CloseFile> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rbe"));
  if (!file && errno == ENOMEM) throw std::bad_alloc();
  if (!file) throw unreadable();
  std::string bytes;
  std::array<char, 4096> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), size);
    if (bytes.size() > kMaxSheetBytes) {
      throw InputError(path + ": a sample sheet may hold at most " + format_bytes(kMaxSheetBytes));
    }
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return bytes;
}

void append_utf8(std::string& text, char32_t code) {
  constexpr std::array<char32_t, 4> kLeadBits = {0x00, 0xC0, 0xE0, 0xF0};
  const int trailing = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  text += static_cast<char>(kLeadBits[trailing] | code >> 6 * trailing);
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

// Excel's "Unicode Text". `bytes` starts with the byte-order mark.
std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes[0] == '\xFE' ? 0 : 1;
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + high]) << 8 |
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string with_lf_line_ends(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\r\n") result += text[at] == '\r' ? '\n' : text[at];
  }
  return result;
}

}  // namespace

std::string read_text(const std::string& path) {
  std::string text = read_bytes(path);
  if (text.starts_with("PK\x03\x04") || text.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError(path + ": this is a spreadsheet workbook; save the sheet as CSV or TSV");
  }
  if (starts_as_utf16(text)) text = from_utf16(text);
  if (text.find('\0') != std::string::npos) {
    throw InputError(path + ": this is not plain text; save the sheet as CSV or TSV, in UTF-8");
  }
  if (text.ends_with('\x1A')) text.pop_back();  // DOS's end-of-file mark
  return with_lf_line_ends(without_byte_order_mark(text));
}

bool is_utf8(std::string_view text) {
  int owed = 0;  // continuation bytes
  for (const unsigned char byte : text) {
    if (((byte & 0xC0) == 0x80) != (owed > 0)) return false;
    owed = owed > 0 ? owed - 1 : int{byte >= 0xC0} + int{byte >= 0xE0} + int{byte >= 0xF0};
  }
  return owed == 0;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : kBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

// Fed letter by letter, since libcsv neither stops after a row nor knows blanks of several bytes.
Row take_row(std::string_view& text, char delimiter) {
  Row row;
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, delimiter);
  const auto add_cell = [](void* bytes, std::size_t size, void* to) {
    static_cast<Row*>(to)->cells.emplace_back(trimmed({static_cast<char*>(bytes), size}));
  };
  const auto takes = [&](std::string_view bytes) {
    csv_set_opts(&parser, parser.quoted != 0 ? CSV_STRICT : 0);  // 5" tube is a valid cell
    const std::size_t taken =
        csv_parse(&parser, bytes.data(), bytes.size(), add_cell, nullptr, &row);
    if (csv_error(&parser) == CSV_ENOMEM) throw std::bad_alloc();
    return taken == bytes.size();
  };
  for (bool more = true; more;) {
    const auto* blank = std::ranges::find_if(kBlanks, [&](auto b) { return text.starts_with(b); });
    const bool last = text.empty();
    const std::string_view letter = last                     ? "\n"
                                    : blank != kBlanks.end() ? *blank
                                                             : text.substr(0, 1);
    text.remove_prefix(last ? 0 : letter.size());
    if (letter.size() > 1 && parser.entry_pos == 0) continue;
    if (!takes(letter)) row.badly_quoted |= letter.size() == 1 || !takes(" ");
    more = !last && (letter != "\n" || parser.quoted != 0);
  }
  row.badly_quoted |= parser.quoted != 0;
  csv_fini(&parser, add_cell, nullptr, &row);
  return row;
}

}  // namespace gpualign::samples
