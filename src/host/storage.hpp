#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "coatcheck/conversation.hpp"
#include "host/files.hpp"

namespace coatcheck {

/// Keeps other conversations, in this process or another, away from a file. The lock is on a second
/// file, NAME.lock, because every save replaces the first. The system releases it after a crash.
class FileLock {
 public:
  /// Throws `Error` at once if the file is in use.
  explicit FileLock(const std::filesystem::path& file);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

/// Where a conversation's state goes: a file, the app's callback, or nowhere.
class Storage {
 public:
  /// Locks and reads the state, and finds its key. Throws `Error`, and leaves the state as it is.
  explicit Storage(const Options& options);

  /// The state that was there at the start.
  [[nodiscard]] const std::optional<std::string>& saved() const { return saved_; }
  [[nodiscard]] const std::string& key() const { return key_; }

  /// Returns once `state` is durable, or throws.
  void save(const std::string& state) const { save_(state); }

  /// Throws `Error` if the log, which must be open, is in one of the state's files.
  void keep_apart(const std::filesystem::path& audit_log) const;

 private:
  void open_file(const std::filesystem::path& name);

  std::filesystem::path path_;  ///< Empty unless the state is in a file.
  std::optional<FileLock> lock_;
  std::function<void(const std::string&)> save_;
  std::optional<std::string> saved_;
  std::string key_;
};

}  // namespace coatcheck
