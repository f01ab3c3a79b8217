#include "base/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <getopt.h>
#include <sys/auxv.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "base/error.hpp"
#include "base/standard_streams.hpp"
#include "base/text.hpp"

namespace gpualign {
namespace {

constexpr const char* kNeedsValue = " needs a value";
constexpr int kPlainWord = 1;        // getopt's code for what is no option
constexpr int kFirstLongCode = 256;  // past every letter

bool is_long(std::string_view name) {
  return name.starts_with("--");
}

// Word processors turn "--" into one of these.
bool starts_with_typeset_dash(std::string_view word) {
  return word.starts_with("\u2013") || word.starts_with("\u2014") || word.starts_with("\u2212");
}

// They do the same to quotes, which then group nothing.
void refuse_typeset_quote(const std::string& word, const std::string& subject = "") {
  for (const char* quote : {"\u201C", "\u201D", "\u201E", "\u2018", "\u2019", "\u201A", "\u00AB"}) {
    if (!word.starts_with(quote)) continue;
    throw InputError(
        fmt::format("{}{} is a typeset quote; type the quotes again as \" or '", subject, quote));
  }
}

// Empty if the program was started under none of the replaced tool's names.
std::string stand_in_name(const ProgramNames& names, const char* called_as) {
  std::string name = std::filesystem::path(called_as).filename();
  if (!names.bowtie2) return name == names.compat ? name : "";
  // Unlike argv[0], this path has its folder. The kernel has followed its links, so they end.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::filesystem::path path = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  while (!name.starts_with(names.compat)) {
    std::error_code no_link;
    path = path.parent_path() / std::filesystem::read_symlink(path, no_link);
    if (no_link) return "";
    name = path.filename();
  }
  return name;
}

// Without the quotes or blanks around it, unless a shell would make several words of it.
std::string unwrapped(const std::string& word) {
  if (word.empty() || !(word.front() == '"' || word.front() == '\'' ||
                        is_whitespace(word.front()) || is_whitespace(word.back()))) {
    return word;
  }
  const std::vector<std::string> words = split_words(word);
  if (words.empty()) return "";
  return words.size() == 1 ? words.front() : word;
}

// As "-p 4" does, but not "--rg=DS:two words".
bool holds_several_words(std::string_view word) {
  const std::string_view first = first_word(word);
  return first.starts_with('-') && first.size() < word.size() &&
         first.find('=') == std::string_view::npos;
}

}  // namespace

bool looks_like_option(std::string_view name) {
  return (name.starts_with('-') && name != "-") || starts_with_typeset_dash(name);
}

void check_output_name(const std::string& name) {
  refuse_if(name.empty(), "the value is empty");
  refuse_if(looks_like_option(name),
            "it takes a name of its own, and '" + name + "' does not look like one");
}

bool stands_in(const ProgramNames& names, const char* called_as) {
  return !stand_in_name(names, called_as).empty();
}

bool stands_in_for_large(const ProgramNames& names, const char* called_as) {
  return stand_in_name(names, called_as).ends_with("-l");
}

CommandLine::CommandLine(ProgramNames names, std::string introduction)
    : names_(std::move(names)), introduction_(std::move(introduction)) {}

void CommandLine::option(const std::string& names, const std::string& value_name,
                         const std::string& help, std::function<void(const std::string&)> apply) {
  options_.push_back(
      {split_commas(names), value_name, help, heading_, generation_, std::move(apply)});
}

void CommandLine::flag(const std::string& names, const std::string& help,
                       std::function<void()> apply) {
  option(names, "", help, [apply = std::move(apply)](const std::string&) { apply(); });
}

void CommandLine::text(const std::string& names, const std::string& value_name, std::string& target,
                       const std::string& help) {
  option(names, value_name, help, [&target](const std::string& value) {
    if (value.empty()) throw InputError("the value is empty");
    target = value;
  });
}

void CommandLine::output(const std::string& names, const std::string& value_name,
                         std::string& target, const std::string& help) {
  option(names, value_name, help, [&target](const std::string& name) {
    check_output_name(name);
    target = name;
  });
}

void CommandLine::released_output(const std::string& names, const std::string& value_name,
                                  std::string& target, const std::string& help) {
  if (names_.bowtie2) return output(names, value_name, target, help);
  text(names, value_name, target, help);
}

void CommandLine::words(const std::string& names, const std::string& help,
                        std::function<void(const std::vector<std::string>&)> apply) {
  option(names, "\"OPTIONS\"", help, [apply = std::move(apply)](const std::string& text) {
    const std::vector<std::string> parts = split_words(text);
    refuse_if(parts.empty(), "the value is empty");
    for (const std::string& part : parts) refuse_typeset_quote(part);
    try {
      apply(parts);
    } catch (const InputError& error) {
      if (parts.size() > 1 || !std::string_view(error.what()).ends_with(kNeedsValue)) throw;
      throw InputError(
          fmt::format("{}; quote them together, as in \"{} VALUE\"", error.what(), text));
    }
  });
  options_.back().holds_words = true;
}

