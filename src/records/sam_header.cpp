#include "records/sam_header.hpp"

#include <filesystem>
#include <limits>
#include <optional>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "records/text.hpp"

namespace gpualign::records {
namespace {

// Each field follows a tab. One --sam-RG may hold several.
std::string given_read_group(const OutputOptions& options) {
  std::string fields;
  for (const std::string& field : options.read_group) fields.append("\t").append(field);
  return fields;
}

std::optional<std::string> find_field(const std::string& fields, const std::string& tag) {
  const std::string prefix = "\t" + tag + ":";
  std::size_t start = fields.find(prefix);
  if (start == std::string::npos) return std::nullopt;
  start += prefix.size();
  return fields.substr(start, fields.find('\t', start) - start);
}

// Bowtie prints the fields unchecked. htslib needs an ID, and Picard a sample and a platform too.
std::string read_group_fields(const InputOptions& input, const OutputOptions& output) {
  std::string fields = given_read_group(output);
  const bool needs_id =
      output.standard_sam || (output.format == OutputFormat::kBam && !fields.empty());
  if (needs_id && !find_field(fields, "ID"))
    fields.insert(0, "\tID:" + read_group_id(input, output));
  if (output.standard_sam) {
    if (!find_field(fields, "SM")) fields += "\tSM:" + read_group_id(input, output);
    if (!find_field(fields, "PL")) fields += "\tPL:OTHER";
  }
  return fields;
}

void append_int32(ByteBuffer& out, std::uint64_t value) {
  out.end_at(put_binary(out.room(sizeof(std::uint32_t)), static_cast<std::uint32_t>(value)));
}

void check_fits_bam(std::uint64_t size, std::string_view what) {
  if (size <= std::numeric_limits<std::int32_t>::max()) return;
  throw InputError("'" + std::string(what) + "' is longer than BAM allows; write SAM instead");
}

// Bowtie 2's callers choose their settings by the PN of the last @PG line, so one line must name
// both programs.
std::string program_fields(const OutputOptions& output) {
  if (output.bowtie2 && output.bowtie2->stands_in) {
    return std::string("ID:gpualign2\tPN:bowtie2\tVN:") + kBowtie2Version +
           "\tDS:gpualign2 " GPUALIGN_VERSION ", standing in for Bowtie 2";
  }
  const std::string program = output.bowtie2 ? "gpualign2" : "gpualign";
  return "ID:" + program + "\tPN:" + program + "\tVN:" GPUALIGN_VERSION;
}

// The first read file's name up to its first dot, so that merged samples stay apart.
std::string default_sample_name(const InputOptions& input) {
  std::string name;
  if (input.format != ReadFormat::kCommandLine && !input.reads.empty() && input.reads[0] != "-" &&
      !input.reads[0].starts_with("/dev/")) {
    name = std::filesystem::path(input.reads[0]).filename();
    name = without_control_bytes(name.substr(0, name.find('.')));
  }
  return name.empty() ? "sample" : name;
}

}  // namespace

std::string read_group_id(const InputOptions& input, const OutputOptions& output) {
  const std::string fields = given_read_group(output);
  return find_field(fields, "ID")
      .value_or(find_field(fields, "SM").value_or(default_sample_name(input)));
}

void append_header_text(ByteBuffer& out, const InputOptions& input, const OutputOptions& output,
                        std::span<const Reference> references, const ReferenceNames& names) {
  constexpr std::size_t kSequenceLineBytes = 40;  // but for the name
  out.append(output.standard_sam ? "@HD\tVN:1.6\tSO:unsorted\tGO:query\n"
             : output.bowtie2    ? "@HD\tVN:1.5\tSO:unsorted\tGO:query\n"
                                 : "@HD\tVN:1.0\tSO:unsorted\n");
  for (std::size_t i = 0; output.sam_sequence_lines && i < references.size(); ++i) {
    char* at = out.room(names[i].size() + kSequenceLineBytes);
    at = put_text(put_literal(at, "@SQ\tSN:"), names[i]);
    at = put_number(put_literal(at, "\tLN:"), references[i].length);
    out.end_at(put_literal(at, "\n"));
  }
  if (const std::string fields = read_group_fields(input, output); !fields.empty()) {
    out.append("@RG" + fields + "\n");
  }
  out.append("@PG\t" + program_fields(output) + "\tCL:\"" +
             without_control_bytes(output.command_line) + "\"\n");
}

void append_header(ByteBuffer& out, const InputOptions& input, const OutputOptions& output,
                   std::span<const Reference> references, const ReferenceNames& names) {
  if (output.format != OutputFormat::kBam) {
    if (output.sam_header) append_header_text(out, input, output, references, names);
    return;
  }
  ByteBuffer text;
  append_header_text(text, input, output, references, names);
  check_fits_bam(text.size(), "the header");
  out.append("BAM\1");
  append_int32(out, text.size());
  out.append(text.view());
  append_int32(out, references.size());
  for (std::size_t i = 0; i < references.size(); ++i) {
    check_fits_bam(references[i].length, names[i]);
    append_int32(out, names[i].size() + 1);
    out.append(names[i]);
    out.append({"\0", 1});
    append_int32(out, references[i].length);
  }
}

}  // namespace gpualign::records
