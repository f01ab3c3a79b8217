// Standard output and error, whatever state the caller left them in.
#pragma once

#include <string>
#include <string_view>

namespace gpualign {

// Reserves the numbers of closed streams, and makes `stderr` wait for a full non-blocking pipe.
void prepare_standard_streams();

// Waits for a full pipe even if a process that shares it has made it non-blocking. Sets errno.
[[nodiscard]] bool write_whole(int descriptor, std::string_view bytes);

// Throws OutputError.
void print_output(std::string_view text);

// To standard error.
void tell(const std::string& lines);

// "# warning: <sentence>". Pipelines take a line that does not start with # for trouble.
[[nodiscard]] std::string warning_line(std::string_view sentence);

}  // namespace gpualign
