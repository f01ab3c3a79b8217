#include "io/file_roles.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "io/output_file.hpp"

namespace gpualign {
namespace {

std::optional<FileIdentity> identify_existing(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino, ""};
}

std::optional<FileIdentity> identify_planned(const std::filesystem::path& file) {
  struct stat folder {};
  if (file.empty() || stat((file.parent_path() / ".").c_str(), &folder) != 0) return std::nullopt;
  return FileIdentity{folder.st_dev, folder.st_ino, file.filename()};
}

}  // namespace

void FileRoles::add_input(const std::string& role, const std::string& path) {
  if (const auto identity = identify_existing(path == "-" ? "/dev/stdin" : path)) {
    roles_.try_emplace(*identity, Role{role + " " + path, false});
  }
}

void FileRoles::add_output(const std::string& role, const std::string& path) {
  const std::string replaced = replaced_file(path);
  auto identity = identify_existing(path.empty() ? "/dev/stdout" : path);
  if (!identity) identity = identify_planned(replaced);
  if (!identity) return;
  const Role own{path.empty() ? "standard output" : role + " " + path, replaced.empty()};
  const auto [entry, is_new] = roles_.try_emplace(*identity, own);
  const Role& other = entry->second;
  if (is_new || (own.open_descriptor && other.open_descriptor)) return;
  throw InputError(own.description + " is the same file as " + other.description +
                   (own.description == other.description ? ": it is named twice" : ""));
}

}  // namespace gpualign
