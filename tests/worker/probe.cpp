// Stands in for a worker whose engine was taken over: it enters the same sandbox, and then makes
// system calls on request. A message is "ATTEMPT" or "ATTEMPT TARGET"; the reply is "done" or "refused".
// With "outside" for a role it enters no sandbox and tries its arguments, to show that they can work.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <string>

#include "worker/channel.hpp"
#include "worker/sandbox.hpp"

namespace {

using namespace coatcheck::worker;

bool connects(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int socket = ::socket(AF_UNIX, SOCK_STREAM, 0);
  return socket >= 0 && ::connect(socket, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

bool forks() {
  const long child = ::syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (child == 0) ::_exit(0);
  return child > 0;
}

bool succeeds(const std::string& attempt, const std::string& target) {
  struct stat status = {};
  char byte = 0;
  const rlimit none{};
  if (attempt == "environment") return environ != nullptr && environ[0] != nullptr;
  if (attempt == "open") return ::open(target.c_str(), O_RDONLY) >= 0;
  if (attempt == "create") return ::open(target.c_str(), O_WRONLY | O_CREAT, 0600) >= 0;
  if (attempt == "stat") return ::stat(target.c_str(), &status) == 0;
  if (attempt == "remove") return ::unlink(target.c_str()) == 0;
  if (attempt == "read") return ::read(std::stoi(target), &byte, 1) == 1;
  if (attempt == "connect") return connects(target);
  if (attempt == "socket") return ::socket(AF_INET, SOCK_DGRAM, 0) >= 0;
  if (attempt == "fork") return forks();
  if (attempt == "execute") return ::execl(target.c_str(), target.c_str(), "outside", nullptr) == 0;
  if (attempt == "signal") return ::kill(::getppid(), 0) == 0;
  if (attempt == "limit") return ::setrlimit(RLIMIT_CORE, &none) == 0;
  if (attempt == "code")
    return ::mmap(nullptr, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
  if (attempt == "flood") send_reply(std::string(std::stoul(target), 'x'));
  if (attempt == "crash") __builtin_trap();
  if (attempt == "spin") {
    if (!target.empty()) send_reply(target);
    while (true) static_cast<void>(await_message({}));
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  if (arguments[1] == std::string("outside")) {
    ::_exit(count < 3 || succeeds(arguments[2], count > 3 ? arguments[3] : "") ? 0 : 1);
  }
  // The sandbox clears the environment, but could not take back what the spawner had put in memory.
  if (succeeds("environment", "")) send_fault("started with an environment");
  const std::size_t bytes = std::stoull(arguments[4]);
  enter_sandbox(arguments[2], bytes);
  while (true) {
    const std::string message = receive_message(bytes);
    const std::size_t space = message.find(' ');
    const std::string target = space == std::string::npos ? "" : message.substr(space + 1);
    send_reply(succeeds(message.substr(0, space), target) ? "done" : "refused");
  }
}
