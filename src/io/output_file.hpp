// An output that takes its name only once it is whole.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace gpualign {

// A regular file is written aside and replaces `path` on commit; until then an earlier file of
// that name is untouched. A symbolic link stays, and its target is treated in that way. Devices,
// pipes and open descriptors (/dev/stdout) are written directly.
//
// A caller may open a run's named pipes one by one, in any order. So a named pipe is opened in the
// background, and only `write`, `finish` and the destructor wait for its reader.
//
// Every failure is an OutputError that names the file, except a closed pipe, which ends the
// process by SIGPIPE. One thread at a time may use an object.
class OutputFile {
 public:
  enum class Staging : std::uint8_t {
    kNamelessIfPossible,  // O_TMPFILE, so that even SIGKILL leaves nothing behind
    kHiddenName,          // what file systems without O_TMPFILE get
  };

  // An empty `path` is standard output.
  explicit OutputFile(std::string path, Staging staging = Staging::kNamelessIfPossible);
  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&& other) noexcept;
  ~OutputFile();  // discards what was not committed

  // Lets a long file use so many more threads, where that makes writing faster.
  void allow_helpers(unsigned count);

  // For what is written before any input is read. A named pipe gets it with the first `write`.
  void write_header(std::string_view bytes);
  void write(std::string_view bytes);

  // Flushes and closes. To replace a set of files, finish them all before committing any.
  void finish();

  // Finishes, if that is still to do, and puts the file in place.
  void commit();

 private:
  class State;
  std::unique_ptr<State> state_;
};

// The regular file, existing or not, that OutputFile(path) would replace: `path` with its links
// followed. Empty if it would write directly. Throws OutputError if it could do neither.
[[nodiscard]] std::string replaced_file(const std::string& path);

// Waits until a committed file, or a folder's list of names, would outlast a crash of the machine.
// Does nothing for a device, a pipe or an absent file. Throws OutputError.
void sync_to_disk(const std::string& path);

// Removes what killed processes were writing aside for `path`. No other may be writing it now.
void remove_abandoned_temporaries(const std::string& path);

// From now on SIGTERM, SIGINT, SIGHUP, SIGPIPE and the schedulers' warning signals remove all
// temporary files and end the process by that signal, and passing a file-size limit is an
// OutputError. Signals that the parent set to be ignored (nohup) stay ignored. quick_exit removes
// the files too.
void install_signal_cleanup();

}  // namespace gpualign
