#include "worker/sandbox.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "worker/watchdog.hpp"

namespace coatcheck::worker {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
#error "The worker's sandbox needs Linux on x86-64 or AArch64."
#endif

#ifdef COATCHECK_SANITIZED
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

// The sandbox's whole surface, with `mmap` for memory that is not executable. Any other call fails.
constexpr std::uint32_t allowed_calls[] = {
    // The channel, which is the only descriptor.
    SYS_read,
    SYS_writev,
    SYS_ppoll,
#ifdef SYS_poll
    SYS_poll,
#endif
    // Memory.
    SYS_brk,
    SYS_munmap,
    SYS_mremap,
    SYS_madvise,
    // The time limit and the clock.
    SYS_setitimer,
    SYS_clock_gettime,
    SYS_gettimeofday,
    // Ending, also with the parent. The C++ library makes a futex call at the first exception.
    SYS_getppid,
    SYS_rt_sigreturn,
    SYS_restart_syscall,
    SYS_futex,
    SYS_exit_group,
#ifdef COATCHECK_SANITIZED
    // What the sanitizers need to check and to report.
    SYS_write,
    SYS_mprotect,
    SYS_sigaltstack,
    SYS_rt_sigprocmask,
    SYS_getpid,
    SYS_gettid,
    SYS_sched_yield,
    SYS_pipe2,
    SYS_close,
    SYS_fcntl,
#endif
};

void require(bool succeeded, const char* step) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), std::string("cannot ") + step);
}

pid_t parent = 0;

void exit_if_orphaned(int /*signal*/) {
  if (::getppid() != parent) ::_exit(0);
}

/// The kernel sends the signal whenever the thread that counts as our parent ends, so the handler
/// looks whether its whole process has.
void die_with_parent() {
  parent = ::getppid();
  struct sigaction action = {};
  action.sa_handler = exit_if_orphaned;
  action.sa_flags = SA_RESTART;
  require(::sigaction(SIGHUP, &action, nullptr) == 0 && ::prctl(PR_SET_PDEATHSIG, SIGHUP) == 0,
          "watch the parent process");
  exit_if_orphaned(0);
  // A parent that died before we first looked has closed the channel.
  pollfd channel{STDIN_FILENO, 0, 0};
  if (::poll(&channel, 1, 0) > 0) ::_exit(0);
}

/// The C library reads the zone's file now, and `localtime_r` never does again.
void load_time_zone(const char* name) {
  require(::setenv("TZ", name, 1) == 0, "set the time zone");
  ::tzset();
  require(::clearenv() == 0, "clear the environment");
}

void close_other_descriptors() {
  ::close(STDOUT_FILENO);
  if (!sanitized) ::close(STDERR_FILENO);
  constexpr long close_range = 436;  // Since Linux 5.9; older headers lack the name.
  if (::syscall(close_range, 3U, ~0U, 0U) == 0) return;
  std::vector<int> open;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    open.push_back(std::stoi(entry.path().filename()));
  }
  for (const int descriptor : open) {
    if (descriptor > STDERR_FILENO) ::close(descriptor);
  }
}

void cap(int resource, rlim_t most) {
  rlimit limit{};
  require(::getrlimit(resource, &limit) == 0, "read a resource limit");
  limit.rlim_cur = limit.rlim_max = std::min(most, limit.rlim_max);
  require(::setrlimit(resource, &limit) == 0, "set a resource limit");
}

void cap_resources(std::size_t compute_bytes) {
  cap(RLIMIT_CORE, 0);
  cap(RLIMIT_STACK, stack_bytes);
  if (sanitized) return;  // A sanitizer reserves terabytes, and writes its reports.
  // Two heaps' reservations, their large blocks, the message, and the program with its lowering.
  cap(RLIMIT_AS, 5 * compute_bytes + (rlim_t{256} << 20));
  cap(RLIMIT_FSIZE, 0);
  cap(RLIMIT_NPROC, 0);
  cap(RLIMIT_NOFILE, 1);  // `poll` refuses to watch more descriptors than this.
}

void filter_system_calls() {
  std::vector<sock_filter> program;
  const auto load = [&](std::uint32_t offset) {
    program.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset));
  };
  const auto give = [&](std::uint32_t verdict) { program.push_back(BPF_STMT(BPF_RET | BPF_K, verdict)); };
  const auto if_equal = [&](std::uint32_t value) {
    program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, 1));
  };
  const auto unless_equal = [&](std::uint32_t value) {
    program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, value, 1, 0));
  };
  constexpr std::uint32_t refuse = SECCOMP_RET_ERRNO | EPERM;

  load(offsetof(seccomp_data, arch));
  unless_equal(architecture);
  give(SECCOMP_RET_KILL);

  load(offsetof(seccomp_data, nr));
  for (const std::uint32_t call : allowed_calls) {
    if_equal(call);
    give(SECCOMP_RET_ALLOW);
  }
  unless_equal(SYS_mmap);
  give(refuse);

  load(offsetof(seccomp_data, args[2]));
  program.push_back(BPF_STMT(BPF_ALU | BPF_AND, PROT_EXEC));
  if_equal(0);
  give(SECCOMP_RET_ALLOW);
  give(refuse);

  const sock_fprog filter{static_cast<unsigned short>(program.size()), program.data()};
  require(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
          "install the seccomp filter");
}

}  // namespace

void enter_sandbox(const char* time_zone, std::size_t compute_bytes) {
  close_other_descriptors();
  die_with_parent();
  load_time_zone(time_zone);
  require(::chdir("/") == 0, "leave the working folder");
  cap_resources(compute_bytes);
  require(start_watchdog(), "watch the limits");
  filter_system_calls();
}

}  // namespace coatcheck::worker