void CommandLine::ignored(const std::string& names, const std::string& value_name,
                          const std::string& help) {
  option(names, value_name, help, [](const std::string&) {});
}

void CommandLine::refused(const std::string& names, const std::string& reason) {
  options_.push_back({split_commas(names), "", reason, "", generation_, nullptr});
}

void CommandLine::foreign(const std::string& names, const std::string& reason) {
  for (const std::string& name : split_commas(names)) foreign_.emplace_back(name, reason);
}

std::optional<std::vector<std::string>> CommandLine::parse(int argc, const char* const* argv) {
  std::optional<std::string> answer;
  group("Help");
  if (!brief_.empty()) flag("--help-all", "list every option", [&] { answer = help_text(true); });
  generation_ = 0;
  flag("-h,--help", "print this help", [&] { answer = help_text(brief_.empty()); });
  flag("--version", "print the version", [&] { answer = version_text(argv[0]); });
  group("");
  flag("--usage", "", [&] { answer = help_text(true); });

  words_.assign(argv, argv + argc);
  if (loose_) std::transform(words_.begin() + 1, words_.end(), words_.begin() + 1, unwrapped);
  // Callers look for a program by running it bare, and read its usage.
  if (argc == 1 && names_.bowtie2 && stands_in(names_, argv[0])) tell(help_text(brief_.empty()));
  std::vector<std::string> plain_words = apply_options();
  if (!answer) return plain_words;
  print_output(*answer);
  return std::nullopt;
}

std::string CommandLine::without_fraction(const std::string& number) {
  const std::size_t point = number.find('.');
  const bool plain = number.find_first_not_of("0123456789", point + 1) == std::string::npos;
  return plain && point > 0 ? number.substr(0, point) : number;
}

std::vector<std::string> CommandLine::apply_options() {
  std::string letters = "-:";  // plain words come in their place, and getopt prints nothing
  std::vector<::option> long_options;
  std::vector<std::pair<const Option*, const std::string*>> by_code(kFirstLongCode);
  for (const Option& option : options_) {
    const bool takes_value = !option.value_name.empty();
    for (const std::string& name : option.names) {
      if (is_long(name)) {
        long_options.push_back(
            {name.c_str() + 2, takes_value, nullptr, static_cast<int>(by_code.size())});
        by_code.emplace_back(&option, &name);
      } else {
        letters += name.substr(1) + (takes_value ? ":" : "");
        by_code[name[1]] = {&option, &name};
      }
    }
  }
  long_options.push_back({});

  std::vector<std::string> words = words_, plain_words;
  std::vector<std::string> spelled_out(
      words.size());  // getopt keeps a pointer into the abbreviation
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  uses_.assign(words.size(), nullptr);
  std::vector<std::tuple<const Option*, const std::string*, std::string, const std::string*>> found;
  const Option* open_option = nullptr;
  optind = 0;
  for (int at = 1;; at = optind) {
    const int code = getopt_long(static_cast<int>(argv.size()), argv.data(), letters.c_str(),
                                 long_options.data(), nullptr);
    if (code == -1) break;
    const std::string& word = words[at];
    if (loose_ && (word.empty() || holds_several_words(word))) {
      const std::vector<std::string> parts = split_words(word);
      words_.insert(words_.erase(words_.begin() + at), parts.begin(), parts.end());
      return apply_options();  // none has been applied yet
    }
    if (code == kPlainWord) {
      if (starts_with_typeset_dash(word))
        throw InputError("'" + word + "' starts with a typeset dash; type it again with - or --");
      if (open_option == nullptr) {
        plain_words.push_back(word);
      } else {
        found.emplace_back(open_option, &open_option->names.front(), word, &word);
      }
    } else if (code == ':') {
      throw InputError(*by_code[optopt].second + kNeedsValue);
    } else if (code == '?' && optopt >= kFirstLongCode && by_code[optopt].first->apply) {
      throw InputError(*by_code[optopt].second + " takes no value");
    } else if (code == '?' && optopt == 0) {  // getopt does not know which of several options wins
      const std::size_t length = std::min(word.find('='), word.size());
      spelled_out[at] = spell_out(word.substr(0, length)) + word.substr(length);
      argv[at] = spelled_out[at].data();
      optind = at;
    } else if (code == '?' && optopt < kFirstLongCode) {
      refuse_unknown({'-', static_cast<char>(optopt)}, word);
    } else {
      const auto [option, name] = by_code[code == '?' ? optopt : code];
      if (!option->apply)
        throw InputError(*name + " is not supported: " + option->help + dash_advice(word));
      // Now, before the rest of what the quotes should hold is taken for this program's options.
      if (option->holds_words) refuse_typeset_quote(optarg, *name + ": ");
      uses_[at] = option;
      found.emplace_back(option, name, option->value_name.empty() ? "" : optarg, &word);
      open_option = option->takes_further_words ? option : nullptr;
    }
  }
  plain_words.insert(plain_words.end(), words.begin() + std::min<std::size_t>(optind, words.size()),
                     words.end());
  // Only now, since an option's value may be parsed with getopt too.
  for (const auto& [option, name, value, word] : found) {
    try {
      option->apply(value);
    } catch (const InputError& error) {
      throw InputError(*name + ": " + error.what() + dash_advice(*word));
    }
  }
  return plain_words;
}

