#include "reads/bam_text.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <htslib/bgzf.h>
#include <htslib/kstring.h>
#include <htslib/sam.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>

#include "base/text.hpp"
#include "reads/encodings.hpp"
#include "reads/faults.hpp"
#include "reads/generated_text.hpp"

namespace gpualign::reads {
namespace {

template <auto kRelease>
struct ReleaseWith {
  void operator()(auto* handle) const { kRelease(handle); }
};

class BamText final : public GeneratedText {
 public:
  BamText(const std::string& path, const InputOptions& options)
      : label_(input_label(path)),
        takes_pairs_(is_interleaved(options.format)),
        keeps_tags_(options.bowtie2 && options.bowtie2->bam_tags) {
    hts_set_log_level(HTS_LOG_OFF);  // each fault gets a message of ours
    // By descriptor, because htslib would take some names for addresses on a network.
    const int descriptor =
        path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) file_.reset(bgzf_dopen(descriptor, "r"));
    if (!file_) throw InputError(label_ + ": cannot read this file: " + errno_text(errno));
    if (!record_) throw std::bad_alloc();
    const std::unique_ptr<sam_hdr_t, ReleaseWith<sam_hdr_destroy>> header(
        bam_hdr_read(file_.get()));
    if (!header) throw InputError(label_ + ": this is not BAM, which -b needs");
  }

  std::uint64_t stored_bytes_read() const override { return bgzf_tell(file_.get()) >> 16; }

 private:
  bool generate(std::string& lines) override {
    if (!find_record()) return false;
    if (!takes_pairs_) {
      lines += fastq();
      return true;
    }
    const bool starts_with_first = (record_->core.flag & BAM_FREAD1) != 0;
    const std::string one = fastq();
    if (!find_record() || ((record_->core.flag & BAM_FREAD1) != 0) == starts_with_first) {
      refuse("an unaligned mate lacks its partner; samtools collate brings mates together");
    }
    lines += starts_with_first ? one + fastq() : fastq() + one;
    return true;
  }

  bool find_record() {
    for (;;) {
      const int status = bam_read1(file_.get(), record_.get());
      if (status == -1) return false;
      ++records_;
      if (status < 0) refuse("the file is cut short or damaged");
      const unsigned flag = record_->core.flag;
      const bool is_mate = (flag & (BAM_FREAD1 | BAM_FREAD2)) != 0;
      if ((flag & BAM_FUNMAP) != 0 && is_mate == takes_pairs_) return true;
    }
  }

  [[nodiscard]] std::string fastq() const {
    constexpr std::uint8_t kNoQuality = 0xff;
    const bam1_t* record = record_.get();
    const std::span qualities(bam_get_qual(record), record->core.l_qseq);
    std::string text = "@" + without_control_bytes(bam_get_qname(record)) + "\n";
    for (std::size_t i = 0; i < qualities.size(); ++i) {
      const char base = seq_nt16_str[bam_seqi(bam_get_seq(record), i)];
      text += base == '=' ? 'N' : base;
    }
    text += keeps_tags_ ? "\n+" + tags() + "\n" : "\n+\n";
    for (const int quality : qualities) {
      text += quality == kNoQuality ? kDefaultQuality
                                    : static_cast<char>(std::min<int>('!' + quality, '~'));
    }
    return text + '\n';
  }

  // Each after a tab. Bowtie 2 gives a character as its code, and a real with six decimals.
  [[nodiscard]] std::string tags() const {
    std::string text;
    kstring_t formatted = KS_INITIALIZE;
    const std::unique_ptr<kstring_t, ReleaseWith<ks_free>> owner(&formatted);
    const std::uint8_t* end = record_->data + record_->l_data;
    for (const std::uint8_t* tag = bam_get_aux(record_.get()); tag < end;) {
      const std::uint8_t* next =
          end - tag < 4 ? nullptr
                        : sam_format_aux1(tag, tag[2], tag + 3, end, ks_clear(&formatted));
      if (next == nullptr) refuse("its tags are damaged");
      std::string field = without_control_bytes({formatted.s, formatted.l});
      if (tag[2] == 'A') field = fmt::format("{:.5}{}", field, unsigned{tag[3]});
      if (tag[2] == 'f') field = fmt::format("{:.5}{:.6f}", field, bam_aux2f(tag + 2));
      text += '\t' + field;
      tag = next;
    }
    return text;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw locate(RecordFault(cause), label_, records_, "");
  }

  std::string label_;
  bool takes_pairs_;
  bool keeps_tags_;
  std::unique_ptr<BGZF, ReleaseWith<bgzf_close>> file_;
  std::unique_ptr<bam1_t, ReleaseWith<bam_destroy1>> record_{bam_init1()};
  std::uint64_t records_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> bam_text(const std::string& path, const InputOptions& options) {
  return std::make_unique<BamText>(path, options);
}

}  // namespace gpualign::reads
