// Reads that stand in no file, written out as tab-separated lines so that they take the same
// path as all others. The lines are also their records in side files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "io/byte_source.hpp"
#include "reads/input_options.hpp"

namespace gpualign::reads {

class GeneratedText : public ByteSource {
 public:
  std::size_t read(std::span<char> destination) final {
    return fill(destination, destination.size());
  }
  std::size_t read_some(std::span<char> destination) final { return fill(destination, 1); }

 private:
  std::size_t fill(std::span<char> destination, std::size_t least) {
    try {
      while (lines_.size() < least && generate(lines_)) continue;
    } catch (const InputError& error) {
      throw InterruptedRead(error.what(), hand_out(destination));
    }
    return hand_out(destination);
  }

  std::size_t hand_out(std::span<char> destination) {
    const std::size_t count = lines_.copy(destination.data(), destination.size());
    lines_.erase(0, count);
    return count;
  }

  // Appends a line; false if there is none left.
  virtual bool generate(std::string& lines) = 0;

  std::string lines_;
};

// -c: "number, sequence, qualities" for each SEQ or SEQ:QUALS.
[[nodiscard]] std::unique_ptr<ByteSource> command_line_text(const std::vector<std::string>& entries,
                                                            const InputOptions& options);

// -F: "name_offset, sequence" for each window of the FASTA file that `fasta` reads.
[[nodiscard]] std::unique_ptr<ByteSource> window_text(std::unique_ptr<ByteSource> fasta,
                                                      const std::string& file,
                                                      const InputOptions& options);

}  // namespace gpualign::reads
