#include "aligners/bowtie2/search_options.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/command_line.hpp"
#include "base/error.hpp"

namespace gpualign::bowtie2 {
namespace {

using Term = LengthFunction::Term;

constexpr std::int64_t kLargestCount = 2147483647;

struct Preset {
  struct Seeds {
    u32 length;
    double constant;
    double coefficient;
  };

  const char* name;
  u32 streak;
  u32 rounds;
  Seeds end_to_end;
  Seeds local;
  const char* help;
};

constexpr std::array<Preset, 4> kPresets = {{
    {"very-fast", 5, 1, {22, 0, 2.5}, {25, 1, 2}, "-D 5 -R 1 -L 22 -i S,0,2.5"},
    {"fast", 10, 2, {22, 0, 2.5}, {22, 1, 1.75}, "-D 10 -R 2 -L 22 -i S,0,2.5"},
    {"sensitive", 15, 2, {22, 1, 1.15}, {20, 1, 0.75}, "-D 15 -R 2 -L 22 -i S,1,1.15 (default)"},
    {"very-sensitive", 20, 3, {20, 1, 0.5}, {20, 1, 0.5}, "-D 20 -R 3 -L 20 -i S,1,0.5"},
}};

double parse_real(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(value)) {
    throw InputError("\"" + std::string(text) + "\" is not a number");
  }
  return value;
}

// One or two numbers.
std::pair<i32, i32> parse_penalties(const std::string& text, i32 usual_second, i32 least_second) {
  const std::vector<std::string> parts = split_commas(text);
  if (parts.empty() || parts.size() > 2) throw InputError("give one number, or two with a comma");
  return {
      parse_integer(parts[0], 0, kLargestPenalty),
      parts.size() == 2 ? parse_integer(parts[1], least_second, kLargestPenalty) : usual_second};
}

GapCost parse_gap_cost(const std::string& text) {
  const auto [open, extend] = parse_penalties(text, 3, 1);
  if (open + extend > kLargestPenalty) {
    throw InputError("a gap's first base may cost at most " + std::to_string(kLargestPenalty));
  }
  return {open + extend, extend};
}

// Checks the text now, and applies it once the mode has chosen the defaults.
auto defer_function(std::vector<std::string>& texts) {
  return [&texts](const std::string& text) {
    LengthFunction{}.update(text);
    texts.push_back(text);
  };
}

template <typename T>
auto set_number(std::optional<T>& target, std::int64_t least, std::int64_t most) {
  return [&target, least, most](const std::string& text) {
    target = static_cast<T>(parse_integer(text, least, most));
  };
}

u32 capped(std::uint64_t value) {
  return static_cast<u32>(std::min<std::uint64_t>(value, kNoLimit - 2));
}

}  // namespace

void LengthFunction::update(const std::string& text) {
  const std::vector<std::string> parts = split_commas(text);
  if (parts.empty() || parts.size() > 3) throw InputError("give a function as TYPE,a,b");
  const std::string& type = parts[0];
  if (type == "C" || type == "Constant") {
    term = Term::kConstant;
  } else if (type == "L" || type == "Linear") {
    term = Term::kLinear;
  } else if (type == "S" || type == "Sqrt") {
    term = Term::kSquareRoot;
  } else if (type == "G" || type == "Log") {
    term = Term::kLogarithm;
  } else {
    throw InputError("the function's type must be C, L, S or G, not \"" + type + "\"");
  }
  if (parts.size() > 1) constant = parse_real(parts[1]);
  if (parts.size() > 2) coefficient = parse_real(parts[2]);
}

double LengthFunction::operator()(std::uint32_t length) const {
  const double x = length;
  const double g = term == Term::kConstant     ? 0
                   : term == Term::kLinear     ? x
                   : term == Term::kSquareRoot ? std::sqrt(x)
                                               : std::log(x);
  // Rounded by itself: a fused multiply-add would move some thresholds by one.
  const volatile double product = coefficient * g;
  return constant + product;
}

