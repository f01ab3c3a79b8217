#include "sorting/filter_options.hpp"

#include <fmt/format.h>
#include <htslib/sam.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "base/byte_buffer.hpp"
#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/byte_source.hpp"
#include "sorting/record_filter.hpp"

namespace gpualign::sorting {
namespace {

using Words = FilterOptions::Words;

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

unsigned parse_flags(const std::string& text) {
  const int flags = text.empty() ? -1 : bam_str2flag(text.c_str());
  if (flags >= 0 && flags <= 0xFFFF) return flags;
  throw InputError(fmt::format("'{}' is no set of flags; give a number, or names as in UNMAP,DUP",
                               excerpt(text)));
}

double parse_fraction(std::string_view text) {
  double value = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr == end && value >= 0 && value <= 1) return value;
  throw InputError(fmt::format("'{}' is no fraction from 0 to 1", excerpt(text)));
}

// samtools scrambles a seed with the first number of the C library's rand().
std::uint32_t parse_seed(std::string_view text) {
  const auto seed = parse_integer(text, 0, std::numeric_limits<int>::max());
  if (seed == 0) return 0;
  random_data generator{};
  alignas(std::int32_t) char state[128];  // the size that rand() has
  std::int32_t value = 0;
  initstate_r(seed, state, sizeof(state), &generator);
  random_r(&generator, &value);
  return value;
}

void add_tag_names(std::string_view list, Words& names) {
  for (const std::string& name : split_commas(list)) {
    if (name.size() != 2) {
      throw InputError(fmt::format("'{}' is no tag; tags have two letters", excerpt(name)));
    }
    names.insert(name);
  }
}

template <typename T>
T& made(std::optional<T>& value) {
  return value ? *value : value.emplace();
}

std::string_view take_word(std::string_view& text) {
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  const std::string_view word = first_word(text);
  text.remove_prefix(word.size());
  return word;
}

// With \n for each kind of line end.
std::string read_text(const std::string& path, FilterOptions& options) {
  constexpr std::size_t kStep = 1 << 20;
  options.files.push_back(path);
  const auto source = open_byte_source(path, 1);
  ByteBuffer bytes;
  for (std::size_t count = kStep; count == kStep;) {
    char* to = bytes.room(kStep);
    count = source->read({to, kStep});
    bytes.end_at(to + count);
  }
  if (starts_as_utf16(bytes.view())) {
    throw InputError(fmt::format("{} is in UTF-16; save it as plain text (UTF-8)", path));
  }
  std::string text(without_byte_order_mark(bytes.view()));
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

void add_words(const std::string& text, Words& words) {
  std::string_view rest = text;
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) words.emplace(word);
}

// BED, or a name and a position from 1.
void add_region(std::string_view line, FilterOptions::Regions& regions) {
  const std::string_view name = take_word(line);
  if (name.empty() || name.starts_with('#') || name == "track" || name == "browser") return;
  const std::string_view first = take_word(line);
  const std::string_view second = take_word(line);
  if (first.empty()) throw InputError("a name, a start and an end are needed, with tabs between");
  const std::int64_t begin = parse_integer(first, second.empty() ? 1 : 0, kLargest);
  regions[std::string(name)].push_back(
      second.empty() ? FilterOptions::Interval{begin - 1, begin}
                     : FilterOptions::Interval{begin, parse_integer(second, begin, kLargest)});
}

FilterOptions::Regions read_regions(const std::string& path, FilterOptions& options) {
  FilterOptions::Regions regions;
  const std::string text = read_text(path, options);
  std::size_t number = 1;
  try {
    for (std::string_view rest = text; !rest.empty(); ++number) {
      add_region(take_until(rest, '\n'), regions);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, line {}: {}", path, number, error.what()));
  }
  for (auto& [name, intervals] : regions) {
    std::ranges::sort(intervals, {},
                      [](const auto& interval) { return std::pair(interval.begin, interval.end); });
    std::vector<FilterOptions::Interval> joined;
    for (const auto& interval : intervals) {
      if (joined.empty() || interval.begin >= joined.back().end) joined.push_back(interval);
      joined.back().end = std::max(joined.back().end, interval.end);
    }
    intervals = std::move(joined);
  }
  return regions;
}

// Takes TAG or TAG:REST, and gives REST.
std::string choose_tag(const std::string& text, FilterOptions& options) {
  if (text.size() != 2 && (text.size() < 4 || text[2] != ':')) {
    throw InputError(fmt::format("'{}' is neither TAG nor TAG:VALUE", excerpt(text)));
  }
  if (!options.tag.empty() && !text.starts_with(options.tag)) {
    throw InputError("only one tag can be tested in this way; use -e for more");
  }
  options.tag = text.substr(0, 2);
  return text.size() == 2 ? "" : text.substr(3);
}

void declare_tests(CommandLine& line, FilterOptions& options) {
  using Text = const std::string&;
  const auto option = [&](Text names, std::function<void(Text)> apply) {
    line.option(names, "VALUE", "", std::move(apply));
  };
  const auto flags = [&](Text names, unsigned& target) {
    option(names, [&target](Text text) { target |= parse_flags(text); });
  };
  line.number("-q,--min-MQ,--min-mq", options.least_mapq, "");
  line.number("-m,--min-qlen", options.least_read_length, "");
  flags("-f,--require-flags", options.all_flags);
  flags("-F,--excl-flags,--exclude-flags", options.no_flags);
  flags("--rf,--incl-flags,--include-flags", options.some_flags);
  flags("-G", options.not_all_flags);
  flags("--add-flags", options.added_flags);
  flags("--remove-flags", options.removed_flags);
  line.text("-e,--expr,--expression", "VALUE", options.expression, "");
  option("-L,--target-file,--targets-file",
         [&](Text path) { options.regions = read_regions(path, options); });
  option("-N,--qname-file",
         [&](Text path) { add_words(read_text(path, options), made(options.names)); });
  option("-d,--tag", [&](Text text) {
    const std::string value = choose_tag(text, options);
    if (!value.empty()) made(options.tag_values).insert(value);
  });
  option("-D,--tag-file", [&](Text text) {
    const std::string path = choose_tag(text, options);
    if (path.empty()) throw InputError("give TAG:FILE");
    add_words(read_text(path, options), made(options.tag_values));
  });
  option("--subsample", [&](Text text) { options.fraction = parse_fraction(text); });
  option("--subsample-seed", [&](Text text) { options.seed = parse_seed(text); });
  option("-s", [&](Text text) {
    const std::size_t point = text.find('.');
    if (point == std::string::npos) throw InputError("give SEED.FRACTION, as in 42.25");
    options.seed = point == 0 ? 0 : parse_seed(text.substr(0, point));
    options.fraction = parse_fraction(text.substr(point));
  });
  option("--keep-tag", [&](Text list) { add_tag_names(list, made(options.kept_tags)); });
  option("-x,--remove-tag", [&](Text list) {
    if (list.starts_with('^')) return add_tag_names(list.substr(1), made(options.kept_tags));
    add_tag_names(list, options.removed_tags);
  });
}

void declare_the_rest(CommandLine& line) {
  for (const char* names : {"-b,--bam", "--with-header", "-S", "--no-PG"}) {
    line.ignored(names, "", "");
  }
  line.ignored("-@,--threads", "N", "");
  const auto refuse = [&](std::initializer_list<const char*> options, const std::string& reason) {
    for (const char* names : options) line.refused(names, reason);
  };
  refuse({"-r,--read-group", "-R,--read-group-file", "-l,--library"},
         "all records of a run have the same read group");
  refuse({"-C,--cram", "-1,--fast", "-u,--uncompressed", "-H,--header-only", "--no-header",
          "-c,--count", "-o,--output", "-U,--unoutput,--output-unselected", "-O,--output-fmt",
          "--output-fmt-option", "--input-fmt-option", "-T,--reference", "-t,--fai-reference",
          "--write-index", "--verbosity"},
         "gpualign's own options say what is read and written");
  refuse({"-M,--use-index", "--region-file,--regions-file", "-X,--customized-index",
          "-P,--fetch-pairs"},
         "there is no index yet; use -L");
  refuse({"-p,--unmap", "-B,--remove-B"}, "run samtools view on the output");
}

// To samtools, -h (also in -bh or -hq) asks for the header, and not for CommandLine's help.
std::vector<std::string> without_header_flag(std::span<const std::string> words) {
  std::vector<std::string> result;
  for (std::string word : words) {
    const bool is_option = word.starts_with('-') && (result.empty() || result.back() != "-e");
    for (std::size_t i = 1; is_option && i < word.size() && std::strchr("bhS", word[i]); ++i) {
      word[i] = 'S';
    }
    result.push_back(std::move(word));
  }
  return result;
}

}  // namespace

FilterOptions parse_filter_options(std::span<const std::string> words) {
  FilterOptions options;
  CommandLine line({"samtools view", "", ""}, "");
  line.options_listed_by("the manual's page on sorting");
  declare_tests(line, options);
  declare_the_rest(line);
  const std::vector<std::string> given = without_header_flag(words);
  std::vector<const char*> arguments{"view"};
  for (const std::string& word : given) arguments.push_back(word.c_str());
  const auto rest = line.parse(static_cast<int>(arguments.size()), arguments.data());
  if (!rest) throw InputError("--help and --version are not filters");
  if (!rest->empty()) {
    throw InputError(fmt::format(
        "'{}' is not an option. Regions and files are not supported; use -L, or -e with rname",
        excerpt(rest->front())));
  }
  check_expression(options.expression);
  return options;
}

}  // namespace gpualign::sorting
