// Keeps a program's outputs off its inputs and off each other, whatever names lead to them.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <tuple>

namespace gpualign {

// The device and inode of a regular file, with no name; or, for one yet to be made, those of its
// folder, with its name there.
using FileIdentity = std::tuple<dev_t, ino_t, std::string>;

// A `role` is how messages introduce the path, as "the reads". Add the inputs first.
class FileRoles {
 public:
  // "-" is standard input.
  void add_input(const std::string& role, const std::string& path);

  // An empty `path` is standard output. Throws InputError if the file has a role already.
  void add_output(const std::string& role, const std::string& path);

 private:
  struct Role {
    std::string description;
    bool open_descriptor;  // outputs may share one, as with /dev/stdout
  };
  std::map<FileIdentity, Role> roles_;
};

}  // namespace gpualign
