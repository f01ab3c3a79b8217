#include "trimming/adapter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/byte_source.hpp"

namespace gpualign::trimming {
namespace {

constexpr std::size_t kMaxLetters = 10'000;
constexpr std::size_t kMaxFileBytes = std::size_t{4} << 20;
constexpr std::string_view kLink = "...";
constexpr auto kNowhere = std::string_view::npos;

// What may follow a semicolon. Unset ones fall back on the options.
struct Parameters {
  SearchSettings search;
  bool overlap_given = false;
  bool anywhere = false;
  bool rightmost = false;
  std::optional<bool> required;
};

std::string_view stripped(std::string_view text) {
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back())) text.remove_suffix(1);
  return text;
}

Parameters parse_parameters(std::string_view text, Parameters parameters) {
  std::set<char> settled;
  parameters.overlap_given = false;
  while (!text.empty()) {
    const std::string_view field = stripped(take_until(text, ';'));
    if (field.empty()) continue;
    std::string_view value = field;
    const std::string_view key = stripped(take_until(value, '='));
    value = stripped(value);
    char setting = 0;
    if (key == "e" || key == "max_error_rate" || key == "error_rate" || key == "max_errors") {
      setting = 'e';
      parameters.search.max_errors = parse_decimal(value, 0, kMaxLetters, "a number");
    } else if (key == "o" || key == "min_overlap") {
      setting = 'o';
      parameters.search.min_overlap = static_cast<int>(parse_integer(value, 1, 1'000'000'000));
      parameters.overlap_given = true;
    } else if (field == "indels" || field == "noindels") {
      setting = 'i';
      parameters.search.indels = field == "indels";
    } else if (field == "required" || field == "optional") {
      setting = 'q';
      parameters.required = field == "required";
    } else if (field == "anywhere") {
      setting = 'a';
      parameters.anywhere = true;
    } else if (field == "rightmost") {
      setting = 'r';
      parameters.rightmost = true;
    } else {
      throw InputError(fmt::format("the parameter '{}' is not supported", excerpt(field)));
    }
    if (!settled.insert(setting).second) {
      throw InputError(fmt::format("'{}' repeats or contradicts an earlier parameter", key));
    }
  }
  return parameters;
}

// Expands G{3} to GGG, and spells letters as the search compares them.
std::string spell_out(std::string_view text) {
  std::string letters;
  bool may_repeat = false;
  while (!text.empty()) {
    const char byte = text.front();
    text.remove_prefix(1);
    if (byte == '{') {
      if (!may_repeat || text.find('}') == kNowhere) {
        throw InputError("a repeat is written as a letter and {COUNT}");
      }
      const char letter = letters.back();
      letters.pop_back();
      letters.append(parse_integer(take_until(text, '}'), 0, kMaxLetters), letter);
    } else if (is_graphic(byte) && byte != '}') {
      const char upper = byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - 'a' + 'A') : byte;
      letters += upper == 'U' ? 'T' : upper == 'I' ? 'N' : upper;
    } else {
      throw InputError(describe_byte(byte) + " cannot be part of an adapter");
    }
    may_repeat = byte != '{';
    if (letters.size() > kMaxLetters) {
      throw InputError(fmt::format("an adapter can have at most {} letters", kMaxLetters));
    }
  }
  return letters;
}

// Takes ^, $ and outer Xs off the letters.
Placement take_marks(std::string& letters, Side side) {
  if (letters.find_first_not_of('X') == kNowhere) return Placement::kRegular;
  const bool caret = letters.starts_with('^');
  if (caret) letters.erase(0, 1);
  const bool front_x = letters.starts_with('X');
  letters.erase(0, letters.find_first_not_of('X'));
  const bool dollar = letters.ends_with('$');
  if (dollar) letters.pop_back();
  const bool back_x = letters.ends_with('X');
  letters.erase(letters.find_last_not_of('X') + 1);

  const int marks = caret + front_x + dollar + back_x;
  if (marks == 0) return Placement::kRegular;
  if (marks > 1) throw InputError("only one of ^, $ and an outer X may be used");
  if (side == Side::kEither) throw InputError("-b and -B take no ^, $ or outer X");
  if ((caret || front_x) != (side == Side::kFront)) {
    throw InputError(side == Side::kFront ? "a 5' adapter is written S, XS or ^S"
                                          : "a 3' adapter is written S, SX or S$");
  }
  return caret || dollar ? Placement::kAnchored : Placement::kNonInternal;
}

void check_letters(const AdapterPart& part, const SearchSettings& search) {
  if (part.sequence.empty()) throw InputError("the sequence is empty");
  if (!search.adapter_wildcards) return;
  if (const auto at = part.sequence.find_first_not_of("ABCDGHKMNRSTVWXY"); at != kNowhere) {
    throw InputError(describe_byte(part.sequence[at]) + " is not an IUPAC code");
  }
  if (part.sequence.find_first_not_of('N') == kNowhere) {
    throw InputError("the sequence has only N, which matches everything; -u cuts fixed lengths");
  }
}

struct ParsedPart {
  std::string name;
  AdapterPart part;
  std::optional<bool> required;
};

ParsedPart parse_part(std::string_view text, Side side, const Parameters& defaults) {
  ParsedPart parsed;
  std::string_view sequence = take_until(text, ';');
  if (sequence.find('=') != kNowhere) parsed.name = stripped(take_until(sequence, '='));
  const Parameters parameters = parse_parameters(text, defaults);
  const SearchSettings& search = parameters.search;
  parsed.required = parameters.required;

  AdapterPart& part = parsed.part;
  part.side = side;
  part.sequence = spell_out(stripped(sequence));
  part.placement = take_marks(part.sequence, side);
  check_letters(part, search);
  const bool anchored = part.placement == Placement::kAnchored;
  if (anchored && parameters.overlap_given) {
    throw InputError("an anchored adapter must match in full, so it takes no minimum overlap");
  }
  if (parameters.rightmost && (part.placement != Placement::kRegular || side == Side::kEither)) {
    throw InputError("'rightmost' is for regular 5' and 3' adapters");
  }

  const int length = static_cast<int>(part.sequence.size());
  const auto known = length - std::ranges::count(part.sequence, 'N');
  part.error_rate = search.max_errors;
  if (part.error_rate >= 1 && known > 0) part.error_rate /= static_cast<double>(known);
  if (part.error_rate >= 1) {
    throw InputError("with as many errors as letters, the adapter would match everything");
  }
  part.min_overlap = anchored ? length : std::min(search.min_overlap, length);
  part.indels = search.indels;
  part.wildcards = search.adapter_wildcards && part.sequence.find_first_not_of("ACGT") != kNowhere;
  part.read_wildcards = search.read_wildcards;
  part.anywhere = parameters.anywhere && part.placement == Placement::kRegular;
  part.rightmost = parameters.rightmost;
  return parsed;
}

Adapter parse_linked(std::string_view front, std::string_view back, Side side,
                     const Parameters& defaults) {
  const auto half = [&](std::string_view text, Side end) {
    ParsedPart parsed = parse_part(text, end, defaults);
    if (parsed.part.anywhere) throw InputError("a linked adapter cannot be 'anywhere'");
    parsed.part.required = parsed.required.value_or(side == Side::kFront ||
                                                    parsed.part.placement != Placement::kRegular);
    return parsed;
  };
  ParsedPart first = half(front, Side::kFront);
  return {std::move(first.name), std::move(first.part), half(back, Side::kBack).part};
}

Adapter parse_adapter(std::string_view text, Side side, const Parameters& defaults) {
  if (const std::size_t link = text.find(kLink); link != kNowhere) {
    const std::string_view front = text.substr(0, link);
    const std::string_view back = text.substr(link + kLink.size());
    if (side == Side::kEither) throw InputError("-b and -B take no linked adapters");
    if (!front.empty() && !back.empty()) return parse_linked(front, back, side, defaults);
    if (front.empty() && side == Side::kFront) throw InputError("the 5' adapter is missing");
    text = front.empty() ? back : front;
    side = front.empty() ? Side::kBack : Side::kFront;
  }
  ParsedPart parsed = parse_part(text, side, defaults);
  if (parsed.required) throw InputError("'required' and 'optional' are for linked adapters");
  return {std::move(parsed.name), std::move(parsed.part), std::nullopt};
}

struct FastaRecord {
  std::string name;
  std::string text;
};

std::vector<FastaRecord> read_fasta(const std::string& path) {
  if (path.empty() || path == "-") throw InputError("'file:' needs the name of a file");
  std::string content(kMaxFileBytes + 1, '\0');
  content.resize(open_byte_source(path, 1)->read(content));
  if (content.size() > kMaxFileBytes) {
    throw InputError(
        fmt::format("a file of adapters can have at most {} MiB", kMaxFileBytes >> 20));
  }
  if (starts_as_utf16(content)) throw InputError("the file is UTF-16; save it as plain text");
  std::ranges::replace(content, '\r', '\n');
  std::vector<FastaRecord> records;
  for (std::string_view rest = without_byte_order_mark(content); !rest.empty();) {
    const std::string_view line = stripped(take_until(rest, '\n'));
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('>')) {
      records.push_back({std::string(first_word(stripped(line.substr(1)))), ""});
    } else if (records.empty()) {
      throw InputError(fmt::format("the file is not FASTA: it starts with '{}'", excerpt(line)));
    } else {
      records.back().text += line;
    }
  }
  if (records.empty()) throw InputError("the file has no adapters");
  return records;
}

