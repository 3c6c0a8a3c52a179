// A disk that fails on demand, for LD_PRELOAD. It acts on the files whose names hold "state.json".
//
//   KILL_AT_CHANGE=N   kills the process before the Nth change that a later process could see
//   FULL_AT_WRITE=N    takes half of the Nth write, and nothing after it
//   COUNT_BYTES=1      ends with the number of bytes written, on standard error

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

std::atomic<long> changes;
std::atomic<long> writes;
std::atomic<long> bytes;

long setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
}

void before_change() {
  if (++changes == setting("KILL_AT_CHANGE")) ::kill(::getpid(), SIGKILL);
}

[[gnu::destructor]] void report() {
  if (setting("COUNT_BYTES") != 0 && bytes > 0) std::fprintf(stderr, "%ld\n", bytes.load());
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {

ssize_t write(int file, const void* text, std::size_t size) {
  std::array<char, 32> link{};
  std::array<char, 4096> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", file);
  if (::readlink(link.data(), path.data(), path.size() - 1) > 0 &&
      std::strstr(path.data(), "state.json") != nullptr) {
    if (std::strstr(path.data(), "-draft") == nullptr) before_change();
    const long full_at = setting("FULL_AT_WRITE");
    if (++writes == full_at) size /= 2;
    if (full_at > 0 && writes > full_at) {
      errno = ENOSPC;
      return -1;
    }
    bytes += static_cast<long>(size);
  }
  return ::syscall(SYS_write, file, text, size);
}

int rename(const char* from, const char* to) noexcept {
  if (std::strstr(to, "state.json") != nullptr) before_change();
  return ::renameat(AT_FDCWD, from, AT_FDCWD, to);
}

// What a killed process wrote is not lost, so there is no need to wait for the real disk.
int fsync(int /*file*/) { return 0; }
int fdatasync(int /*file*/) { return 0; }

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
