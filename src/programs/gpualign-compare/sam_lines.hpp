// A SAM or BAM file as lines of SAM text. SAM is taken as it stands, not parsed and printed again:
// htslib would refuse or alter some of what Bowtie writes.
#pragma once

#include <htslib/bgzf.h>
#include <htslib/kstring.h>
#include <htslib/sam.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpualign::compare {

class SamLines {
 public:
  // Reads the header. This and `next` throw InputError.
  explicit SamLines(const std::string& path);

  // Without @PG lines.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  // The next record, which has at least SAM's 11 fields. It lasts until the next call.
  [[nodiscard]] std::optional<std::string_view> next();

  [[nodiscard]] bool can_be_read_again() const { return regular_file_; }

 private:
  struct Line : kstring_t {
    Line() : kstring_t{} {}
    ~Line() { ks_free(this); }
    Line(const Line&) = delete;
    Line& operator=(const Line&) = delete;
    [[nodiscard]] std::string_view view() const { return {s, l}; }
  };
  struct Release {
    void operator()(BGZF* file) const { bgzf_close(file); }
    void operator()(sam_hdr_t* header) const { sam_hdr_destroy(header); }
    void operator()(bam1_t* record) const { bam_destroy1(record); }
  };

  void open(const std::string& path);
  void read_bam_header();
  void read_text_header();
  void add_header_line(std::string_view line);
  std::string_view inflated();
  void check_size(std::size_t bytes) const;
  bool read_text_line();
  bool read_line();
  [[noreturn]] void refuse_damage() const;
  [[noreturn]] void refuse(const std::string& cause) const;

  std::string label_;
  bool regular_file_ = false;
  std::unique_ptr<BGZF, Release> file_;
  std::unique_ptr<sam_hdr_t, Release> bam_header_;  // null for SAM
  std::unique_ptr<bam1_t, Release> bam_record_;
  std::vector<std::string> header_;
  Line line_;
  bool line_waiting_ = false;  // SAM's first record is read while looking for the header's end
  std::uint64_t records_ = 0;
};

}  // namespace gpualign::compare