SearchArguments::SearchArguments(CommandLine& line) {
  // Bowtie 2's own defaults are floats, and typed numbers are doubles.
  given_.max_ns = {Term::kLinear, 0, 0.15F};
  add_presets(line);
  add_alignment(line);
  add_scoring(line);
  add_reporting(line);
  add_pairing(line);
  add_undocumented(line);
}

void SearchArguments::add_presets(CommandLine& line) {
  bool& local = given_.settings.scoring.local;
  line.group("Mode and presets");
  line.flag("--end-to-end", local, "align every base of a read (default)", false);
  line.flag("--local", local, "clip the ends of a read where that raises its score");
  for (const bool is_local : {false, true}) {
    for (std::size_t i = 0; i < kPresets.size(); ++i) {
      const std::string name = std::string("--") + kPresets[i].name;
      line.flag(is_local ? name + "-local" : name, is_local ? "--local " + name : kPresets[i].help,
                [this, &local, is_local, i] {
                  preset_ = i;
                  preset_is_local_.reset();
                  local |= is_local;
                });
    }
  }
  line.group("");
  line.option("-P,--preset", "NAME", "", [this](const std::string& text) {
    const bool is_local = text.ends_with("-local");
    const std::string name = is_local ? text.substr(0, text.rfind('-')) : text;
    preset_ = std::ranges::find(kPresets, name, &Preset::name) - kPresets.begin();
    preset_is_local_ = is_local;
    if (preset_ == kPresets.size()) throw InputError("there is no preset \"" + text + "\"");
  });
}

void SearchArguments::add_alignment(CommandLine& line) {
  Settings& settings = given_.settings;
  line.group("Alignment");
  line.number("-N,--seedmms", settings.seed_mismatches, "mismatches in a seed, 0 or 1 (0)", 0, 1);
  line.option("-L,--seedlen", "N", "seed length, 1 to 32", set_number(seed_length_, 1, 32));
  line.option("-i,--seedival", "FUNC", "bases from one seed to the next",
              defer_function(intervals_));
  line.option("-D,--fail-streak", "N", "give up after N failed extensions in a row",
              set_number(streak_, 0, kLargestCount));
  line.option("-R,--seed-rounds", "N", "rounds of seeds for a repetitive read",
              set_number(rounds_, 0, kLargestCount));
  line.option("--n-ceil", "FUNC", "most Ns in an alignment (L,0,0.15)",
              [this](const std::string& text) {
                std::vector<std::string> parts = split_commas(text);
                if (parts.size() == 3) return given_.max_ns.update(text);
                // With fewer terms Bowtie 2 takes the function as linear, and a type as 0.
                if (parts.size() == 2 && parts[0].size() == 1 &&
                    std::string_view("CLSG").find(parts[0]) != std::string_view::npos) {
                  return given_.max_ns.update("L,0," + parts[1]);
                }
                given_.max_ns.update("L," + text);
              });
  line.number("--dpad", settings.padding, "longest gap that a seed's extension looks for (15)", 0,
              kLargestScore);
  line.number("--gbar", settings.scoring.gap_barrier, "no gap within N bases of an end (4)", 1,
              kLargestCount);
  line.flag("--nofw", settings.forward_strand, "skip the forward strand", false);
  line.flag("--norc", settings.reverse_strand, "skip the reverse strand", false);
  line.flag("--no-1mm-upfront", settings.one_mismatch_stage,
            "do not look for hits with one mismatch before seeding", false);
  line.number("--seed", given_.random_seed, "seed of the random choices (0)", 0, kLargestCount);
}

