#include "clients/server_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>
#include <vector>

namespace coatcheck::clients {
namespace {

using namespace std::chrono_literals;

/// All that a server sees of this process's environment.
constexpr std::array inherited = {"HOME",
                                  "LANG",
                                  "LC_ALL",
                                  "LC_CTYPE",
                                  "LOGNAME",
                                  "PATH",
                                  "SHELL",
                                  "TERM",
                                  "TMPDIR",
                                  "TZ",
                                  "USER",
                                  "SSL_CERT_DIR",
                                  "SSL_CERT_FILE",
                                  "NODE_EXTRA_CA_CERTS",
                                  "REQUESTS_CA_BUNDLE"};

/// `read` returns when this process is gone. The server, whose input is closed too, gets time to end.
constexpr const char* watchdog_script =
    "trap '' HUP INT TERM TTIN TTOU; read line; sleep 1; kill -TERM 0; sleep 1; kill -KILL 0";

struct Launch {
  std::vector<std::string> command;
  std::vector<std::string> environment;
  std::filesystem::path folder;
  std::array<int, 3> streams;  ///< Standard input, output and error; negative for none.
  pid_t group = 0;             ///< Zero for a new one.
};

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(Launch launch) {
  const std::vector<char*> arguments = pointers_to(launch.command);
  const std::vector<char*> environment = pointers_to(launch.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; const int source : launch.streams) {
    if (source < 0) posix_spawn_file_actions_addopen(&actions, stream++, "/dev/null", O_RDWR, 0);
    if (source >= 0) posix_spawn_file_actions_adddup2(&actions, source, stream++);
  }
  if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  // The app may block or ignore signals, and a program would inherit that.
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setpgroup(&attributes, launch.group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  pid_t id = 0;
  const int fault =
      posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (fault == ENOENT && launch.command.front().find_first_of(" ~$") != std::string::npos) {
    throw Error("cannot start " + launch.command.front() +
                ": there is no such program (no shell reads `command`, and its arguments go in `args`)");
  }
  errno = fault;
  if (fault != 0) throw_file_error("start", launch.command.front());
  return id;
}

/// Sets `ours` to one end of a new connection, and returns the other.
Descriptor connect_to(Descriptor& ours) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_file_error("open", "a connection to the program");
  }
  ours = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

std::vector<std::string> environment_of(const McpServer& server) {
  std::map<std::string, std::string> variables = server.env;
  for (const char* name : inherited) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  std::vector<std::string> lines;
  lines.reserve(variables.size());
  for (const auto& [name, value] : variables) lines.emplace_back(name).append("=").append(value);
  return lines;
}

void reap(pid_t id) {
  while (::waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

ServerProcess::Watchdog::Watchdog()
    : id_(spawn({.command = {"/bin/sh", "-c", watchdog_script},
                 .environment = {"PATH=/usr/bin:/bin"},
                 .folder = "/",
                 .streams = {connect_to(lifeline_).get(), -1, -1}})) {}

ServerProcess::Watchdog::~Watchdog() {
  ::kill(-id_, SIGKILL);  // Until it is reaped, no other group can have this number.
  reap(id_);
}

ServerProcess::ServerProcess(const McpServer& server) {
  if (!server.cwd.empty() && ::access(server.cwd.c_str(), X_OK) != 0) throw_file_error("enter", server.cwd);
  std::vector<std::string> command = server.args;
  command.insert(command.begin(), server.command);
  id_ = spawn({.command = std::move(command),
               .environment = environment_of(server),
               .folder = server.cwd,
               .streams = {connect_to(input_).get(), connect_to(output_).get(), connect_to(log_).get()},
               .group = watchdog_.group()});
}

ServerProcess::~ServerProcess() {
  ::shutdown(input_.get(), SHUT_WR);
  if (ending(1s)) return;
  ::kill(-watchdog_.group(), SIGTERM);
  if (ending(1s)) return;
  ::kill(id_, SIGKILL);  // By its own number, since it may have left the group.
  reap(id_);
}

std::optional<std::string> ServerProcess::ending(std::chrono::milliseconds time) {
  const auto deadline = std::chrono::steady_clock::now() + time;
  while (!ending_) {
    int status = 0;
    const pid_t ended = ::waitpid(id_, &status, WNOHANG);
    if (ended < 0) {
      ending_ = "exited";  // The app reaps its children itself.
    } else if (ended > 0) {
      ending_ = WIFEXITED(status) ? "exited with status " + std::to_string(WEXITSTATUS(status))
                                  : "was killed by signal " + std::to_string(WTERMSIG(status));
    } else if (std::chrono::steady_clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(2ms);
    }
  }
  return ending_;
}

}  // namespace coatcheck::clients