std::string CommandLine::spell_out(const std::string& abbreviation) const {
  std::vector<std::string> matches;
  unsigned oldest = std::numeric_limits<unsigned>::max();
  for (const Option& option : options_) {
    const auto match = std::ranges::find_if(
        option.names, [&](const auto& name) { return name.starts_with(abbreviation); });
    if (match == option.names.end() || option.generation > oldest || abbreviation == "--") continue;
    if (std::exchange(oldest, option.generation) > option.generation) matches.clear();
    matches.push_back(*match);
  }
  if (matches.empty()) refuse_unknown(abbreviation, abbreviation);
  if (matches.size() == 1) return matches.front();
  std::ranges::sort(matches);
  throw InputError(fmt::format("option {} is ambiguous: it could be {}", abbreviation,
                               fmt::join(matches, ", ")));
}

void CommandLine::refuse_unknown(const std::string& name, const std::string& word) const {
  const auto known = std::ranges::find(foreign_, name, &decltype(foreign_)::value_type::first);
  throw InputError("unknown option " + name + dash_advice(word) + "; " +
                   (known == foreign_.end() ? listed_by_ + " lists the options" : known->second));
}

std::string CommandLine::dash_advice(const std::string& word) const {
  const bool known = std::ranges::any_of(options_, [&](const Option& option) {
    return std::ranges::count(option.names, "-" + word) > 0;
  });
  return known ? " (-" + word + " has two dashes)" : "";
}

std::string CommandLine::flag_before(const std::string& word) const {
  for (std::size_t at = 2; at < words_.size(); ++at) {
    const Option* const before = uses_[at - 1];
    if (words_[at] == word && before != nullptr && before->value_name.empty())
      return words_[at - 1];
  }
  return "";
}

std::string CommandLine::as_typed(const std::string& left_out) const {
  std::vector<std::string_view> kept;
  for (std::size_t at = 0; at < words_.size(); ++at) {
    if (uses_[at] == nullptr || uses_[at]->names.back() != left_out) kept.emplace_back(words_[at]);
  }
  return fmt::to_string(fmt::join(kept, " "));
}

// help2man makes the man pages from this layout.
std::string CommandLine::help_text(bool whole) const {
  std::vector<std::pair<std::string, std::string>> groups;
  for (const Option& option : options_) {
    const bool listed =
        whole || option.heading == "Help" || std::ranges::count(brief_, option.names.front()) > 0;
    if (!listed || option.heading.empty()) continue;
    auto group = std::ranges::find(groups, option.heading, &decltype(groups)::value_type::first);
    if (group == groups.end()) group = groups.emplace(group, option.heading, "");
    const std::string usage =
        fmt::format("{} {}", fmt::join(option.names, ", "), option.value_name);
    group->second += fmt::format("  {:<24} {}\n", usage + " ", option.help);
  }
  std::string text = introduction_ + "\n";
  if (names_.bowtie2 && stands_in(names_, words_.front().c_str())) {
    text.insert(0, fmt::format("Bowtie 2 version {} as {} gives it, in place of {}\n",
                               kBowtie2Version, names_.own, names_.compat));
  }
  for (const auto& [heading, lines] : groups) text += fmt::format("\n{}:\n{}", heading, lines);
  return text;
}

std::string CommandLine::version_text(const char* called_as) const {
  if (!stands_in(names_, called_as)) {
    return names_.own + " " GPUALIGN_VERSION "\n";
  }
  // Pipelines take what follows the word "version", so the last line does without it.
  const std::string own = "This is " + names_.own + " " GPUALIGN_VERSION ", standing in for Bowtie";
  if (!names_.bowtie2) return fmt::format("{} version 1.3.1\n{}\n", names_.compat_version, own);
  // Not the true folder, whose blanks or numbers would mislead those that parse the line.
  return fmt::format("compat2/{}-{} version {}\n64-bit\n{} 2\n", names_.compat_version,
                     stands_in_for_large(names_, called_as) ? 'l' : 's', kBowtie2Version, own);
}

}  // namespace gpualign