void SearchArguments::add_scoring(CommandLine& line) {
  Scoring& scoring = given_.settings.scoring;
  line.group("Scoring");
  line.option("--ma", "N", "bonus for a match, with --local (2)",
              set_number(bonus_, 0, kLargestPenalty));
  line.option("--mp", "MAX,MIN", "penalty for a mismatch, by quality (6,2)",
              [this](const std::string& text) {
                const auto [most, least] = parse_penalties(text, 2, 0);
                if (least > most) throw InputError("the least penalty is above the greatest");
                given_.max_mismatch_penalty = most;
                given_.min_mismatch_penalty = least;
              });
  line.flag("--ignore-quals", given_.ignore_qualities, "every mismatch costs MAX");
  line.number("--np", scoring.n_penalty, "penalty for an N (1)", 0, kLargestPenalty);
  line.option("--rdg", "OPEN,EXTEND", "penalties for a gap in the read (5,3)",
              [&scoring](const std::string& text) { scoring.deletion = parse_gap_cost(text); });
  line.option("--rfg", "OPEN,EXTEND", "penalties for a gap in the reference (5,3)",
              [&scoring](const std::string& text) { scoring.insertion = parse_gap_cost(text); });
  line.option("--score-min,--min-score", "FUNC",
              "lowest score accepted (L,-0.6,-0.6; with --local G,20,8)",
              defer_function(min_scores_));
}

void SearchArguments::warn_of_second_mode(const std::string& name) {
  if (has_reporting_mode_) {
    given_.warnings.push_back("-M, -k and -a are mutually exclusive. " + name + " will override");
  }
  has_reporting_mode_ = true;
}

void SearchArguments::add_reporting(CommandLine& line) {
  line.group("Reporting");
  line.option("-k,--khits", "N", "print the first N alignments found, not the best one",
              [this](const std::string& text) {
                first_k_ = parse_integer(text, 1, kLargestCount);
                warn_of_second_mode("-k");
              });
  line.flag("-a,--all", "print every alignment found", [this] {
    reports_all_ = true;
    warn_of_second_mode("-a");
  });
  line.group("");
  line.option("-M", "N", "", [this](const std::string& text) {
    best_of_ = parse_integer(text, 0, kLargestCount);
    if (first_k_ > 0) first_k_ = 1;
    warn_of_second_mode("-M");
    given_.warnings.emplace_back("-M is deprecated.  Use -D and -R to adjust effort instead.");
  });
}

void SearchArguments::add_pairing(CommandLine& line) {
  PairPolicy& pairs = given_.settings.pairs;
  line.group("Pairs");
  line.number("-I,--minins", pairs.min_fragment, "shortest fragment (0)", 0, kLargestCount);
  line.number("-X,--maxins", pairs.max_fragment, "longest fragment (500)", 1, kLargestCount);
  line.flag("--fr", pairs.orientation, "mates face each other (default)",
            Orientation::kForwardReverse);
  line.flag("--rf", pairs.orientation, "mates face away", Orientation::kReverseForward);
  line.flag("--ff", pairs.orientation, "mates lie on one strand", Orientation::kForwardForward);
  line.flag("--no-mixed", pairs.mixed, "do not align the mates of a pair singly", false);
  line.flag("--no-discordant", pairs.discordant, "do not print discordant pairs", false);
  line.flag("--dovetail", pairs.dovetail, "mates may run past each other");
  line.flag("--no-contain", pairs.contain, "one mate may not lie within the other", false);
  line.flag("--no-overlap", pairs.overlap, "mates may not overlap", false);
  line.group("");
  line.flag("--no-dovetail", pairs.dovetail, "", false);
  line.flag("--contain", pairs.contain, "");
  line.flag("--overlap", pairs.overlap, "");
}

void SearchArguments::add_undocumented(CommandLine& line) {
  Settings& settings = given_.settings;
  line.group("");
  line.flag("--no-exact-upfront", settings.exact_stage, "", false);
  line.flag("--exact-upfront", settings.exact_stage, "");
  line.flag("--1mm-upfront", settings.one_mismatch_stage, "");
  line.flag("--no-extend", settings.grow_seeds, "", false);
  line.flag("--no-ungapped", settings.try_ungapped, "", false);
  line.flag("--no-sse8", settings.scoring.always_wide, "");
  line.number("--extends", settings.effort.rows, "", 1, kLargestCount);
  line.number("--dp-fails", settings.effort.fills, "", 0, kLargestCount);
  line.number("--ug-fails", settings.effort.ungapped, "", 0, kLargestCount);
  line.number("--seed-boost", settings.effort.reseed_rows, "", 0, kLargestCount);
  line.number("--cp-min", settings.scoring.long_read_from, "", 0, kLargestCount);
  line.option("--seed-cache-sz", "N", "", [&settings](const std::string& text) {
    settings.seed_store_pages = 64 * parse_integer(text, 1, 4000) + 1;
  });
  line.option("--tighten", "N", "", [&settings](const std::string& text) {
    if (text != "0" && text != "3") throw InputError("only 0 and 3 are supported");
    settings.raise_floors = text == "3";
  });
  line.refused(
      "--454,--ion-torrent,--multiseed,--policy,--bwa-sw-like,--1mm-minlen,--cp-ival,--tri,"
      "--mapq-v,--overhang,--cache,--local-seed-cache-sz,--sample,--test-25,-O",
      "it is one of Bowtie 2's undocumented options");
  line.refused("--non-deterministic,--nondeterministic",
               "results always repeat; give another --seed for other random choices");
}

