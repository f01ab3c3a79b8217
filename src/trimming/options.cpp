#include "trimming/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign::trimming {
namespace {

constexpr int kMaxLength = 1'000'000'000;
constexpr int kMaxQuality = 1'000'000;

int parse_int(std::string_view text, int least, int most) {
  return static_cast<int>(parse_integer(text, least, most));
}

std::optional<QualityCutoffs> parse_cutoffs(std::string_view text) {
  if (text == "0") return std::nullopt;
  QualityCutoffs cutoffs;
  if (text.find(',') != text.npos) cutoffs.front = parse_int(take_until(text, ','), 0, kMaxQuality);
  cutoffs.back = parse_int(text, 0, kMaxQuality);
  return cutoffs;
}

PairFilter parse_pair_filter(const std::string& text) {
  if (text == "any") return PairFilter::kAny;
  if (text == "both") return PairFilter::kBoth;
  if (text == "first") return PairFilter::kFirst;
  throw InputError(fmt::format("'{}' is not any, both or first", excerpt(text)));
}

// cutadapt looks such adapters up in a table, by other rules than those of its search.
bool would_be_indexed(const std::vector<Adapter>& adapters, Side side) {
  return std::ranges::count_if(adapters, [side](const Adapter& adapter) {
           const AdapterPart& part = adapter.first;
           return !adapter.second && part.side == side && part.placement == Placement::kAnchored &&
                  !part.wildcards && !part.read_wildcards && part.max_errors() <= 3;
         }) > 1;
}

class OptionReader {
 public:
  OptionReader() : line_({"--trim", "", ""}, "--trim takes these options of cutadapt.") {
    describe_adapters();
    describe_cuts();
    describe_filters();
    describe_the_rest();
  }

  TrimOptions read(std::span<const std::string> words) && {
    std::vector<const char*> argv = {"--trim"};
    for (const std::string& word : words) argv.push_back(word.c_str());
    line_.options_listed_by("the manual's page on trimming");
    const auto others = line_.parse(static_cast<int>(argv.size()), argv.data());
    if (!others) throw InputError("--help and --version trim nothing");
    if (!others->empty()) {
      throw InputError(
          fmt::format("'{}' is not an option; give only cutadapt's options, or 'auto' alone",
                      excerpt(others->front())));
    }
    if (options_.discard_trimmed && options_.discard_untrimmed) {
      throw InputError("--discard-trimmed and --discard-untrimmed exclude each other");
    }
    auto& [first, second] = options_.mates;
    if (!second_quality_given_) second.quality = first.quality;
    if (!second.length) second.length = first.length;
    make_adapters();
    options_.words.assign(words.begin(), words.end());
    return std::move(options_);
  }

 private:
  using Apply = std::function<void(const std::string&)>;

  void for_pairs(const std::string& name, const std::string& value_name, const std::string& help,
                 Apply apply) {
    line_.option(name, value_name, help,
                 [this, name, apply = std::move(apply)](const std::string& text) {
                   options_.needs_pairs = name;
                   apply(text);
                 });
  }

