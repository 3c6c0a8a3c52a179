#include "host/faults.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <vector>

namespace coatcheck::testing {
namespace {

// One thread at a time drives a conversation, so these need no lock.
Mishap planned = Mishap::none;
int planned_point = 0;
int passed = 0;
std::vector<pid_t> workers;

void kill_workers() {
  for (const pid_t worker : workers) {
    siginfo_t end{};
    const bool is_our_child = ::waitid(P_PID, worker, &end, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (is_our_child) ::kill(worker, SIGKILL);
  }
}

/// Passes a point, and returns whether the disk is full there.
bool no_room() {
  pass_point();
  const bool full = planned == Mishap::disk_full && passed >= planned_point;
  if (full) errno = ENOSPC;
  return full;
}

}  // namespace

void arrange(Mishap mishap, int point) {
  planned = mishap;
  planned_point = point;
  passed = 0;
  workers.clear();
}

void pass_point() {
  if (++passed != planned_point) return;
  if (planned == Mishap::process_killed) std::raise(SIGKILL);
  if (planned == Mishap::workers_killed) kill_workers();
}

int points_passed() { return passed; }

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {
ssize_t __real_write(int file, const void* bytes, std::size_t size);
ssize_t __real_sendmsg(int socket, const msghdr* message, int flags);
int __real_rename(const char* from, const char* to);
int __real_posix_spawn(pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
                       const posix_spawnattr_t* attributes, char* const* arguments, char* const* variables);

ssize_t __wrap_write(int file, const void* bytes, std::size_t size) {
  if (!no_room()) return __real_write(file, bytes, size);
  return passed == planned_point ? __real_write(file, bytes, size / 2) : -1;
}

ssize_t __wrap_sendmsg(int socket, const msghdr* message, int flags) {
  pass_point();
  return __real_sendmsg(socket, message, flags);
}

// What a killed process wrote is there for the next one without a real sync, which is slow.
int __wrap_fsync(int /*file*/) { return no_room() ? -1 : 0; }
int __wrap_fdatasync(int file) { return __wrap_fsync(file); }

int __wrap_rename(const char* from, const char* to) { return no_room() ? -1 : __real_rename(from, to); }

int __wrap_posix_spawn(pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
                       const posix_spawnattr_t* attributes, char* const* arguments, char* const* variables) {
  const int error = __real_posix_spawn(id, path, actions, attributes, arguments, variables);
  if (error == 0) workers.push_back(*id);
  return error;
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace coatcheck::testing