void SearchArguments::apply_preset(SearchOptions& options) const {
  Settings& settings = options.settings;
  const Preset& preset = kPresets[preset_];
  const Preset::Seeds& seeds =
      preset_is_local_.value_or(settings.scoring.local) ? preset.local : preset.end_to_end;
  settings.effort.streak = streak_ == 0U ? 15 : streak_.value_or(preset.streak);
  settings.effort.rounds = rounds_.value_or(preset.rounds);
  settings.seed_length = seed_length_.value_or(seeds.length);
  options.seed_interval = {Term::kSquareRoot, seeds.constant, seeds.coefficient};
  for (const std::string& text : intervals_) options.seed_interval.update(text);
  if (settings.seed_mismatches == 1 && settings.seed_length == 1) {
    settings.seed_mismatches = 0;
    options.warnings.emplace_back(
        "seed mismatches (1) is less than seed length (1); setting mismatches to 0 instead");
  }
}

void SearchArguments::apply_scoring(SearchOptions& options) const {
  Scoring& scoring = options.settings.scoring;
  options.min_score = scoring.local ? LengthFunction{Term::kLogarithm, 20, 8}
                                    : LengthFunction{Term::kLinear, -0.6F, -0.6F};
  for (const std::string& text : min_scores_) options.min_score.update(text);
  scoring.bonus = bonus_.value_or(scoring.local ? 2 : 0);
  if (scoring.bonus > 0 && options.min_score(1) < 1) {
    throw InputError(
        "with a match bonus, --score-min must be above 0 at every read length; "
        "try --local with --score-min G,1,10");
  }
  // Bowtie 2's 8-bit scores then wrap round.
  if (scoring.local &&
      scoring.bonus + std::max(options.max_mismatch_penalty, scoring.n_penalty) > kLargestPenalty) {
    throw InputError("under --local, --ma and the larger of --mp and --np may add up to at most " +
                     std::to_string(kLargestPenalty));
  }
  if (scoring.bonus > 0 && !scoring.local) {
    scoring.bonus = 0;
    options.warnings.emplace_back(
        "Match bonus always = 0 in --end-to-end mode; ignoring user setting");
  }
}

void SearchArguments::apply_reporting(Settings& settings) const {
  Effort& effort = settings.effort;
  if (reports_all_) {
    settings.reporting = Reporting::kAll;
    settings.full_list = settings.printed = kNoLimit;
    effort.rows = effort.fills = effort.ungapped = effort.streak = effort.mate_streak = kNoLimit;
  } else if (first_k_ > 0 || best_of_ == 0) {
    settings.reporting = Reporting::kFirstK;
    settings.full_list = settings.printed = std::max(first_k_, 1U);
    const std::uint64_t further = settings.printed - 1;
    effort.rows = capped(effort.rows + 20 * further);
    effort.fills = capped(effort.fills + 20 * further);
    effort.ungapped = capped(effort.ungapped + 20 * further);
    effort.streak = capped(effort.streak + 10 * further);
    effort.mate_streak = capped(effort.mate_streak + 10 * further);
  } else {
    settings.full_list = best_of_ + 1;
  }
}

SearchOptions SearchArguments::options() const {
  SearchOptions options = given_;
  apply_preset(options);
  apply_scoring(options);
  apply_reporting(options.settings);
  return options;
}

}  // namespace gpualign::bowtie2
