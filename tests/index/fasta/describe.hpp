// A parse as one string, so that two can be compared and a test can state one whole.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "index/fasta/parser.hpp"

namespace gpualign::testing {

// Name=length for each sequence; (gaps,bases) for each stretch, with * if it starts a sequence;
// sequence:position@text offset for each fragment; the text; the warnings. Or else the error.
inline std::string describe_fasta(std::string_view file, const fasta::ParseOptions& options) {
  using std::to_string;
  try {
    fasta::Parser parser(options);
    parser.add_text("f.fa", file);
    const fasta::Reference reference = parser.finish();
    std::string out;
    for (const auto& [name, length] : reference.sequences)
      out += name + "=" + to_string(length) + " ";
    for (const auto& [gaps, bases, first] : reference.stretches) {
      out += (first ? "*(" : "(") + to_string(gaps) + "," + to_string(bases) + ") ";
    }
    for (const auto& [offset, sequence, position] : reference.fragments) {
      out += to_string(sequence) + ":" + to_string(position) + "@" + to_string(offset) + " ";
    }
    for (std::uint64_t i = 0; i < reference.text.size(); ++i) {
      out += "ACGT"[fasta::base_at(reference.text.words(), i)];
    }
    for (const std::string& warning : reference.warnings) out += " | " + warning;
    return out;
  } catch (const InputError& error) {
    return std::string("error: ") + error.what();
  }
}

}  // namespace gpualign::testing
