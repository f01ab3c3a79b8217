// Three readings of one gzip file, for comparison.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "io/gzip_samples.hpp"
#include "io/gzip_stream.hpp"
#include "io/inflate/parallel_inflater.hpp"

namespace gpualign::testing {

struct Reading {
  std::string content;  // up to the fault, if there is one
  std::string fault;
};

// Inflates one stream, gzip or raw as `window_bits` says, and drops it from `input`.
inline bool inflate_with_zlib(std::string_view& input, int window_bits, std::string& content) {
  z_stream state{};
  inflateInit2(&state, window_bits);
  state.next_in = zlib_bytes(input);
  state.avail_in = input.size();
  std::string buffer(1 << 16, '\0');
  int status = Z_OK;
  while (status == Z_OK) {
    state.next_out = zlib_bytes(buffer);
    state.avail_out = buffer.size();
    status = ::inflate(&state, Z_NO_FLUSH);
    content.append(buffer, 0, buffer.size() - state.avail_out);
  }
  input.remove_prefix(state.total_in);
  inflateEnd(&state);
  return status == Z_STREAM_END;
}

inline Reading read_with_zlib(std::string_view file) {
  Reading reading;
  while (!file.empty() && reading.fault.empty()) {
    if (!inflate_with_zlib(file, 16 + 15, reading.content)) reading.fault = "refused by zlib";
    while (file.starts_with('\0')) file.remove_prefix(1);
  }
  return reading;
}

template <typename Fault, typename Source>
Reading read_to_end(Source& source) {
  Reading reading;
  std::string buffer(50021, '\0');
  try {
    while (const std::size_t count = source.read_some(buffer)) {
      reading.content.append(buffer, 0, count);
    }
  } catch (const Fault& fault) {
    reading.fault = fault.what();
  }
  return reading;
}

// Only as far as the parallel inflater goes. The first header must be valid.
inline Reading read_parallel_part(std::string_view file, const inflate::ParallelTuning& tuning) {
  const auto read_at = [file](std::uint64_t offset, std::span<char> to) {
    if (file.copy(to.data(), to.size(), offset) < to.size()) throw std::logic_error("past the end");
  };
  inflate::ParallelInflater inflater({file.size(), read_at}, inflate::parse_gzip_header(file).bytes,
                                     tuning);
  return read_to_end<inflate::WrongChecksum>(inflater);
}

// As the product does, but in parallel however small the file.
inline Reading read_whole(std::string_view bytes, const inflate::ParallelTuning& tuning) {
  const int descriptor = memfd_create("gzip", MFD_CLOEXEC);
  const std::unique_ptr<const int, void (*)(const int*)> closer(
      &descriptor, [](const int* number) { close(*number); });
  if (write(descriptor, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw std::runtime_error("cannot write a file in memory");
  }
  stream::InputFile file("/proc/self/fd/" + std::to_string(descriptor));
  return read_to_end<InputError>(
      *stream::open_gzip(file, {.parallel = tuning, .least_threads = 1, .least_file_bytes = 0}));
}

}  // namespace gpualign::testing
