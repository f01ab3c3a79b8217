#include <array>
#include <cstdlib>
#include <filesystem>

#include "gpualign/error.hpp"
#include "gpualign/index_files.hpp"
#include "index/file_parts.hpp"

namespace gpualign {
namespace {

namespace fs = std::filesystem;

// In Bowtie's order of preference.
constexpr std::array<IndexLayout, 4> kLayouts = {{{.large = false, .bowtie2 = true},
                                                  {.large = false, .bowtie2 = false},
                                                  {.large = true, .bowtie2 = true},
                                                  {.large = true, .bowtie2 = false}}};

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<std::string> candidate_prefixes(const std::string& prefix) {
  std::vector<std::string> prefixes = {prefix};
  std::error_code failure;
  const fs::path program = fs::read_symlink("/proc/self/exe", failure);
  if (!failure) prefixes.push_back((program.parent_path() / "indexes" / prefix).string());
  if (const char* folder = std::getenv("BOWTIE_INDEXES")) {
    prefixes.push_back((fs::path(folder) / prefix).string());
  }
  return prefixes;
}

std::string hint_for(const std::string& prefix) {
  for (const IndexLayout& layout : kLayouts) {
    for (const char* part : kIndexParts) {
      const std::string ending = IndexLocation{"", layout}.path(part);
      if (prefix.ends_with(ending)) {
        return "; give the prefix that its files share: " +
               prefix.substr(0, prefix.size() - ending.size());
      }
      const IndexLocation location{prefix, layout};
      if (exists(location.path(part)) && !exists(location.path("1"))) {
        return "; " + location.path("1") + " is missing";
      }
    }
  }
  return exists(prefix) ? "; if that is a FASTA file, index it with gpualign-build first" : "";
}

}  // namespace

std::vector<std::string> IndexLocation::all_paths() const {
  std::vector<std::string> paths;
  paths.reserve(kIndexParts.size());
  for (const char* part : kIndexParts) paths.push_back(path(part));
  return paths;
}

IndexLocation locate_index(const std::string& prefix, bool large_only) {
  for (const std::string& candidate : candidate_prefixes(prefix)) {
    for (const IndexLayout& layout : kLayouts) {
      IndexLocation location{candidate, layout};
      if ((layout.large || !large_only) && exists(location.path("1"))) return location;
    }
  }
  // miRDeep2 looks for the first six words.
  throw InputError("Could not locate a Bowtie index with the prefix \"" + prefix + "\"" +
                   (large_only ? " in the large format" : "") + hint_for(prefix));
}

}  // namespace gpualign
