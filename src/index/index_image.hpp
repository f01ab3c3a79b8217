// The index as the search wants it: tables that a back end fills piece by piece, in any memory.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "base/byte_buffer.hpp"
#include "gpualign/index/index_view.hpp"
#include "index/index_files.hpp"

namespace gpualign {

// The fragments in host memory, with a table that finds them by text offset.
class FragmentTable {
 public:
  explicit FragmentTable(const IndexFiles& files);
  FragmentTable(const FragmentTable&) = delete;
  FragmentTable& operator=(const FragmentTable&) = delete;

  [[nodiscard]] const FragmentView& view() const { return view_; }
  [[nodiscard]] std::size_t bucket_count() const { return buckets_.size(); }

 private:
  std::vector<Fragment> entries_;
  std::vector<std::uint32_t> buckets_;
  FragmentView view_;
};

class IndexImage {
 public:
  // A multiple of every kind's group of BWT blocks, and small enough to stay in a core's cache.
  static constexpr std::size_t kPieceBytes = 42 * sizeof(BwtBlock) * 768;

  // Gives memory for one table, aligned to 32 bytes.
  using Allocate = std::function<void*(std::size_t bytes)>;
  // Writes a piece to the given host memory.
  using Fill = std::function<void(char* piece)>;
  // Brings a piece to `destination`, which lies in allocated memory. Called on many threads.
  using Deliver = std::function<void(void* destination, std::size_t bytes, const Fill& fill)>;

  explicit IndexImage(const IndexFiles& files);

  [[nodiscard]] const IndexFiles& files() const { return files_; }
  [[nodiscard]] const FragmentView& fragments() const { return fragments_.view(); }
  [[nodiscard]] std::uint64_t bytes() const;

  // Throws InputError if the tables turn out damaged or mismatched. The view has no k-mer tables.
  [[nodiscard]] IndexView load(const Allocate& allocate, const Deliver& deliver,
                               unsigned threads) const;

 private:
  const IndexFiles& files_;
  FragmentTable fragments_;
};

// The image in host memory.
class HostIndex {
 public:
  HostIndex(const IndexImage& image, unsigned threads);

  [[nodiscard]] const IndexView& view() const { return view_; }

  // Adds the ranges of all strings of up to `length` bases.
  void add_kmer_tables(unsigned length, unsigned threads);
  // The longest that so many reads will repay.
  [[nodiscard]] unsigned kmer_length_for(std::uint64_t expected_reads) const;

 private:
  void* allocate(std::size_t bytes);

  std::vector<ByteBuffer> tables_;
  IndexView view_;
};

}  // namespace gpualign