  void describe_adapters() {
    const auto add = [this](unsigned mate, Side side) -> Apply {
      return [=, this](const std::string& text) { adapters_[mate].emplace_back(text, side); };
    };
    line_.group("Adapters");
    line_.option("-a,--adapter", "ADAPTER", "a 3' adapter", add(0, Side::kBack));
    line_.option("-g,--front", "ADAPTER", "a 5' adapter", add(0, Side::kFront));
    line_.option("-b,--anywhere", "ADAPTER", "an adapter at either end", add(0, Side::kEither));
    for_pairs("-A", "ADAPTER", "-a for mate 2", add(1, Side::kBack));
    for_pairs("-G", "ADAPTER", "-g for mate 2", add(1, Side::kFront));
    for_pairs("-B", "ADAPTER", "-b for mate 2", add(1, Side::kEither));
    line_.option("-e,--error-rate,--errors", "X", "errors allowed: a rate, or a count from 1 up",
                 [this](const std::string& text) {
                   search_.max_errors = parse_decimal(text, 0, kMaxLength, "a number");
                 });
    line_.number("-O,--overlap", search_.min_overlap, "fewest letters in a match", 1);
    line_.number("-n,--times", options_.rounds, "most adapters removed from a read");
    line_.flag("--no-indels", search_.indels, "allow only mismatches", false);
    line_.flag("--match-read-wildcards", search_.read_wildcards, "IUPAC codes in reads are sets");
    line_.flag("-N,--no-match-adapter-wildcards", search_.adapter_wildcards,
               "IUPAC codes in adapters are literal", false);
    line_.flag("--no-index", no_index_, "search anchored adapters one by one");
    line_.option("--action", "trim", "the only action", [](const std::string& text) {
      if (text != "trim") throw InputError(fmt::format("'{}' is not supported", excerpt(text)));
    });
  }

  void describe_cuts() {
    const auto cut = [this](unsigned mate) -> Apply {
      return [=, this](const std::string& text) {
        const int count = parse_int(text, -kMaxLength, kMaxLength);
        MateOptions& target = options_.mates[mate];
        std::uint32_t& end = count > 0 ? target.cut_front : target.cut_back;
        if (count == 0) return;
        if (end != 0) throw InputError("the same end cannot be cut twice");
        end = std::abs(count);
      };
    };
    const auto quality = [this](unsigned mate) -> Apply {
      return [=, this](const std::string& text) {
        options_.mates[mate].quality = parse_cutoffs(text);
        second_quality_given_ |= mate == 1;
      };
    };
    const auto length = [this](unsigned mate) -> Apply {
      return [=, this](const std::string& text) {
        options_.mates[mate].length = parse_int(text, -kMaxLength, kMaxLength);
      };
    };
    line_.group("Other trimming");
    line_.option("-u,--cut", "N", "drop the first N bases, or the last -N", cut(0));
    for_pairs("-U", "N", "-u for mate 2", cut(1));
    line_.option("--nextseq-trim", "N", "-q for two-colour chemistry", [this](const auto& text) {
      options_.nextseq_cutoff = parse_int(text, 0, kMaxQuality);
    });
    line_.option("-q,--quality-cutoff", "[N,]N", "drop poor [5' and] 3' ends", quality(0));
    for_pairs("-Q", "[N,]N", "-q for mate 2", quality(1));
    line_.number("--quality-base", options_.quality_base, "33 or 64", 0, 255);
    line_.flag("--poly-a", options_.poly_a, "drop poly-A tails, and poly-T heads of mate 2");
    line_.option("-l,--length", "N", "keep the first N bases, or the last -N", length(0));
    for_pairs("-L", "N", "-l for mate 2", length(1));
    line_.flag("--trim-n", options_.trim_n, "drop Ns at the ends");
  }

  void describe_filters() {
    using Limit = std::optional<std::uint32_t> MateOptions::*;
    const auto limits = [this](Limit limit, const char* form_for_pairs) -> Apply {
      return [=, this](std::string_view text) {
        const bool two = text.find(':') != text.npos;
        if (two) options_.needs_pairs = form_for_pairs;
        if (text == ":") throw InputError("a length is missing");
        const std::array<std::string_view, 2> values = {two ? take_until(text, ':') : text, text};
        for (unsigned mate = 0; mate < 2; ++mate) {
          auto& target = options_.mates[mate].*limit;
          target.reset();
          if (!two || !values[mate].empty()) target = parse_int(values[mate], 0, kMaxLength);
        }
      };
    };
    line_.group("Filters");
    line_.option("-m,--minimum-length", "N[:N]", "discard shorter reads",
                 limits(&MateOptions::min_length, "-m N1:N2"));
    line_.option("-M,--maximum-length", "N[:N]", "discard longer reads",
                 limits(&MateOptions::max_length, "-M N1:N2"));
    line_.option("--max-n", "X", "discard reads with more Ns: a count, or a share below 1",
                 [this](const std::string& text) {
                   options_.max_n = parse_decimal(text, 0, kMaxLength, "a number");
                 });
    line_.flag("--discard-casava", options_.discard_casava, "discard reads marked :Y:");
    line_.flag("--discard-trimmed,--discard", options_.discard_trimmed,
               "discard reads with an adapter");
    line_.flag("--discard-untrimmed,--trimmed-only", options_.discard_untrimmed,
               "discard reads without one");
    for_pairs("--pair-filter", "WHICH", "any, both or first: the mates that must fail",
              [this](const std::string& text) { options_.pair_filter = parse_pair_filter(text); });
  }

