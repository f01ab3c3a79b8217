// What the programs' command lines share, on top of getopt. As in Bowtie, options stand anywhere,
// long ones may be abbreviated, numbers are decimal, and options take effect from left to right,
// so that the last one wins. Every mistake is an InputError.
//
//   CommandLine line({"gpualign-build", "bowtie-build", "bowtie-build"}, "Usage: ...");
//   line.group("Index");
//   line.number("-o,--offrate", options.offrate, "mark every 2^N-th row", 0, 31);
//   line.flag("-q,--quiet", options.quiet, "print nothing");
//   line.own_options_follow();
//   const auto positionals = line.parse(argc, argv);
//   if (!positionals) return 0;
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpualign {

constexpr const char* kBowtie2Version = "2.5.4";  // the release that gpualign2 stands in for

struct ProgramNames {
  std::string own;             // gpualign
  std::string compat;          // bowtie; empty if it stands in for nothing
  std::string compat_version;  // bowtie-align-s: its name in --version; Bowtie 2's lacks -s or -l
  bool bowtie2 = false;
};

// Whether the program was started under the name of the tool that it replaces. For Bowtie 2, a link
// to such a name counts too.
[[nodiscard]] bool stands_in(const ProgramNames& names, const char* called_as);
// Whether that name is one of Bowtie 2's for large indexes, as bowtie2-build-l is.
[[nodiscard]] bool stands_in_for_large(const ProgramNames& names, const char* called_as);

// These throw InputError with the cause; CommandLine adds the option's name.
[[nodiscard]] std::int64_t parse_integer(std::string_view text, std::int64_t least,
                                         std::int64_t most);
[[nodiscard]] double parse_decimal(std::string_view text, double least, double most,
                                   std::string_view unit);
[[nodiscard]] std::uint64_t parse_byte_size(std::string_view text);  // 7G, 500M, 1.5GiB; 1K = 1024

// Another tool's options. Quotes and backslashes work as in a shell, but nothing is expanded.
[[nodiscard]] std::vector<std::string> split_words(std::string_view text);

// Whether an output's name is more likely the next option, as in `-S --local`.
[[nodiscard]] bool looks_like_option(std::string_view name);
// Throws InputError for such a name, or an empty one.
void check_output_name(const std::string& name);

// Empty entries are dropped.
[[nodiscard]] std::vector<std::string> split_commas(std::string_view list);
// Likewise, but a file whose name has commas is kept whole.
[[nodiscard]] std::vector<std::string> split_file_list(std::string_view list);

class CommandLine {
 public:
  // `introduction` opens the help: purpose, examples and usage. -h, --help, --usage and --version
  // are built in.
  CommandLine(ProgramNames names, std::string introduction);

  // The heading under which the help lists the options that follow. Empty: they are not listed.
  void group(std::string heading) { heading_ = std::move(heading); }

  // Limits --help to these options, each by its first name, and adds --help-all.
  void brief_help(std::string_view names) {
    brief_ = split_commas(names);
    listed_by_ = "--help-all";
  }
  // Where the message about an unknown option points, if not to the help.
  void options_listed_by(std::string place) { listed_by_ = std::move(place); }

  // The options that follow yield to earlier ones in an abbreviation, which so keeps its meaning.
  // Call it after the replaced tool's options, and after those of each release.
  void own_options_follow() { ++generation_; }

  // Bowtie 2's script has a shell read its arguments again, and its callers rely on that: one
  // argument may hold several options, be quoted, or be empty. Nothing is expanded. They also give
  // whole numbers with a fraction, which is dropped.
  void accept_loose_words() { loose_ = true; }

  // `names` is a comma list, as "-o,--offrate". Targets must live until `parse` returns.
  void option(const std::string& names, const std::string& value_name, const std::string& help,
              std::function<void(const std::string&)> apply);
  void flag(const std::string& names, const std::string& help, std::function<void()> apply);

  // The option just declared also takes each word that follows its value, up to the next option.
  void takes_further_words() { options_.back().takes_further_words = true; }

  // Sets `target` to `value`.
  template <typename T>
  void flag(const std::string& names, T& target, const std::string& help,
            std::type_identity_t<T> value = true) {
    flag(names, help, [&target, value] { target = value; });
  }

  template <std::integral T>
  void number(const std::string& names, T& target, const std::string& help, std::int64_t least = 0,
              std::int64_t most = std::min<std::uint64_t>(std::numeric_limits<T>::max(),
                                                          INT64_MAX)) {
    option(names, "N", help, [this, &target, least, most](const std::string& text) {
      target = static_cast<T>(parse_integer(loose_ ? without_fraction(text) : text, least, most));
    });
  }

  // A value that may not be empty.
  void text(const std::string& names, const std::string& value_name, std::string& target,
            const std::string& help);

  // A file or folder that the program writes; see check_output_name.
  void output(const std::string& names, const std::string& value_name, std::string& target,
              const std::string& help);
  // Likewise, but the programs of release 1.0.0 go on taking any name.
  void released_output(const std::string& names, const std::string& value_name, std::string& target,
                       const std::string& help);

  // A value that holds another tool's options, at least one.
  void words(const std::string& names, const std::string& help,
             std::function<void(const std::vector<std::string>&)> apply);

  // Accepted, with no effect. An empty `value_name` makes it a flag.
  void ignored(const std::string& names, const std::string& value_name, const std::string& help);

  // Not listed in the help; using it is an error that names it and gives `reason`.
  void refused(const std::string& names, const std::string& reason);

  // Another program's options: unknown here, but with a better message.
  void foreign(const std::string& names, const std::string& reason);

  // Applies the options and gives the other arguments; nothing if it printed the help or version.
  [[nodiscard]] std::optional<std::vector<std::string>> parse(int argc, const char* const* argv);

  // After `parse`. The option without a value that `word` follows, which its user may have meant
  // to take it; empty if there is none.
  [[nodiscard]] std::string flag_before(const std::string& word) const;
  // After `parse`. The whole line but for the long flag `left_out`, however that was abbreviated.
  [[nodiscard]] std::string as_typed(const std::string& left_out = "") const;

 private:
  struct Option {
    std::vector<std::string> names;  // with their dashes
    std::string value_name;
    std::string help;
    std::string heading;
    unsigned generation;
    std::function<void(const std::string&)> apply;  // null: refused, for the reason in `help`
    bool takes_further_words = false;
    bool holds_words = false;
  };

  static std::string without_fraction(const std::string& number);
  std::vector<std::string> apply_options();
  [[nodiscard]] std::string spell_out(const std::string& abbreviation) const;
  [[noreturn]] void refuse_unknown(const std::string& name, const std::string& word) const;
  [[nodiscard]] std::string dash_advice(const std::string& word) const;
  [[nodiscard]] std::string help_text(bool whole) const;
  [[nodiscard]] std::string version_text(const char* called_as) const;

  ProgramNames names_;
  std::string introduction_;
  std::string heading_ = "Options";
  std::string listed_by_ = "--help";
  unsigned generation_ = 0;
  bool loose_ = false;
  std::vector<Option> options_;
  std::vector<std::string> brief_;
  std::vector<std::pair<std::string, std::string>> foreign_;
  std::vector<std::string> words_;
  std::vector<const Option*> uses_;  // the option that each word names, if any
};

}  // namespace gpualign
