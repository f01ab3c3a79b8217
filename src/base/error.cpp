#include "base/error.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <system_error>

#include "base/standard_streams.hpp"

namespace gpualign {
namespace {

// Allocates nothing: memory may be what ran out.
ExitStatus report(std::string_view subject, const char* message, ExitStatus status) {
  std::fprintf(stderr, "%.*s: error: %s\n", static_cast<int>(subject.size()), subject.data(),
               message);
  return status;
}

constexpr const char* kNoMemory =
    "out of host memory; give the job more (see also `ulimit -v`), or use fewer --threads";

// Libraries allocate inside noexcept functions. That is still a lack of memory, and no crash.
[[noreturn]] void end_with_uncaught_exception() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception&) {
    std::quick_exit(static_cast<int>(report_current_exception(program_invocation_short_name)));
  } catch (...) {
    std::abort();
  }
  std::abort();
}

}  // namespace

std::string errno_text(int code) {
  return std::generic_category().message(code);
}

ExitStatus report_current_exception(std::string_view subject) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(subject, error.what(), error.status());
  } catch (const std::bad_alloc&) {
    return report(subject, kNoMemory, ExitStatus::kOutOfMemory);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::not_enough_memory) {
      return report(subject, kNoMemory, ExitStatus::kOutOfMemory);
    }
    if (error.code() == std::errc::resource_unavailable_try_again) {
      return report(subject,
                    "cannot start a thread: out of memory or processes; use fewer --threads, or "
                    "raise `ulimit -v` and `ulimit -u`",
                    ExitStatus::kOutOfMemory);
    }
    return report(subject, error.what(), ExitStatus::kInternalError);
  } catch (const std::exception& error) {
    return report(subject, error.what(), ExitStatus::kInternalError);
  }
}

int run_program(std::string_view name, const std::function<int()>& body) noexcept {
  std::set_terminate(end_with_uncaught_exception);
  try {
    prepare_standard_streams();
    return body();
  } catch (...) {
    return static_cast<int>(report_current_exception(name));
  }
}

}  // namespace gpualign
