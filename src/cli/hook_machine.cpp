#include "cli/hook_machine.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "cli/output.hpp"
#include "coatcheck/json.hpp"

namespace coatcheck::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

Descriptor create(const fs::path& path, int flags) {
  make_private_folder(path.parent_path());
  Descriptor file(::open(path.c_str(), flags | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) throw_file_error("write", path);
  return file;
}

/// A file with no name, to be read from its start.
Descriptor scratch_file(std::string_view text) {
  Descriptor file(::memfd_create("coatcheck", MFD_CLOEXEC));
  if (!file) throw_file_error("create", "a file in memory");
  write_all(file, text, "a file in memory");
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

int wait_for(pid_t child) {
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) ::kill(child, SIGKILL);
    std::this_thread::sleep_for(5ms);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace

HookMachine::HookMachine() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  process_ = {.program = {fs::read_symlink("/proc/self/exe").string()},
              .folder = fs::current_path().string(),
              .home = HookMachine::variable("HOME"),
              .now = std::chrono::duration_cast<std::chrono::milliseconds>(now).count()};
}

std::string HookMachine::variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

// Not `write_atomically`: its two syncs would take longer than all the rest of a hook's call.
void HookMachine::replace(const std::string& path, std::string_view text) {
  const std::string draft = draft_of(path).string() + std::to_string(::getpid());
  const Descriptor file = create(draft, O_WRONLY | O_TRUNC | O_NOFOLLOW);
  try {
    write_all(file, text, path);
    if (struct stat old{}; ::stat(path.c_str(), &old) == 0) ::fchmod(file.get(), old.st_mode);
    if (::rename(draft.c_str(), path.c_str()) != 0) throw_file_error("write", path);
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
}

void HookMachine::append(const std::string& path, std::string_view text) {
  write_all(create(path, O_WRONLY | O_APPEND), text, path);
}

void HookMachine::remove(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw_file_error("remove", path);
}

std::string HookMachine::resolve(const std::string& base, const std::string& path) {
  constexpr int most_links = 40;
  fs::path whole = fs::path(base) / path;
  // A link to a file that does not exist yet still leads there.
  for (int links = 0; links < most_links; ++links) {
    std::error_code fault;
    const fs::path real = fs::weakly_canonical(whole, fault);
    if (fault) break;
    const fs::path target = fs::read_symlink(real, fault);
    if (fault) return real.string();
    whole = real.parent_path() / target;
  }
  return whole.lexically_normal().string();
}

std::optional<std::vector<std::string>> HookMachine::files_under(const std::string& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return std::nullopt;
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) files.push_back(entry.path().string());
  }
  return files;
}

std::uint64_t HookMachine::open_locked(const std::string& path) {
  locked_ = create(path, O_RDWR);
  locked_path_ = path;
  if (::flock(locked_.get(), LOCK_EX) != 0) throw_file_error("lock", path);
  return ::lseek(locked_.get(), 0, SEEK_END);
}

std::string HookMachine::read_at(std::uint32_t offset, std::uint32_t size) {
  std::string bytes(size, '\0');
  const ssize_t count = ::pread(locked_.get(), bytes.data(), size, offset);
  if (count < 0) throw_file_error("read", locked_path_);
  bytes.resize(count);
  return bytes;
}

void HookMachine::write_at(std::uint32_t offset, std::string_view bytes) {
  if (::lseek(locked_.get(), offset, SEEK_SET) < 0) throw_file_error("write", locked_path_);
  write_all(locked_, bytes, locked_path_);
}

hook::Ran HookMachine::run(const std::string& line, std::string_view input) {
  const Descriptor given = scratch_file(input);
  const Descriptor output = scratch_file("");
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, given.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  std::array<std::string, 3> words{"/bin/sh", "-c", line};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  errno = ::posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (child == 0) throw_file_error("run", words[0]);
  const int status = wait_for(child);
  return {status, read_text("/proc/self/fd/" + std::to_string(output.get()))};
}

void HookMachine::write(std::string_view text) {
  if (!(std::cout << text << std::flush)) throw_file_error("write", "standard output");
}

void HookMachine::warn(std::string_view text) { print(Stream::err, text); }

std::string HookMachine::read_line() {
  std::string line;
  std::getline(std::cin, line);
  return line;
}

}  // namespace coatcheck::cli
