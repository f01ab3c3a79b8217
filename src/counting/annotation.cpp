#include "counting/annotation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/byte_source.hpp"

namespace gpualign::counting {
namespace {

constexpr std::size_t kLongestLine = std::size_t{4} << 20;

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back())) text.remove_suffix(1);
  return text;
}

// R and spreadsheets put text in quotes.
std::string_view bare(std::string_view text) {
  text = trimmed(text);
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

// From `name "value"; ...` or `name=value;...`. The last of that name counts.
std::string_view find_attribute(std::string_view attributes, std::string_view name) {
  std::string_view found;
  while (attributes.find(name) != std::string_view::npos) {
    std::size_t end = 0;
    for (bool quoted = false; end < attributes.size() && (quoted || attributes[end] != ';');
         ++end) {
      quoted ^= attributes[end] == '"';
    }
    const std::string_view attribute = trimmed(attributes.substr(0, end));
    if (attribute.starts_with(name) && attribute.find_first_of(" =") == name.size()) {
      found = bare(attribute.substr(name.size() + 1));
    }
    attributes.remove_prefix(std::min(end + 1, attributes.size()));
  }
  return found;
}

class Reader {
 public:
  explicit Reader(const FeatureOptions& options) : options_(options) {}

  Annotation read(unsigned threads) && {
    const auto source = open_byte_source(options_.annotation_path, threads);
    std::string buffer(kLongestLine, 0);
    std::size_t kept = 0;
    for (bool more = true; more && !sequences_follow_;) {
      const std::size_t size = kept + source->read(std::span(buffer).subspan(kept));
      more = size == buffer.size();
      const std::string_view text(buffer.data(), size);
      if (line_number_ == 0 && text.find('\0') != std::string_view::npos) {
        fail_file("this is not plain text; save it with tabs between the columns, in UTF-8");
      }
      const std::size_t whole = more ? text.rfind('\n') + 1 : size;
      if (more && whole == 0) fail_file(fmt::format("line {} is over 4 MiB", line_number_ + 1));
      take_lines(text.substr(0, whole));
      kept = size - whole;
      std::copy_n(text.begin() + whole, kept, buffer.begin());
    }
    if (annotation_.features.empty()) {
      fail_file(options_.saf
                    ? "there are no features"
                    : fmt::format("no feature has the type '{}' in column 3; -t chooses it",
                                  fmt::join(options_.types, ",")));
    }
    return std::move(annotation_);
  }

 private:
  void take_lines(std::string_view text) {
    while (!text.empty()) {
      std::string_view lines = take_until(text, '\n');
      do {
        ++line_number_;
        take_line(without_byte_order_mark(take_until(lines, '\r')));
      } while (!lines.empty());
    }
  }

  void take_line(std::string_view line) {
    const std::string_view content = trimmed(line);
    sequences_follow_ |= content == "##FASTA";
    if (sequences_follow_ || content.empty() || content.front() == '#') return;
    if (options_.saf) {
      take_saf(line);
    } else if (!line.starts_with("track ") && !line.starts_with("browser ")) {
      take_gtf(line);
    }
  }

  template <std::size_t kCount>
  std::array<std::string_view, kCount> split(std::string_view line, const char* format) const {
    std::array<std::string_view, kCount> columns;
    for (std::size_t i = 0; i < kCount; ++i) {
      const std::size_t size = line.size();
      columns[i] = take_until(line, '\t');
      if (i + 1 < kCount && columns[i].size() == size) {
        fail(
            fmt::format("{} needs {} columns with tabs between them, and this has {}; -F names "
                        "the format",
                        format, kCount, i + 1));
      }
    }
    return columns;
  }

  void take_saf(std::string_view line) {
    const auto columns = split<5>(line, "SAF");
    const auto [gene, chromosome, start, end, strand] = columns;
    const auto is = [](std::string_view column, const char* name) {
      return strcasecmp(std::string(bare(column)).c_str(), name) == 0;
    };
    if (is(start, "Start") && is(end, "End") && !is(gene, "Chr")) return;
    if (std::ranges::any_of(columns, [&](auto column) { return is(column, "Strand"); })) {
      fail("SAF's columns are GeneID, Chr, Start, End and Strand, in that order");
    }
    if (bare(gene).empty()) fail("the gene's name is empty");
    add(bare(gene), chromosome, start, end, strand);
  }

  void take_gtf(std::string_view line) {
    const auto columns = split<9>(line, "GTF or GFF");
    if (std::ranges::count(options_.types, bare(columns[2])) == 0) return;
    const std::string_view gene = find_attribute(columns[8], options_.id_attribute);
    if (gene.empty()) {
      fail(fmt::format("no attribute '{}' in '{}'; -g chooses the one that names a gene",
                       options_.id_attribute, excerpt(columns[8])));
    }
    add(gene, columns[0], columns[3], columns[4], columns[6]);
  }

  void add(std::string_view gene, std::string_view chromosome, std::string_view start,
           std::string_view end, std::string_view strand) {
    if (bare(chromosome).empty()) fail("there is no chromosome; a title or a note needs '#' first");
    strand = bare(strand);
    const Feature feature{
        annotation_.genes.add(gene), annotation_.chromosomes.add(bare(chromosome)),
        position(bare(start), "start"), position(bare(end), "end"),
        strand.starts_with('+') || strand.starts_with('-') ? strand.front() : '.'};
    if (feature.end < feature.start) {
      fail(fmt::format("the end, {}, lies before the start, {}", feature.end, feature.start));
    }
    annotation_.features.push_back(feature);
  }

  std::uint32_t position(std::string_view text, const char* name) const {
    std::int32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < 0) {
      fail(fmt::format("the {} is '{}', not a whole number in plain digits up to {}", name,
                       excerpt(text), std::numeric_limits<std::int32_t>::max()));
    }
    return value;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    fail_file(fmt::format("line {}: {}", line_number_, cause));
  }
  [[noreturn]] void fail_file(const std::string& cause) const {
    throw InputError(fmt::format("{}: {}", input_label(options_.annotation_path), cause));
  }

  const FeatureOptions& options_;
  Annotation annotation_;
  std::uint64_t line_number_ = 0;
  bool sequences_follow_ = false;  // GFF3 may end in FASTA
};

}  // namespace

std::uint32_t NameTable::add(std::string_view name) {
  if (const auto number = find(name)) return *number;
  const auto number = static_cast<std::uint32_t>(names_.size());
  numbers_.emplace(names_.emplace_back(name), number);
  return number;
}

std::optional<std::uint32_t> NameTable::find(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

Annotation read_annotation(const FeatureOptions& options, unsigned threads) {
  return Reader(options).read(threads);
}

}  // namespace gpualign::counting
