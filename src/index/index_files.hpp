// Finds and opens an index, and checks all that can be checked without reading its big tables.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpualign/index/format.hpp"

namespace gpualign {

struct Reference {
  std::string name;      // the whole FASTA header
  std::uint64_t length;  // gaps included
};

// One open file of an index. Reading is thread-safe.
class IndexFile {
 public:
  explicit IndexFile(std::string path);
  IndexFile(IndexFile&& other) noexcept;
  IndexFile& operator=(IndexFile&& other) noexcept;
  ~IndexFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  // Throws unless all `bytes` are there.
  void read(std::uint64_t offset, void* destination, std::size_t bytes) const;
  // Throws if its name now stands for another file.
  void check_not_replaced() const;
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  std::string path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

// The forward or the mirror index: a .1 file and its .2.
struct IndexHalf {
  IndexFile bwt_file;
  IndexFile sample_file;
  std::uint64_t text_length = 0;
  unsigned sample_shift = 0;  // offRate
  unsigned ftab_chars = 0;
  bool whole_mirror = false;  // the whole text is reversed, not each fragment in place
  std::uint64_t bwt_offset = 0;
  std::uint64_t dollar_row = 0;
  std::array<std::uint64_t, 5> first_rows{};  // fchr

  static constexpr std::uint64_t kSampleOffset = 4;
  [[nodiscard]] std::uint64_t sample_count() const { return (text_length >> sample_shift) + 1; }
  // For a walk through the BWT that contradicts the samples.
  [[noreturn]] void refuse_samples() const;
};

struct IndexLocation {
  std::string prefix;
  IndexLayout layout;

  // `part` is "1", "rev.2" and so on.
  [[nodiscard]] std::string path(const std::string& part) const {
    return prefix + "." + part + layout.extension();
  }
  [[nodiscard]] std::vector<std::string> all_paths() const;
};

// Looks where Bowtie does: at `prefix`, in indexes/ beside the program, then in $BOWTIE_INDEXES.
[[nodiscard]] IndexLocation locate_index(const std::string& prefix, bool large_only = false);

// Looks where Bowtie 2 does: at `prefix`, then in $BOWTIE2_INDEXES. Takes only .bt2 and .bt2l.
[[nodiscard]] IndexLocation locate_bowtie2_index(const std::string& prefix, bool large_only);

struct IndexNeeds {
  bool mirror = false;
  bool text = false;  // .3 and .4
};

struct IndexFiles {
  IndexLayout layout;
  std::vector<Reference> references;
  std::vector<Fragment> fragments;  // of the forward text, in its order
  IndexHalf forward;
  std::optional<IndexHalf> mirror;
  std::optional<IndexFile> text;  // .4: the text, four bases a byte, first in the lowest bits

  [[nodiscard]] std::uint64_t text_length() const { return forward.text_length; }
  [[nodiscard]] std::uint64_t fragment_end(std::size_t fragment) const {
    return fragment + 1 < fragments.size() ? fragments[fragment + 1].text_start : text_length();
  }
};

// Throws InputError, naming the file, if one is missing, cut, damaged or from another build.
[[nodiscard]] IndexFiles open_index(const IndexLocation& location, IndexNeeds needs);

}  // namespace gpualign
