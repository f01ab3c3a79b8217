#include "sorting/hts_record.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign::sorting {
namespace {

template <typename T>
T* allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return pointer;
}

template <typename T>
T* zeroed_array(std::size_t size) {
  return static_cast<T*>(allocated(std::calloc(size + 1, sizeof(T))));
}

}  // namespace

// The references are not taken from the text, which may lack them or name two alike.
HtsHeader::HtsHeader(const Header& header, bool with_read_groups)
    : header_(allocated(sam_hdr_init()), sam_hdr_destroy) {
  header_->target_name = zeroed_array<char*>(header.references.size());
  header_->target_len = zeroed_array<std::uint32_t>(header.references.size());
  for (const auto& [name, length] : header.references) {
    header_->target_name[header_->n_targets] = allocated(strdup(name.c_str()));
    header_->target_len[header_->n_targets++] = length;
  }
  if (!with_read_groups) return;
  std::string groups = "@HD\tVN:1.6\n";
  for (std::string_view rest = header.text; !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    if (line.starts_with("@RG\t")) groups.append(line).push_back('\n');
  }
  if (sam_hdr_add_lines(header_.get(), groups.data(), groups.size()) != 0) {
    throw InputError("--filter: 'library' needs a header with valid read groups and references");
  }
}

const bam1_t* HtsRecord::load(BamView record) {
  // htslib pads the name, so that the CIGAR is aligned.
  const std::size_t name_bytes = record.name().size() + 1;
  const std::size_t padding = -name_bytes % 4;
  data_.clear();
  data_.append(record.bytes().substr(bam::kNameAt, name_bytes));
  data_.append({"\0\0\0", padding});
  data_.append(record.bytes().substr(bam::kNameAt + name_bytes));

  bam1_core_t& core = record_.core;
  core.tid = record.reference();
  core.pos = record.position();
  core.qual = record.mapq();
  core.flag = record.flags();
  core.l_qname = name_bytes + padding;
  core.l_extranul = padding;
  core.n_cigar = record.cigar_length();
  core.l_qseq = record.read_length();
  core.mtid = record.mate_reference();
  core.mpos = record.mate_position();
  core.isize = record.template_length();
  record_.data = reinterpret_cast<std::uint8_t*>(data_.data());
  record_.l_data = record_.m_data = data_.size();
  return &record_;
}

void append_sam_text(std::string_view records, const HtsHeader& header, ByteBuffer& out) {
  HtsRecord converted;
  kstring_t line = KS_INITIALIZE;
  const std::unique_ptr<kstring_t, decltype(&ks_free)> owner(&line, ks_free);
  for (const BamView record : BamRecords(records)) {
    if (sam_format1(header.get(), converted.load(record), &line) < 0) {
      if (errno == ENOMEM) throw std::bad_alloc();
      throw std::logic_error(fmt::format("record '{}' is malformed", excerpt(record.name())));
    }
    out.append({line.s, line.l});
    out.append("\n");
  }
}

}  // namespace gpualign::sorting
