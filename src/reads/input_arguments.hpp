// The options about reads that Bowtie and Bowtie 2 share.
#pragma once

#include <string>
#include <vector>

#include "base/command_line.hpp"
#include "reads/input_options.hpp"

namespace gpualign {

// A comma list; repeating the option adds to it.
void list_option(CommandLine& line, const std::string& names, std::vector<std::string>& target,
                 const std::string& help);

// The value of -F.
void parse_windows(const std::string& text, InputOptions& input);

// -s, -u, -5, -3 and the scales of qualities.
void declare_read_handling(CommandLine& line, InputOptions& input);

}  // namespace gpualign
