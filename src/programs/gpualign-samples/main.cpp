// gpualign-samples: checks a sample sheet and prints it in one plain form, which scripts can split.
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/standard_streams.hpp"
#include "pipeline/samples/sheet.hpp"

namespace gpualign::samples {
namespace {

constexpr std::string_view kHelp =
    "Usage: gpualign-samples SHEET\n"
    "\n"
    "Checks a sheet for 'gpualign --samples' and prints it as tab-separated text: the header\n"
    "'sample reads reads2', then one line for each sample. The header and any of those lines\n"
    "make a valid sheet.\n";

// Quotes only what the sheet's reader would otherwise take for a quoted cell or a comment.
std::string cell(const std::string& text) {
  if (!text.starts_with('"') && !text.starts_with('#')) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string cell(const std::vector<std::string>& files) {
  std::string list;
  for (const std::string& file : files) list += (list.empty() ? "" : ",") + file;
  return cell(list);
}

std::string answer(const std::vector<std::string>& arguments) {
  if (arguments.size() != 1) throw InputError("give one sample sheet; --help says more");
  const std::string& argument = arguments.front();
  if (argument == "-h" || argument == "--help") return std::string(kHelp);
  if (argument == "--version") return "gpualign-samples version " GPUALIGN_VERSION "\n";
  std::string text = "sample\treads\treads2\n";
  for (const SheetEntry& entry : read_sheet(argument)) {
    text += cell(entry.name) + '\t' + cell(entry.reads) + '\t' + cell(entry.mates) + '\n';
  }
  return text;
}

}  // namespace
}  // namespace gpualign::samples

int main(int argc, char** argv) {
  using namespace gpualign;
  return run_program("gpualign-samples", [&] {
    print_output(samples::answer({argv + 1, argv + argc}));
    return 0;
  });
}
