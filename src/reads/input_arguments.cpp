#include "reads/input_arguments.hpp"

#include <climits>

#include "base/error.hpp"

namespace gpualign {

void list_option(CommandLine& line, const std::string& names, std::vector<std::string>& target,
                 const std::string& help) {
  line.option(names, "FILES", help, [&target](const std::string& list) {
    const std::vector<std::string> entries = split_file_list(list);
    if (entries.empty()) throw InputError("the list is empty");
    target.insert(target.end(), entries.begin(), entries.end());
  });
}

// "50,10", or "k:50,i:10" as Bowtie's usage text has it. Bowtie reads "50" as "50,50".
void parse_windows(const std::string& text, InputOptions& input) {
  std::vector<std::string> parts = split_commas(text);
  if (parts.empty() || parts.size() > 2 || (parts.size() == 1 && input.bowtie2)) {
    throw InputError("expected LENGTH,STEP, not '" + text + "'");
  }
  if (parts.front().starts_with("k:")) parts.front().erase(0, 2);
  input.window_length = parse_integer(parts.front(), 1, kMaxReadLength);
  if (parts.back().starts_with("i:")) parts.back().erase(0, 2);
  input.window_step = parse_integer(parts.back(), 1, INT_MAX);
  input.format = ReadFormat::kWindows;
}

void declare_read_handling(CommandLine& line, InputOptions& input) {
  const auto names = [&input](const std::string& shared, const char* of_bowtie2) {
    return input.bowtie2 ? shared + of_bowtie2 : shared;
  };
  line.group("Choosing and trimming reads");
  line.number("-s,--skip", input.skip, "skip the first N reads or pairs");
  line.number(names("-u,--qupto", ",--upto"), input.up_to, "then stop after N", 1);
  line.number("-5,--trim5", input.trim5, "trim N bases from the 5' end", 0, INT_MAX);
  line.number("-3,--trim3", input.trim3, "trim N bases from the 3' end", 0, INT_MAX);

  QualityScale& scale = input.quality_scale;
  // In Bowtie, --solexa-quals beats Phred+64 in either order.
  const auto phred64 = [&scale] {
    if (scale != QualityScale::kSolexa) scale = QualityScale::kPhred64;
  };
  line.group("Qualities");
  line.flag(names("--phred33-quals", ",--phred33"), scale, "Phred+33 (default)",
            QualityScale::kPhred33);
  line.flag(names("--phred64-quals", ",--phred64"), "Phred+64", phred64);
  line.flag("--solexa1.3-quals", "the same", phred64);
  line.flag("--solexa-quals", scale, "Solexa+64", QualityScale::kSolexa);
  line.flag(names("--integer-quals", ",--int-quals"), input.integer_qualities,
            "numbers with blanks between them");
}

}  // namespace gpualign
