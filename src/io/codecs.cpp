#include "io/codecs.hpp"

#include <bzlib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <new>

namespace gpualign::stream {
namespace {

class Bzip2Codec final : public Codec {
 public:
  ~Bzip2Codec() override { BZ2_bzDecompressEnd(&state_); }

  void begin_member(InputFile& /*file*/) override {
    BZ2_bzDecompressEnd(&state_);  // harmless before the first member
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Outcome decode(std::string_view& input, std::span<char>& output) override {
    state_.next_in = const_cast<char*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = output.data();
    state_.avail_out = std::min<std::size_t>(output.size(), INT_MAX);
    const int status = BZ2_bzDecompress(&state_);
    input = input.substr(state_.next_in - input.data());
    output = output.subspan(state_.next_out - output.data());
    switch (status) {
      case BZ_OK: return Outcome::kUnfinished;
      case BZ_STREAM_END: return Outcome::kMemberEnded;
      case BZ_MEM_ERROR: throw std::bad_alloc();
      default: return Outcome::kInvalidData;
    }
  }

 private:
  bz_stream state_{};
};

class XzCodec final : public Codec {
 public:
  ~XzCodec() override { lzma_end(&state_); }

  void begin_member(InputFile& /*file*/) override {
    if (lzma_stream_decoder(&state_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Outcome decode(std::string_view& input, std::span<char>& output) override {
    state_.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    state_.avail_out = output.size();
    const lzma_ret status = lzma_code(&state_, LZMA_RUN);
    input.remove_prefix(input.size() - state_.avail_in);
    output = output.last(state_.avail_out);
    switch (status) {
      case LZMA_OK:
      case LZMA_BUF_ERROR: return Outcome::kUnfinished;
      case LZMA_STREAM_END: return Outcome::kMemberEnded;
      case LZMA_MEM_ERROR: throw std::bad_alloc();
      default: return Outcome::kInvalidData;
    }
  }

 private:
  lzma_stream state_{};
};

class ZstdCodec final : public Codec {
 public:
  ZstdCodec() : state_(ZSTD_createDCtx()) {
    if (state_ == nullptr) throw std::bad_alloc();
    // By default the library refuses files made with `zstd --long=28` and above.
    ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~ZstdCodec() override { ZSTD_freeDCtx(state_); }

  void begin_member(InputFile& /*file*/) override {}

  // The library does not say what it wrote in a call that fails. So a call gets either input or
  // room, never both: given no room it decodes one block and keeps it.
  Outcome decode(std::string_view& input, std::span<char>& output) override {
    ZSTD_inBuffer from{input.data(), 0, 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    std::size_t status = ZSTD_decompressStream(state_, &to, &from);
    if (to.pos == 0 && status != 0 && ZSTD_isError(status) == 0 && !input.empty()) {
      from.size = input.size();
      to.size = 0;
      status = ZSTD_decompressStream(state_, &to, &from);
    }
    input.remove_prefix(from.pos);
    output = output.subspan(to.pos);
    switch (ZSTD_getErrorCode(status)) {
      case ZSTD_error_no_error: return status == 0 ? Outcome::kMemberEnded : Outcome::kUnfinished;
      case ZSTD_error_checksum_wrong: return Outcome::kWrongChecksum;
      case ZSTD_error_memory_allocation: throw std::bad_alloc();
      default: return Outcome::kInvalidData;
    }
  }

 private:
  ZSTD_DCtx* state_;
};

}  // namespace

std::unique_ptr<Codec> make_bzip2_codec() {
  return std::make_unique<Bzip2Codec>();
}

std::unique_ptr<Codec> make_xz_codec() {
  return std::make_unique<XzCodec>();
}

std::unique_ptr<Codec> make_zstd_codec() {
  return std::make_unique<ZstdCodec>();
}

}  // namespace gpualign::stream
