#include "gpualign/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <map>
#include <span>

#include "gpualign/error.hpp"
#include "gpualign/output_file.hpp"

namespace gpualign {
namespace {

constexpr std::size_t kHelpColumn = 28;

struct Entry {
  std::vector<std::string> names;  // with their dashes
  bool takes_value = false;
  bool own = false;
  std::function<void(const std::string&)> apply;
  std::string refusal;  // if not empty, the option is refused
};

// One use of an option.
struct Use {
  const Entry* entry;
  std::string name;
};

// "-k N", in place of CLI11's notes on types and repetition; one blank line between groups.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(kHelpColumn); }
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "";
  }
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    return CLI::detail::find_and_replace(CLI::Formatter::make_help(app, name, mode), "\n\n\n",
                                         "\n\n");
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
};

}  // namespace

class CommandLine::Parser {
 public:
  Parser(ProgramNames names, std::string introduction)
      : names_(std::move(names)), app_(std::move(introduction)) {
    app_.set_help_flag();
    app_.formatter(std::make_shared<HelpFormatter>());
  }

  void add(const std::string& names, const std::string& value_name, const std::string& help,
           std::function<void(const std::string&)> apply, const std::string& refusal = "") {
    CLI::Option* option = value_name.empty() ? app_.add_flag(names, help)
                                             : app_.add_option(names, CLI::callback_t(), help);
    option->type_name(value_name)->take_all()->group(refusal.empty() ? heading : "");
    entries_[option] = {split_commas(names), !value_name.empty(), own, std::move(apply), refusal};
  }

  std::optional<std::vector<std::string>> parse(std::span<const char* const> argv) {
    bool help = false;
    bool version = false;
    heading = "Help";
    own = false;
    add("-h,--help,--usage", "", "print this help", [&help](const auto&) { help = true; });
    add("--version", "", "print the version", [&version](const auto&) { version = true; });

    std::vector<std::string> arguments = spell_out(argv.subspan(argv.empty() ? 0 : 1));
    std::ranges::reverse(arguments);  // CLI11 takes them from the back
    try {
      app_.parse(arguments);
    } catch (const CLI::ParseError& error) {
      throw InputError(error.what());
    }
    apply_in_order();
    if (!help && !version) return positionals_;
    OutputFile out("");
    out.write(help ? app_.help() : version_text(argv.front()));
    out.commit();
    return std::nullopt;
  }

  std::string heading = "Options";
  bool own = false;

 private:
  [[nodiscard]] std::string version_text(const char* called_as) const {
    if (names_.compat.empty() || std::filesystem::path(called_as).filename() != names_.compat) {
      return names_.own + " " GPUALIGN_VERSION "\n";
    }
    // Pipelines take what follows the word "version", so the second line does without it.
    return names_.compat_version + " version 1.3.1\nThis is " + names_.own +
           " " GPUALIGN_VERSION ", standing in for Bowtie\n";
  }

  // The option that `name` spells or, if it is a long one, abbreviates.
  [[nodiscard]] Use resolve(const std::string& name) const {
    std::vector<Use> matches;
    for (const auto& [option, entry] : entries_) {
      if (std::ranges::count(entry.names, name) > 0) return {&entry, name};
      const auto match = std::ranges::find_if(
          entry.names, [&name](const std::string& full) { return full.starts_with(name); });
      if (name.size() > 2 && match != entry.names.end()) matches.push_back({&entry, *match});
    }
    if (matches.empty()) throw InputError("unknown option " + name + "; --help lists the options");
    const auto is_own = [](const Use& use) { return use.entry->own; };
    if (!std::ranges::all_of(matches, is_own)) std::erase_if(matches, is_own);
    if (matches.size() == 1) return matches.front();
    std::ranges::sort(matches, {}, &Use::name);
    throw InputError("option " + name + " is ambiguous: it could be " +
                     CLI::detail::join(
                         matches, [](const Use& use) { return use.name; }, ", "));
  }

