#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "index/file_parts.hpp"
#include "index/index_files.hpp"

namespace gpualign {
namespace {

namespace fs = std::filesystem;

// A hint is not worth a long wait or a long message.
constexpr std::size_t kMostEntriesSearched = 100'000;
constexpr std::size_t kMostNamed = 5;

constexpr std::array<std::pair<const char*, const char*>, 6> kForeignFiles = {
    {{".1.ht2", "HISAT2"},
     {".1.ht2l", "HISAT2"},
     {".bwt", "BWA"},
     {".bwt.2bit.64", "BWA-MEM2"},
     {".mmi", "minimap2"},
     {"/SAindex", "STAR"}}};

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// Which Bowtie's index is sought. The first takes the second's too.
enum class Seeker : std::uint8_t { kBowtie1, kBowtie2 };

bool takes(Seeker seeker, IndexLayout layout) {
  return seeker == Seeker::kBowtie1 || layout.bowtie2;
}

std::vector<std::string> candidate_prefixes(const std::string& prefix, Seeker seeker) {
  const bool first = seeker == Seeker::kBowtie1;
  std::vector<std::string> prefixes = {prefix};
  std::error_code failure;
  const fs::path program = fs::read_symlink("/proc/self/exe", failure);
  if (first && !failure) prefixes.push_back((program.parent_path() / "indexes" / prefix).string());
  if (const char* folder = std::getenv(first ? "BOWTIE_INDEXES" : "BOWTIE2_INDEXES")) {
    prefixes.push_back((fs::path(folder) / prefix).string());
  }
  return prefixes;
}

std::optional<IndexLocation> find_index(const std::string& prefix, bool large_only, Seeker seeker) {
  for (const std::string& candidate : candidate_prefixes(prefix, seeker)) {
    for (const IndexLayout& layout : kIndexLayouts) {
      IndexLocation location{candidate, layout};
      if (takes(seeker, layout) && (layout.large || !large_only) && exists(location.path("1")))
        return location;
    }
  }
  return std::nullopt;
}

// What is wrong with files that do have this prefix, if there are any.
std::string fault_of_files(const std::string& prefix, Seeker seeker) {
  for (const IndexLayout& layout : kIndexLayouts) {
    if (!takes(seeker, layout)) continue;
    const IndexLocation location{prefix, layout};
    const std::string first = location.path("1");
    if (exists(first)) return "; " + first + " is a small index, so leave out --large-index";
    std::error_code failure;
    if (fs::symlink_status(first, failure).type() != fs::file_type::not_found) {
      return "; " + first + " " + why_unreachable(first);
    }
    for (const char* packing : {".gz", ".bz2", ".xz", ".zst"}) {
      if (exists(first + packing)) return "; decompress " + first + packing + " and the others";
    }
    if (std::ranges::any_of(location.all_paths(), exists)) return "; " + first + " is missing";
  }
  if (exists(prefix + ".1.ebwt") || exists(prefix + ".1.ebwtl"))
    return "; it is Bowtie 1's, so build another with gpualign2-build";
  return "";
}

// The prefixes in a folder; those most like `wanted` come first.
std::string indexes_in(const fs::path& folder, const std::string& wanted, Seeker seeker) {
  std::set<std::pair<std::ptrdiff_t, std::string>> found;
  std::error_code failure;
  fs::directory_iterator entry(folder.empty() ? "." : folder, failure);
  for (std::size_t seen = 0; entry != fs::directory_iterator() && seen < kMostEntriesSearched;
       ++seen, entry.increment(failure)) {
    for (const IndexLayout& layout : kIndexLayouts) {
      if (!takes(seeker, layout)) continue;
      std::string name = entry->path().filename();
      const std::string ending = IndexLocation{"", layout}.path("1");
      if (!name.ends_with(ending) || name.ends_with(".rev" + ending)) continue;
      name.resize(name.size() - ending.size());
      const auto lower = [](unsigned char letter) { return std::tolower(letter); };
      const auto alike_until = std::ranges::mismatch(name, wanted, {}, lower, lower).in1;
      found.emplace(name.begin() - alike_until, folder / name);
    }
  }
  std::string list;
  std::size_t named = 0;
  for (const auto& [unlikeness, prefix] : found) {
    if (named++ == kMostNamed) return list + ", ...";
    list += (list.empty() ? "" : ", ") + prefix;
  }
  return list;
}

std::string what_it_names(const std::string& prefix, Seeker seeker) {
  const std::string builder = seeker == Seeker::kBowtie1 ? "gpualign-build" : "gpualign2-build";
  for (const auto& [ending, aligner] : kForeignFiles) {
    if (exists(prefix + ending)) {
      return std::string("; that is an index for ") + aligner + ", so make one with " + builder;
    }
  }
  std::error_code ignored;
  if (fs::is_directory(prefix, ignored)) {
    const std::string inside = indexes_in(prefix, "", seeker);
    return inside.empty() ? "; that is a folder, with no such index directly in it"
                          : "; that is a folder, so give a prefix within it: " + inside;
  }
  for (const char* archive : {".zip", ".tar", ".tar.gz", ".tgz"}) {
    if (prefix.ends_with(archive) && exists(prefix)) return "; unpack that archive first";
    if (exists(prefix + archive)) return "; unpack " + prefix + archive + " first";
  }
  if (exists(prefix)) return "; if that is a FASTA file, index it with " + builder + " first";
  const std::string folder = fs::path(prefix).parent_path();
  const std::string cause = folder.empty() ? "" : why_unreachable(folder);
  if (cause.empty()) return "";
  return "; the folder " + folder + " " + cause +
         (prefix.starts_with('~') ? " (the shell did not expand the ~)" : "");
}

std::string hint_for(const std::string& prefix, Seeker seeker) {
  for (const IndexLayout& layout : kIndexLayouts) {
    for (const char* part : kIndexParts) {
      const std::string ending = IndexLocation{"", layout}.path(part);
      if (prefix.ends_with(ending)) {
        return "; give the prefix that its files share: " +
               prefix.substr(0, prefix.size() - ending.size());
      }
    }
  }
  std::string nearby;
  for (const fs::path candidate : candidate_prefixes(prefix, seeker)) {
    if (std::string fault = fault_of_files(candidate, seeker); !fault.empty()) return fault;
    if (nearby.empty()) nearby = indexes_in(candidate.parent_path(), candidate.filename(), seeker);
  }
  return what_it_names(prefix, seeker) + (nearby.empty() ? "" : "; indexes that exist: " + nearby);
}

}  // namespace

std::vector<std::string> IndexLocation::all_paths() const {
  std::vector<std::string> paths;
  paths.reserve(kIndexParts.size());
  for (const char* part : kIndexParts) paths.push_back(path(part));
  return paths;
}

IndexLocation locate_index(const std::string& prefix, bool large_only) {
  if (const auto location = find_index(prefix, large_only, Seeker::kBowtie1)) return *location;
  // miRDeep2 looks for the first six words.
  throw InputError("Could not locate a Bowtie index with the prefix \"" + prefix + "\"" +
                   (large_only ? " in the large format" : "") + hint_for(prefix, Seeker::kBowtie1));
}

IndexLocation locate_bowtie2_index(const std::string& prefix, bool large_only) {
  if (const auto location = find_index(prefix, large_only, Seeker::kBowtie2)) return *location;
  throw InputError("\"" + prefix + "\" does not exist or is not a Bowtie 2 index" +
                   (large_only ? " in the large format" : "") + hint_for(prefix, Seeker::kBowtie2));
}

}  // namespace gpualign