std::vector<Adapter> parse_file(std::string_view text, Side side, const Parameters& defaults,
                                std::vector<std::string>& files) {
  const std::string_view kind = take_until(text, ':');
  const std::string& path = files.emplace_back(take_until(text, ';'));
  const Parameters shared = parse_parameters(text, defaults);
  if (shared.anywhere || shared.rightmost) {
    throw InputError("'anywhere' and 'rightmost' belong after each sequence in the file");
  }
  std::vector<Adapter> adapters;
  for (FastaRecord& record : read_fasta(path)) {
    if (kind == "^file") record.text.insert(0, 1, '^');
    if (kind == "file$") record.text += '$';
    try {
      adapters.push_back(parse_adapter(record.text, side, shared));
    } catch (const InputError& error) {
      throw InputError(fmt::format("record {} ({}): {}", adapters.size() + 1, excerpt(record.name),
                                   error.what()));
    }
    if (!record.name.empty()) adapters.back().name = std::move(record.name);
  }
  return adapters;
}

}  // namespace

std::vector<Adapter> parse_adapters(std::string_view text, Side side,
                                    const SearchSettings& settings,
                                    std::vector<std::string>& files) {
  Parameters defaults;
  defaults.search = settings;
  const bool from_file =
      text.starts_with("file:") || text.starts_with("^file:") || text.starts_with("file$:");
  try {
    if (from_file) return parse_file(text, side, defaults, files);
    return {parse_adapter(text, side, defaults)};
  } catch (const InputError& error) {
    const std::string shown = from_file ? without_control_bytes(std::string(text)) : excerpt(text);
    throw InputError(fmt::format("adapter '{}': {}", shown, error.what()));
  }
}

}  // namespace gpualign::trimming
