#include "trimming/report.hpp"

#include <fmt/format.h>

#include <cassert>
#include <cmath>
#include <utility>
#include <vector>

namespace gpualign::trimming {
namespace {

// Each of these functions gives the text of a JSON value.
using Json = std::string;
constexpr const char* kNull = "null";

Json text(std::string_view value) {
  Json json = "\"";
  for (const char byte : value) {
    const bool special = byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ';
    json += special ? fmt::format("\\u{:04x}", int{byte}) : Json(1, byte);
  }
  return json + '"';
}

Json number(std::uint64_t value, bool applies = true) {
  return applies ? std::to_string(value) : kNull;
}

Json joined(const std::vector<Json>& values, std::string_view separator) {
  Json json;
  for (const Json& value : values) json.append(json.empty() ? "" : separator).append(value);
  return json;
}

Json array(const std::vector<Json>& values, std::string_view separator = ",\n") {
  return fmt::format("[{}]", joined(values, separator));
}

Json object(std::initializer_list<std::pair<const char*, Json>> members,
            std::string_view separator = ",\n") {
  std::vector<Json> lines;
  for (const auto& [key, value] : members) lines.push_back(fmt::format("\"{}\": {}", key, value));
  return fmt::format("{{{}}}", joined(lines, separator));
}

Json end_json(const AdapterPart& part, const Removals& removals, std::uint64_t reads) {
  std::vector<Json> lengths;
  for (std::size_t length = 0; length < removals.counts.size(); ++length) {
    std::vector<Json> counts;
    for (const std::uint64_t count : removals.counts[length]) counts.push_back(number(count));
    if (counts.empty()) continue;
    const auto letters = static_cast<double>(std::min(length, part.sequence.size()));
    const double by_chance = static_cast<double>(reads) * std::pow(0.25, letters);
    lengths.push_back(object({{"len", number(length)},
                              {"expect", fmt::format("{:.1f}", by_chance)},
                              {"counts", array(counts, ", ")}},
                             ", "));
  }
  return object({{"sequence", text(part.sequence)},
                 {"error_rate", fmt::format("{}", part.error_rate)},
                 {"indels", part.indels ? "true" : "false"},
                 {"matches", number(removals.total())},
                 {"trimmed_lengths", array(lengths)}});
}

Json adapters_json(const std::vector<Adapter>& adapters, MateStatistics statistics,
                   std::uint64_t reads) {
  statistics.adapters.resize(adapters.size());  // a sum of no statistics has none
  std::vector<Json> entries;
  for (std::size_t i = 0; i < adapters.size(); ++i) {
    const AdapterPart& first = adapters[i].first;
    const std::optional<AdapterPart>& second = adapters[i].second;
    const AdapterPart& last = second ? *second : first;
    const auto& [front, back] = statistics.adapters[i];
    entries.push_back(object(
        {{"name", text(adapters[i].name)},
         {"total_matches", number(front.total() + back.total())},
         {"linked", second ? "true" : "false"},
         {"five_prime_end", first.side == Side::kBack ? kNull : end_json(first, front, reads)},
         {"three_prime_end", last.side == Side::kFront ? kNull : end_json(last, back, reads)}}));
  }
  return array(entries);
}

Json read_counts_json(const TrimOptions& options, const TrimStatistics& statistics, bool paired) {
  const auto& [first, second] = options.mates;
  const auto discarded = [&](Filter filter, bool applies) {
    return number(statistics.discarded[static_cast<std::size_t>(filter)], applies);
  };
  const Json filtered =
      object({{"too_short", discarded(Filter::kTooShort, first.min_length || second.min_length)},
              {"too_long", discarded(Filter::kTooLong, first.max_length || second.max_length)},
              {"too_many_n", discarded(Filter::kTooManyN, options.max_n.has_value())},
              {"too_many_expected_errors", kNull},
              {"casava_filtered", discarded(Filter::kCasava, options.discard_casava)},
              {"discard_trimmed", discarded(Filter::kTrimmed, options.discard_trimmed)},
              {"discard_untrimmed", discarded(Filter::kUntrimmed, options.discard_untrimmed)}});
  return object(
      {{"input", number(statistics.reads)},
       {"filtered", filtered},
       {"output", number(statistics.kept())},
       {"reverse_complemented", kNull},
       {"read1_with_adapter", number(statistics.mates[0].with_adapter, !first.adapters.empty())},
       {"read2_with_adapter",
        number(statistics.mates[1].with_adapter, paired && !second.adapters.empty())}});
}

Json base_counts_json(const TrimOptions& options, const TrimStatistics& statistics, bool paired) {
  const auto& [one, two] = statistics.mates;
  const bool quality_one = options.nextseq_cutoff || options.mates[0].quality;
  const bool quality_two = paired && (options.nextseq_cutoff || options.mates[1].quality);
  return object({{"input", number(one.input_bases + two.input_bases)},
                 {"input_read1", number(one.input_bases)},
                 {"input_read2", number(two.input_bases, paired)},
                 {"quality_trimmed", number(one.quality_trimmed_bases + two.quality_trimmed_bases,
                                            quality_one || quality_two)},
                 {"quality_trimmed_read1", number(one.quality_trimmed_bases, quality_one)},
                 {"quality_trimmed_read2", number(two.quality_trimmed_bases, quality_two)},
                 {"poly_a_trimmed", number(one.poly_a_bases + two.poly_a_bases, options.poly_a)},
                 {"poly_a_trimmed_read1", number(one.poly_a_bases, options.poly_a)},
                 {"poly_a_trimmed_read2", number(two.poly_a_bases, options.poly_a && paired)},
                 {"output", number(one.output_bases + two.output_bases)},
                 {"output_read1", number(one.output_bases)},
                 {"output_read2", number(two.output_bases, paired)}});
}

}  // namespace

std::string json_report(const TrimOptions& options, const TrimStatistics& statistics,
                        std::span<const std::string> paths) {
  assert(paths.size() == 1 || paths.size() == 2);
  const bool paired = paths.size() == 2;
  std::vector<Json> words;
  words.reserve(options.words.size());
  for (const std::string& word : options.words) words.push_back(text(word));
  const auto adapters = [&](unsigned mate) {
    return adapters_json(options.mates[mate].adapters, statistics.mates[mate], statistics.reads);
  };
  const auto path = [&](unsigned mate) { return paths[mate].empty() ? kNull : text(paths[mate]); };
  return object({{"tag", text("Cutadapt report")},
                 {"schema_version", "[0, 3]"},
                 {"cutadapt_version", text("5.2")},
                 {"gpualign_version", text(GPUALIGN_VERSION)},
                 {"command_line_arguments", array(words, ", ")},
                 {"input", object({{"path1", path(0)},
                                   {"path2", paired ? path(1) : kNull},
                                   {"paired", paired ? "true" : "false"}})},
                 {"read_counts", read_counts_json(options, statistics, paired)},
                 {"basepair_counts", base_counts_json(options, statistics, paired)},
                 {"adapters_read1", adapters(0)},
                 {"adapters_read2", paired ? adapters(1) : kNull}}) +
         '\n';
}

std::string summary(const TrimStatistics& statistics, bool paired) {
  const auto share = [&](std::uint64_t count) {
    const auto all = static_cast<double>(std::max<std::uint64_t>(statistics.reads, 1));
    return fmt::format("{:.2f}%", 100 * static_cast<double>(count) / all);
  };
  const auto& [first, second] = statistics.mates;
  const std::string found = paired
                                ? fmt::format("{} of first and {} of second mates",
                                              share(first.with_adapter), share(second.with_adapter))
                                : share(first.with_adapter);
  return fmt::format("Trimming kept {} of {} {} ({}); {} had an adapter.", statistics.kept(),
                     statistics.reads, paired ? "pairs" : "reads", share(statistics.kept()), found);
}

}  // namespace gpualign::trimming
