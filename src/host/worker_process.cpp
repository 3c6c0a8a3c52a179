#include "host/worker_process.hpp"

#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <system_error>
#include <utility>

#include "base/worker_frame.hpp"
#include "host/machine.hpp"

namespace coatcheck {
namespace {

using Clock = std::chrono::steady_clock;

/// A worker enforces its own time. This much more covers its start and the transfer on a busy machine.
constexpr std::chrono::seconds grace{3};
constexpr std::chrono::microseconds alert_time{200};

/// JSON writes a byte as at most six. The rest is room for a guest's batch of commands.
std::size_t longest_reply(const Limits& limits) { return 6 * limits.value_bytes + (std::size_t{16} << 20); }

std::string describe_end(int status) {
  if (WIFSIGNALED(status)) return "was ended by signal " + std::to_string(WTERMSIG(status));
  return "exited with status " + std::to_string(WEXITSTATUS(status));
}

/// One request and its reply. Each step returns false if the channel closed or the time ran out.
class Exchange {
 public:
  Exchange(int channel, std::chrono::milliseconds time, const std::function<void()>& tick)
      : channel_(channel), deadline_(Clock::now() + time), tick_(tick) {}

  bool send(std::string_view message) {
    WorkerFrame frame{message.size()};
    std::array<iovec, 2> parts{{{&frame, sizeof frame}, {const_cast<char*>(message.data()), message.size()}}};
    msghdr header{};
    header.msg_iov = parts.data();
    header.msg_iovlen = parts.size();
    while (parts[0].iov_len + parts[1].iov_len > 0) {
      const ssize_t count = ::sendmsg(channel_, &header, MSG_NOSIGNAL | MSG_DONTWAIT);
      if (count < 0 && (errno != EAGAIN || !wait_for(POLLOUT))) return false;
      std::size_t sent = std::max<ssize_t>(count, 0);
      for (iovec& part : parts) {
        const std::size_t step = std::min(sent, part.iov_len);
        part = {static_cast<char*>(part.iov_base) + step, part.iov_len - step};
        sent -= step;
      }
    }
    return true;
  }

  bool receive(void* into, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
      const ssize_t count = ::recv(channel_, static_cast<char*>(into) + done, bytes - done, MSG_DONTWAIT);
      if (count == 0 || (count < 0 && (errno != EAGAIN || !wait_for(POLLIN)))) return false;
      done += std::max<ssize_t>(count, 0);
    }
    return true;
  }

  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  bool wait_for(short events) {
    pollfd watched{channel_, events, 0};
    // Most replies come sooner than a sleeping processor wakes.
    for (const Clock::time_point end = Clock::now() + alert_time; Clock::now() < end; ::sched_yield()) {
      if (::poll(&watched, 1, 0) > 0) return true;
    }
    while (!(timed_out_ = Clock::now() > deadline_)) {
      if (::poll(&watched, 1, tick_period.count()) > 0) return true;
      const Clock::time_point before = Clock::now();
      if (tick_) tick_();
      deadline_ += Clock::now() - before;  // A tick that blocks is not the worker's fault.
    }
    return false;
  }

  int channel_;
  Clock::time_point deadline_;
  const std::function<void()>& tick_;
  bool timed_out_ = false;
};

}  // namespace

WorkerProcess::WorkerProcess(std::filesystem::path program, AskWorker::Role role, std::string time_zone,
                             const Limits& limits)
    : program_(std::move(program)), role_(role), time_zone_(std::move(time_zone)), limits_(limits) {
  if (!is_time_zone(time_zone_)) {
    throw Error("unknown time zone \"" + time_zone_ +
                "\": give an IANA name from /usr/share/zoneinfo, such as Europe/Berlin");
  }
  prepare();
}

WorkerProcess::~WorkerProcess() { discard(); }

void WorkerProcess::prepare() {
  if (id_ == 0) spawn();
}

void WorkerProcess::discard() {
  if (id_ != 0) reap();
}

int WorkerProcess::spawn() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return errno;
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);

  std::array<std::string, 5> words{program_.string(), role_ == AskWorker::Role::guest ? "guest" : "realm",
                                   time_zone_, std::to_string(limits_.compute_ms),
                                   std::to_string(limits_.compute_bytes)};
  std::array<char*, words.size() + 1> arguments{};
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<char*, 1> environment{};

  // The worker closes every other descriptor as it enters its sandbox.
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  int error = ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);

  // In a process group of its own, it is spared a Ctrl-C that the app may want to handle.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t none;
  ::sigemptyset(&none);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  pid_t id = 0;
  if (error == 0) {
    error = ::posix_spawn(&id, program_.c_str(), &actions, &attributes, arguments.data(), environment.data());
  }
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return error;
  id_ = id;
  channel_ = std::move(ours);
  return 0;
}

int WorkerProcess::reap() {
  const pid_t id = std::exchange(id_, 0);
  int status = 0;
  // An id that is not our child's may be a stranger's: the app reaped it, or we are a fork of the app.
  if (::waitpid(id, &status, WNOHANG) == 0) {
    ::kill(id, SIGKILL);
    while (::waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
  }
  channel_ = Descriptor();
  return status;
}

Reply WorkerProcess::ask(std::string_view message, const std::stop_token& stop,
                         const std::function<void()>& tick) {
  if (const int error = id_ == 0 ? spawn() : 0) {
    return Failure{"cannot start " + program_.string() + ": " + std::generic_category().message(error)};
  }
  Exchange exchange(channel_.get(), std::chrono::milliseconds(limits_.compute_ms) + grace, tick);
  WorkerFrame frame;
  Json reply(boost::json::string_kind);
  boost::json::string& text = reply.get_string();
  bool received = false;
  try {
    const std::stop_callback wake(stop, [this] { ::shutdown(channel_.get(), SHUT_RDWR); });
    // A worker that would not take the whole message may still have said why.
    exchange.send(message);
    if (exchange.receive(&frame, sizeof frame) && frame.bytes <= longest_reply(limits_)) {
      text.resize(frame.bytes);
      received = exchange.receive(text.data(), text.size());
    }
  } catch (...) {
    // The reply that is still on its way must not answer the next request.
    reap();
    throw;
  }

  const bool stopped = stop.stop_requested();
  if (received && !stopped && frame.kind == WorkerFrame::Kind::message) return reply;
  const int status = reap();
  if (stopped) return Failure{"the worker was stopped"};
  if (received && frame.kind == WorkerFrame::Kind::last) return reply;
  if (received) return Failure{"the worker failed: " + std::string(text.subview(0, 500))};
  if (exchange.timed_out()) {
    return Failure{"the worker ran past compute_ms (" + std::to_string(limits_.compute_ms) + ")", true};
  }
  if (frame.bytes > longest_reply(limits_)) {
    return Failure{"the worker's reply is past value_bytes (" + std::to_string(limits_.value_bytes) + ")",
                   true};
  }
  return Failure{"the worker " + describe_end(status)};
}

}  // namespace coatcheck
