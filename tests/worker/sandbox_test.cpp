#include <doctest/doctest.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "worker/workers.hpp"

namespace coatcheck::testing {
namespace {

namespace fs = std::filesystem;

/// A folder with a file and a listening socket, for the probe to try.
struct Targets {
  Targets() {
    std::string name = fs::temp_directory_path() / "coatcheck-XXXXXX";
    REQUIRE(::mkdtemp(name.data()) != nullptr);
    folder = name;
    std::ofstream(folder / "file") << "secret";
    sockaddr_un address{.sun_family = AF_UNIX};
    (folder / "socket").string().copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    REQUIRE(::listen(listener.get(), 1) == 0);
  }
  ~Targets() { fs::remove_all(folder); }

  fs::path folder;
  Descriptor listener{::socket(AF_UNIX, SOCK_STREAM, 0)};
};

bool works_outside(std::string attempt, std::string target) {
  std::string program = PROBE_PROGRAM;
  std::string role = "outside";
  const std::array<char*, 5> arguments{program.data(), role.data(), attempt.data(), target.data()};
  pid_t child = 0;
  int status = -1;
  REQUIRE(::posix_spawn(&child, PROBE_PROGRAM, nullptr, nullptr, arguments.data(), environ) == 0);
  ::waitpid(child, &status, 0);
  return status == 0;
}

void check_refused_only_inside(const std::string& attempt, const std::string& target = "") {
  INFO(attempt, " ", target);
  CHECK(outcome(start_probe().ask(attempt + " " + target)) == "refused");
  CHECK(works_outside(attempt, target));
}

TEST_CASE("a worker has no environment") {
  ::setenv("COATCHECK_TEST_KEY", "secret", 1);
  check_refused_only_inside("environment");
}

TEST_CASE_FIXTURE(Targets, "a worker reaches no file") {
  check_refused_only_inside("open", folder / "file");
  check_refused_only_inside("open", folder);
  check_refused_only_inside("stat", folder / "file");
  check_refused_only_inside("create", folder / "new");
  check_refused_only_inside("remove", folder / "file");
}

TEST_CASE_FIXTURE(Targets, "a worker keeps no descriptor that the app left open") {
  const Descriptor file(::open((folder / "file").c_str(), O_RDONLY));
  check_refused_only_inside("read", std::to_string(file.get()));
}

TEST_CASE_FIXTURE(Targets, "a worker has no sockets") {
  check_refused_only_inside("connect", folder / "socket");
  check_refused_only_inside("socket");
}

TEST_CASE("a worker starts, becomes and signals no other process") {
  check_refused_only_inside("fork");
  check_refused_only_inside("execute", PROBE_PROGRAM);
  check_refused_only_inside("signal");
}

TEST_CASE("a worker cannot change its limits or map new code") {
  check_refused_only_inside("limit");
  check_refused_only_inside("code");
}

TEST_CASE("a worker outlives the thread that started it") {
  WorkerProcess probe = start_probe();
  probe.discard();
  std::thread([&] { CHECK(outcome(probe.ask("nothing")) == "done"); }).join();
  const pid_t first = probe.id();
  for (int round = 0; round < 100; ++round) REQUIRE(outcome(probe.ask("nothing")) == "done");
  CHECK(probe.id() == first);
}

TEST_CASE("a spinning worker dies when its parent is killed") {
  REQUIRE(::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);  // The orphan becomes ours to wait for.
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const Descriptor reader(ends[0]);
  const Descriptor writer(ends[1]);
  const pid_t parent = ::fork();
  if (parent == 0) {
    WorkerProcess probe = start_probe();
    const pid_t id = outcome(probe.ask("spin spinning")) == "spinning" ? probe.id() : 0;
    if (::write(writer.get(), &id, sizeof id) > 0) ::pause();
    ::_exit(1);
  }
  pid_t worker = 0;
  CHECK(::read(reader.get(), &worker, sizeof worker) == sizeof worker);
  ::kill(parent, SIGKILL);
  ::waitpid(parent, nullptr, 0);
  REQUIRE(worker > 0);

  pid_t ended = 0;
  for (int tries = 0; tries < 3000 && (ended = ::waitpid(worker, nullptr, WNOHANG)) == 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  if (ended == 0) ::kill(worker, SIGKILL);
  CHECK(ended == worker);
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
}

}  // namespace
}  // namespace coatcheck::testing
