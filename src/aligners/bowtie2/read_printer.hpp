// Turns the result of a read or pair into Bowtie 2's records, side files and warnings.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "aligners/bowtie2/edit_script.hpp"
#include "aligners/bowtie2/options.hpp"
#include "aligners/bowtie2/read_packer.hpp"
#include "gpualign/aligners/bowtie2/result.hpp"
#include "pipeline/ordered_writer.hpp"
#include "reads/read_source.hpp"

namespace gpualign::bowtie2 {

// Under their names as given. The second has no bases for a single read, and Bowtie 2 takes a pair
// whose second mate is empty for one.
using Mates = std::array<ReadView, 2>;

[[nodiscard]] Mates mates_of(const ReadBatch& batch, std::size_t read);

// Appends the lines that Bowtie 2 prints about reads that are too short or have no fitting minimum.
void add_warnings(const Mates& mates, const Settings& settings, const ReadPacker& packer,
                  std::string& lines);

class ReadPrinter {
 public:
  ReadPrinter(const AlignOptions& options, const ReadPacker& packer, const Outputs& outputs,
              BatchWriter& out);

  void print(const Result& result, const Mates& mates);

 private:
  struct Item {
    const Alignment* alignment;  // null for an unaligned mate
    const Alignment* partner;
    u32 mate;
    bool is_primary;
  };

  struct ShownTags {
    bool xs, xn, xm, xo, xg, nm, md, ys, yn, zs, yt, yf;
  };

  void list_items();
  void print_item(const Item& item);
  void copy_to_side_files(const Item& item) const;
  [[nodiscard]] bool is_paired_up() const;
  [[nodiscard]] std::string_view name_of(const Item& item) const;
  [[nodiscard]] u32 mapq_of(const Item& item) const;
  [[nodiscard]] i64 template_length_of(const Item& item) const;
  void place(const Item& item, Record& record) const;
  void add_alignment_tags(const Item& item);
  void add_read_tags(const Item& item);
  void gather_raw_fields(const ReadView& read);
  void add_record(const Record& record);

  const AlignOptions& options_;
  const ReadPacker& packer_;
  const Outputs& outputs_;
  BatchWriter& out_;
  ShownTags shown_;
  ByteBuffer read_group_;
  const Result* result_ = nullptr;
  Mates mates_;
  std::vector<Item> items_;
  std::vector<Tag> tags_;
  EditScript script_;
  ByteBuffer raw_fields_;
};

}  // namespace gpualign::bowtie2
