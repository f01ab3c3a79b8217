// A compressed file as a run of members, each decoded by a library, with zeros allowed between.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "io/format.hpp"
#include "io/inflate/serial_inflater.hpp"
#include "io/input_file.hpp"
#include "io/stream.hpp"

namespace gpualign::stream {

using inflate::Outcome;

class Codec {
 public:
  Codec() = default;
  virtual ~Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  // The file is at a member's first byte.
  virtual void begin_member(InputFile& file) = 0;

  // Drops from the front of `input` what it consumed, and from `output` what it filled.
  [[nodiscard]] virtual Outcome decode(std::string_view& input, std::span<char>& output) = 0;

  // Warns if a whole file would not end after the latest member.
  virtual void check_end(InputFile& /*file*/) const {}
};

[[nodiscard]] InputError cut_error(const InputFile& file, Format format);
[[nodiscard]] InputError corruption_error(const InputFile& file, Format format, Outcome outcome);

class CodecStream final : public Stream {
 public:
  // `outcome` is kUnfinished for a codec that is already inside a member.
  CodecStream(InputFile& file, Format format, std::unique_ptr<Codec> codec,
              Outcome outcome = Outcome::kMemberEnded)
      : file_(file), format_(format), codec_(std::move(codec)), outcome_(outcome) {}

  std::size_t read_some(std::span<char> destination) override;

 private:
  [[nodiscard]] bool begin_member();
  void skip_trailer();

  InputFile& file_;
  Format format_;
  std::unique_ptr<Codec> codec_;
  Outcome outcome_;
};

}  // namespace gpualign::stream
