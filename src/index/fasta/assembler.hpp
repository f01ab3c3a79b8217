// Joins scanned slices, in file order, into a Reference, and finds the faults in them.
#pragma once

#include <cstdint>
#include <string>

#include "index/fasta/reference.hpp"
#include "index/fasta/scanner.hpp"

namespace gpualign::fasta {

// Every member may throw InputError.
class Assembler {
 public:
  Assembler(bool gaps_to_a, bool keeps_baseless, std::uint64_t expected_bases);

  void begin_file(std::string name);
  void add(const ScannedSlice& slice);
  void end_file(char last_byte);
  [[nodiscard]] Reference finish();

 private:
  struct FastaRecord {
    std::string name;
    std::uint64_t line = 0;
    std::uint64_t length = 0;     // without `open_gaps`
    std::uint64_t open_gaps = 0;  // since the last base
  };
  // Like cases share one warning: a million records must not give a million lines.
  struct Cases {
    std::uint64_t count = 0;
    std::string first;
  };

  void check_limits() const;
  void add_bases(std::uint64_t count);
  void add_gaps(std::uint64_t count);
  void end_record(bool ends_file);
  void note(Cases& cases) const;
  void warn(const Cases& cases, const char* what);
  void warn_of_shared_names();
  [[nodiscard]] std::string place(std::uint64_t line) const;
  [[noreturn]] void refuse(const Token& token) const;

  bool gaps_to_a_;
  bool keeps_baseless_;
  Reference reference_;
  std::string file_;
  std::uint64_t line_ = 1;  // where the current slice starts
  bool in_record_ = false;
  FastaRecord record_;
  Cases empty_records_;
  Cases gap_records_;
  Cases nameless_records_;
};

}  // namespace gpualign::fasta