  void describe_the_rest() {
    line_.group("Accepted, with no effect");
    for (const char* names : {"-j,--cores", "--report", "--compression-level", "--buffer-size"}) {
      line_.ignored(names, "VALUE", "");
    }
    for (const char* names : {"--quiet", "-Z"}) line_.ignored(names, "", "");
    for (const char* names :
         {"-o,--output", "-p,--paired-output", "--fasta", "--info-file", "--info-file-paired",
          "-r,--rest-file", "--wildcard-file", "--too-short-output", "--too-long-output",
          "--untrimmed-output", "--too-short-paired-output", "--too-long-paired-output",
          "--untrimmed-paired-output"}) {
      line_.refused(names, "trimmed reads go straight to the aligner, and to no file");
    }
    line_.refused("--interleaved", "give it to the aligner, outside --trim");
    line_.refused("--json", "--reports DIR writes that report");
    for (const char* names : {"--rename", "-x,--prefix", "-y,--suffix", "--strip-suffix",
                              "--length-tag", "-z,--zero-cap", "--revcomp,--rc"}) {
      line_.refused(names, "reads are only shortened or discarded; run cutadapt itself for this");
    }
    for (const char* names : {"--pair-adapters", "--max-expected-errors,--max-ee",
                              "--max-average-error-rate,--max-aer", "--debug"}) {
      line_.refused(names, "run cutadapt itself for this");
    }
  }

  // Comes last, since -e, -O and the like apply to adapters on both sides of them.
  void make_adapters() {
    unsigned unnamed = 0;
    for (unsigned mate = 0; mate < 2; ++mate) {
      std::vector<Adapter>& adapters = options_.mates[mate].adapters;
      for (const auto& [text, side] : adapters_[mate]) {
        for (Adapter& adapter : parse_adapters(text, side, search_, options_.files)) {
          if (adapter.name.empty()) adapter.name = std::to_string(++unnamed);
          adapters.push_back(std::move(adapter));
        }
      }
      if (!no_index_ &&
          (would_be_indexed(adapters, Side::kFront) || would_be_indexed(adapters, Side::kBack))) {
        throw InputError(
            "several anchored adapters for one end need --no-index, because cutadapt's index of "
            "them is not supported and can choose differently");
      }
    }
  }

  CommandLine line_;
  TrimOptions options_;
  SearchSettings search_;
  std::array<std::vector<std::pair<std::string, Side>>, 2> adapters_;
  bool second_quality_given_ = false;
  bool no_index_ = false;
};

}  // namespace

TrimOptions parse_trim_options(std::span<const std::string> words) {
  return OptionReader().read(words);
}

void check_reads_suit(const TrimOptions& options, bool paired, bool has_qualities) {
  if (!paired && !options.needs_pairs.empty()) {
    throw InputError(
        fmt::format("{} is for pairs, and these reads are single", options.needs_pairs));
  }
  if (!has_qualities &&
      (options.nextseq_cutoff || options.mates[0].quality || options.mates[1].quality)) {
    throw InputError("-q, -Q and --nextseq-trim need qualities, and these reads have none");
  }
}

}  // namespace gpualign::trimming
