#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "coatcheck/conversation.hpp"
#include "conversation/requests.hpp"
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
  pid_t owner_;  ///< A forked child has the descriptor too, but the lock is not its to give up.
};

/// Where a conversation's state and journal go: files, the app's callbacks, or nowhere.
class Storage {
 public:
  /// Locks and reads the state, and finds its key. Throws `Error`, and leaves the state as it is.
  explicit Storage(const Options& options);

  /// The state to open the conversation from.
  [[nodiscard]] const std::optional<std::string>& saved() const { return saved_; }
  /// The journal as it was found, until `forget_journal` frees it.
  [[nodiscard]] const std::string& saved_journal() const { return saved_journal_; }
  void forget_journal() { std::string().swap(saved_journal_); }
  [[nodiscard]] const std::string& key() const { return key_; }
  /// Empty unless the state is in a file.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Both do what their request asks, or throw.
  void save(const std::string& state);
  void write_journal(const WriteJournal& write);

  /// Gives up the lock, so that another process can go on with the conversation.
  void release();
  /// Locks and reads the files again. Returns whether the conversation must be opened from them anew. Throws
  /// `Error`.
  [[nodiscard]] bool reopen();

  /// Throws `Error` if the log, which must be open, is in one of the state's files.
  void keep_apart(const std::filesystem::path& audit_log) const;

 private:
  void find_file(const std::filesystem::path& name);
  void read_files();

  std::filesystem::path path_;
  std::optional<FileLock> lock_;
  std::function<void(const std::string&)> save_;
  std::optional<std::string> saved_;
  std::function<void(const std::string&, JournalWrite)> save_journal_;
  std::string saved_journal_;
  Descriptor journal_;  ///< Open for appending, once that is needed.
  bool keeps_journal_;
  std::string key_;
};

}  // namespace coatcheck
