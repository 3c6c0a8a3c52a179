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

FileLock::FileLock(const fs::path& file) : path_(lock_of(file)) {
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
  // A file with text is someone else's that has this name, such as Cargo.lock.
  if (::lseek(lock_.get(), 0, SEEK_END) == 0) ::unlink(path_.c_str());
}

Storage::Storage(const Options& options) : save_(options.save), saved_(options.saved), key_(options.key) {
  if (!key_.empty() && key_.size() < shortest_key) throw Error("the key must have at least 16 bytes");
  if (!options.state_file.empty()) {
    if (save_ || saved_) throw Error("give either a state file, or `save` and `saved`");
    open_file(options.state_file);
  }
  // Otherwise the same state could be resumed again and again, with the same effects each time.
  if (saved_ && !save_) throw Error("`saved` needs `save`, so that no effect is repeated");
  if (key_.empty()) key_ = saved_ ? existing_key() : save_ ? existing_or_new_key() : new_secret();
}

void Storage::open_file(const fs::path& name) {
  // All names of the file share one lock, and a save replaces the file, not a link to it.
  std::error_code error;
  path_ = fs::weakly_canonical(fs::absolute(name), error);
  if (error) throw Error("cannot open " + name.string() + ": " + error.message());
  if (fs::exists(path_, error) && !fs::is_regular_file(path_, error)) {
    throw Error("cannot keep the state in " + name.string() + ": it is not a regular file");
  }
  lock_.emplace(path_);
  saved_ = read_if_present(path_);
  save_ = [path = path_](const std::string& state) { write_atomically(path, state); };
}

void Storage::keep_apart(const fs::path& audit_log) const {
  if (path_.empty()) return;
  std::error_code ignored;
  for (const fs::path& own : {path_, lock_of(path_), draft_of(path_)}) {
    if (!fs::equivalent(own, audit_log, ignored)) continue;
    // Opening the log made this empty file, which would pass for a state that is cut short.
    if (own == path_ && !saved_) fs::remove(fs::canonical(own), ignored);
    throw Error("the state and the audit log can't share " + audit_log.string() + ": name two files");
  }
}

}  // namespace coatcheck