  // CLI11 knows no abbreviations, and splits a positional such as [a,b]. So it gets only the
  // options, each in full and apart from its value.
  std::vector<std::string> spell_out(std::span<const char* const> arguments) {
    std::vector<std::string> options;
    std::size_t next = 0;
    // True if the option takes a value.
    const auto add_use = [&](const std::string& name, const std::optional<std::string>& attached) {
      const Use use = resolve(name);
      if (!use.entry->refusal.empty()) {
        throw InputError(use.name + " is not supported: " + use.entry->refusal);
      }
      used_names_.push_back(use.name);
      options.push_back(use.name);
      if (!use.entry->takes_value) return false;
      if (!attached && next == arguments.size()) throw InputError(use.name + " needs a value");
      options.push_back(attached ? *attached : arguments[next++]);
      return true;
    };
    while (next < arguments.size()) {
      const std::string word = arguments[next++];
      if (word == "--") {
        while (next < arguments.size()) positionals_.emplace_back(arguments[next++]);
      } else if (word.size() < 2 || word[0] != '-') {
        positionals_.push_back(word);
      } else if (word[1] != '-') {
        for (std::size_t i = 1; i < word.size(); ++i) {
          const auto rest = i + 1 < word.size() ? std::optional(word.substr(i + 1)) : std::nullopt;
          if (add_use({'-', word[i]}, rest)) break;
        }
      } else if (const std::size_t equals = word.find('='); equals == std::string::npos) {
        add_use(word, std::nullopt);
      } else if (!add_use(word.substr(0, equals), word.substr(equals + 1))) {
        throw InputError(options.back() + " takes no value");
      }
    }
    return options;
  }

  void apply_in_order() const {
    std::map<const CLI::Option*, std::size_t> uses;
    for (std::size_t i = 0; i < used_names_.size(); ++i) {
      const CLI::Option* option = app_.parse_order().at(i);
      try {
        entries_.at(option).apply(option->results().at(uses[option]++));
      } catch (const InputError& error) {
        throw InputError(used_names_[i] + ": " + error.what());
      }
    }
  }

  ProgramNames names_;
  CLI::App app_;
  std::map<const CLI::Option*, Entry> entries_;
  std::vector<std::string> used_names_;  // in the order given
  std::vector<std::string> positionals_;
};

CommandLine::CommandLine(ProgramNames names, std::string introduction)
    : parser_(std::make_unique<Parser>(std::move(names), std::move(introduction))) {}

CommandLine::~CommandLine() = default;

void CommandLine::group(std::string heading) {
  parser_->heading = std::move(heading);
}

void CommandLine::own_options_follow() {
  parser_->own = true;
}

void CommandLine::option(const std::string& names, const std::string& value_name,
                         const std::string& help, std::function<void(const std::string&)> apply) {
  parser_->add(names, value_name, help, std::move(apply));
}

void CommandLine::flag(const std::string& names, const std::string& help,
                       std::function<void()> apply) {
  parser_->add(names, "", help, [apply = std::move(apply)](const std::string&) { apply(); });
}

void CommandLine::text(const std::string& names, const std::string& value_name, std::string& target,
                       const std::string& help) {
  option(names, value_name, help, [&target](const std::string& value) {
    if (value.empty()) throw InputError("the value is empty");
    target = value;
  });
}

void CommandLine::ignored(const std::string& names, const std::string& value_name,
                          const std::string& help) {
  parser_->add(names, value_name, help, [](const std::string&) {});
}

void CommandLine::refused(const std::string& names, const std::string& reason) {
  parser_->add(names, "", "", nullptr, reason);
}

std::optional<std::vector<std::string>> CommandLine::parse(int argc, const char* const* argv) {
  return parser_->parse({argv, static_cast<std::size_t>(argc)});
}

}  // namespace gpualign
