#include "host/storage.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "host/machine.hpp"

namespace coatcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t shortest_key = 16;

bool is_at(const Descriptor& file, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.get(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

fs::path journal_of(const fs::path& state) { return state.string() + ".journal"; }

fs::path key_file() { return state_folder() / "key"; }

std::string existing_key() {
  const fs::path path = key_file();
  std::optional<std::string> key = read_if_present(path);
  if (!key) throw Error("this is not a saved state, or its key, " + path.string() + ", is missing");
  if (key->size() < shortest_key) throw Error("the key " + path.string() + " is cut short");
  return std::move(*key);
}

std::string existing_or_new_key() {
  const fs::path path = key_file();
  if (::access(path.c_str(), F_OK) != 0) {
    make_private_folder(path.parent_path());
    const Descriptor lock = wait_for_lock(path);  // Of several processes here, all use the first one's key.
    if (::access(path.c_str(), F_OK) != 0) write_atomically(path, new_secret());
  }
  return existing_key();
}

}  // namespace

FileLock::FileLock(const fs::path& file) : path_(lock_of(file)), owner_(::getpid()) {
  // A holder removes the file before it lets go, so a lock on a removed file is worth nothing.
  do {
    lock_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
    if (!lock_) throw_file_error("lock", file);
    if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) throw_file_error("lock", file);
      throw Error(file.string() + " is locked: it is in use by another conversation");
    }
  } while (!is_at(lock_, path_));
}

FileLock::~FileLock() {
  if (::getpid() != owner_) return;
  // A file with text is someone else's that has this name, such as Cargo.lock.
  if (::lseek(lock_.get(), 0, SEEK_END) == 0) ::unlink(path_.c_str());
  ::flock(lock_.get(), LOCK_UN);  // Closing would not do, while a forked child lives.
}

Storage::Storage(const Options& options)
    : save_(options.save),
      saved_(options.saved),
      save_journal_(options.save_journal),
      saved_journal_(options.saved_journal),
      keeps_journal_(options.journal),
      key_(options.key) {
  if (!key_.empty() && key_.size() < shortest_key) throw Error("the key must have at least 16 bytes");
  if (!options.state_file.empty()) {
    if (save_ || saved_) throw Error("give either a state file, or `save` and `saved`");
    find_file(options.state_file);
    read_files();
  }
  if (save_journal_ && (!save_ || !path_.empty())) throw Error("`save_journal` goes with `save`");
  // Otherwise the same state could be resumed again and again, with the same effects each time.
  if (saved_ && !save_) throw Error("`saved` needs `save`, so that no effect is repeated");
  if (key_.empty()) key_ = saved_ ? existing_key() : save_ ? existing_or_new_key() : new_secret();
}

void Storage::find_file(const fs::path& name) {
  // All names of the file share one lock, and a save replaces the file, not a link to it.
  std::error_code error;
  path_ = fs::weakly_canonical(fs::absolute(name), error);
  if (error) throw Error("cannot open " + name.string() + ": " + error.message());
  if (fs::exists(path_, error) && !fs::is_regular_file(path_, error)) {
    throw Error("cannot keep the state in " + name.string() + ": it is not a regular file");
  }
  save_ = [path = path_](const std::string& state) { write_atomically(path, state); };
}

void Storage::read_files() {
  lock_.emplace(path_);
  ::unlink(
      draft_of(journal_of(path_)).c_str());  // A crash at the end of a turn leaves it, and no save follows.
  saved_ = read_if_present(path_);
  saved_journal_ = read_if_present(journal_of(path_), SIZE_MAX).value_or("");  // The turn's limits bound it.
}

void Storage::save(const std::string& state) {
  save_(state);
  if (path_.empty() || keeps_journal_) return;
  saved_ = state;
  if (::unlink(journal_of(path_).c_str()) != 0 && errno != ENOENT)
    throw_file_error("remove", journal_of(path_));
}

void Storage::write_journal(const WriteJournal& write) {
  const bool replaces = write.how == WriteJournal::How::replace;
  if (path_.empty()) {
    if (!write.text.empty())
      save_journal_(write.text, replaces ? JournalWrite::replace : JournalWrite::append);
    return;
  }
  const fs::path path = journal_of(path_);
  if (replaces) {
    journal_ = Descriptor();
    return write_atomically(path, write.text);
  }
  if (!journal_) journal_ = Descriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW));
  if (!journal_) throw_file_error("write", path);
  write_all(journal_, write.text, path);
  if (write.how == WriteJournal::How::commit && ::fdatasync(journal_.get()) != 0)
    throw_file_error("write", path);
}

void Storage::release() {
  journal_ = Descriptor();
  lock_.reset();
}

bool Storage::reopen() {
  if (path_.empty()) return false;
  const std::optional<std::string> known = saved_;
  read_files();
  return keeps_journal_ || saved_ != known;  // Otherwise the only journal is the one in memory.
}

void Storage::keep_apart(const fs::path& audit_log) const {
  if (path_.empty()) return;
  std::error_code ignored;
  for (const fs::path& own :
       {path_, lock_of(path_), draft_of(path_), journal_of(path_), draft_of(journal_of(path_))}) {
    if (!fs::equivalent(own, audit_log, ignored)) continue;
    // Opening the log made this empty file, which would pass for a state that is cut short.
    if (own == path_ && !saved_) fs::remove(fs::canonical(own), ignored);
    throw Error("the state and the audit log can't share " + audit_log.string() + ": name two files");
  }
}

}  // namespace coatcheck
