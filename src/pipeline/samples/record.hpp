// What --resume knows of a finished sample. docs/clusters.md specifies the format.
//
// A record is never parsed. Its text is made anew from the options and the files as they are now,
// and the sample is finished only if the stored text is the same. So a record that a kill cut
// short, or of an unknown format, can cost a rerun but never cause a wrong skip.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/samples/samples.hpp"

namespace gpualign::samples {

// Release 1.0.0 wrote format 1, which lacks the times of change. Its results still stand.
enum class RecordFormat { k1, k2 };

// The record's first part: all that decides the result. Nothing if an input is not a regular
// file, since a pipe's content cannot be known again.
[[nodiscard]] std::optional<std::string> describe_task(const RunOptions& options,
                                                       const SampleWork& work,
                                                       RecordFormat format = RecordFormat::k2);

// The record's second part.
[[nodiscard]] std::string describe_outputs(const std::vector<std::string>& paths);

[[nodiscard]] bool record_holds(const std::string& path, const std::string& text);

// True once a job has started on the sample, and until one ends its work on it.
[[nodiscard]] bool record_is_empty(const std::string& path);

// The right to write one sample's files. A second job that wants the same sample waits for it.
class RecordLock {
 public:
  explicit RecordLock(std::string path);  // creates an empty record if there is none
  ~RecordLock();
  RecordLock(const RecordLock&) = delete;
  RecordLock& operator=(const RecordLock&) = delete;

  void store(const std::string& text) const;

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  int descriptor_;
};

}  // namespace gpualign::samples
