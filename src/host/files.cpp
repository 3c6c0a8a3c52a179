#include "host/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "coatcheck/json.hpp"

namespace coatcheck {
namespace {

namespace fs = std::filesystem;

/// A new name is durable only once its folder is synced.
void sync_folder_of(const fs::path& path) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const Descriptor file(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!file || ::fsync(file.get()) != 0) throw_file_error("sync", folder);
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void throw_file_error(std::string_view verb, const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Error("cannot " + std::string(verb) + " " + path.string() + ": " + cause);
}

void write_all(const Descriptor& file, std::string_view text, const fs::path& path) {
  while (!text.empty()) {
    const ssize_t count = ::write(file.get(), text.data(), text.size());
    if (count < 0 && errno != EINTR) throw_file_error("write", path);
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::optional<std::string> read_if_present(const fs::path& path, std::size_t most) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw_file_error("read", path);
  std::string text;
  std::array<char, 16384> buffer{};
  while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw_file_error("read", path);
    if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
    if (text.size() > most)
      throw Error(path.string() + " is past the limit of " + std::to_string(most) + " bytes");
  }
  return text;
}

std::string read_text(const fs::path& path, std::size_t most) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::optional<std::string> text = read_if_present(path, most);
  if (!text) throw Error("cannot read " + path.string() + ": No such file or directory");
  if (text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
  return std::move(*text);
}

fs::path draft_of(const fs::path& path) { return path.string() + ".coatcheck-draft"; }

fs::path lock_of(const fs::path& path) { return path.string() + ".lock"; }

Descriptor wait_for_lock(const fs::path& path) {
  Descriptor lock(::open(lock_of(path).c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!lock) throw_file_error("create", lock_of(path));
  while (::flock(lock.get(), LOCK_EX) != 0) {
    if (errno != EINTR) throw_file_error("lock", path);
  }
  return lock;
}

void write_atomically(const fs::path& path, std::string_view text) {
  const fs::path draft = draft_of(path);
  ::unlink(draft.c_str());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) throw_file_error("write", path);
  try {
    write_all(file, text, path);
    if (::fsync(file.get()) != 0 || std::rename(draft.c_str(), path.c_str()) != 0) {
      throw_file_error("write", path);
    }
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
  sync_folder_of(path);
}

fs::path state_folder() {
  // The XDG specification says to ignore a relative path.
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return fs::path(state) / "coatcheck";
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') throw Error("neither XDG_STATE_HOME nor HOME is set");
  return fs::path(home) / ".local/state/coatcheck";
}

void make_private_folder(const fs::path& folder) {
  std::error_code ignored;
  if (folder.empty() || fs::is_directory(folder, ignored)) return;
  make_private_folder(folder.parent_path());
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw_file_error("create", folder);
  sync_folder_of(folder);
}

}  // namespace coatcheck
