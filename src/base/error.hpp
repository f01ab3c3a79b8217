// Typed errors. Each program catches them once, in run_program, and exits with their status.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpualign {

// Schedulers decide on retries by these numbers: never renumber them.
enum class ExitStatus : int {
  kSuccess = 0,
  kBadInput = 1,  // the command line, the reads or the index; Bowtie uses 1 for these too
  kOutputFailure = 3,
  kOutOfMemory = 4,
  kGpuFault = 5,
  kInternalError = 6,
};

class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

template <ExitStatus kStatus>
struct ErrorWithStatus : Error {
  explicit ErrorWithStatus(const std::string& message) : Error(kStatus, message) {}
};

using InputError = ErrorWithStatus<ExitStatus::kBadInput>;
using OutputError = ErrorWithStatus<ExitStatus::kOutputFailure>;
using MemoryError = ErrorWithStatus<ExitStatus::kOutOfMemory>;
using GpuError = ErrorWithStatus<ExitStatus::kGpuFault>;

inline void refuse_if(bool conflict, const std::string& message) {
  if (conflict) throw InputError(message);
}

// The text for an errno value. Unlike strerror, safe on any thread.
[[nodiscard]] std::string errno_text(int code);

// Prints the exception being handled as "<subject>: error: <message>" and gives its status.
[[nodiscard]] ExitStatus report_current_exception(std::string_view subject) noexcept;

// Runs a program's body and turns whatever it throws into a message and an exit status.
[[nodiscard]] int run_program(std::string_view name, const std::function<int()>& body) noexcept;

}  // namespace gpualign
