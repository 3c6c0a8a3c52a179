#include <doctest/doctest.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>
#include <vector>

#include "worker/workers.hpp"

namespace coatcheck::testing {
namespace {

WorkerProcess start_realm(const Limits& limits = {.compute_ms = 60'000}, const std::string& zone = "UTC") {
  return {WORKER_PROGRAM, AskWorker::Role::realm, zone, limits};
}

std::string compute(WorkerProcess& worker, const std::string& body, const std::string& input = "null") {
  return outcome(worker.ask(R"({"code":"($) => )" + body + R"(","inputs":[)" + input +
                            R"(],"paths":[[]],"tags":false,"writes":false,"now":0,)"
                            R"("limits":{"depth":200}})"));
}

std::string value(const std::string& json) { return R"({"value":)" + json + R"(,"changed":[]})"; }

bool has_children() { return ::waitpid(-1, nullptr, WNOHANG) >= 0; }

TEST_CASE("a message and a reply larger than the channel's buffer arrive whole") {
  WorkerProcess realm = start_realm();
  const std::string text = '"' + std::string(3'000'000, 'x') + '"';
  CHECK((compute(realm, "$(0)", text) == value(text)));
}

TEST_CASE("after a limit, the next message finds a new worker") {
  WorkerProcess realm = start_realm({.compute_ms = 60'000, .compute_bytes = 8 << 20});
  CHECK(compute(realm, "'x'.repeat(1e8)") == R"({"limit":"memory"})");
  CHECK(compute(realm, "1", '"' + std::string(9 << 20, 'x') + '"') == R"({"limit":"memory"})");
  CHECK(compute(realm, "1 + 1") == value("2"));
}

TEST_CASE("a crash fails one request") {
  WorkerProcess probe = start_probe();
  CHECK(outcome(probe.ask("crash")).starts_with("failed: the worker "));
  CHECK(outcome(probe.ask("nothing")) == "done");
}

TEST_CASE("a worker that was killed while idle fails one request, with no SIGPIPE") {
  WorkerProcess probe = start_probe();
  ::kill(probe.id(), SIGKILL);
  CHECK(outcome(probe.ask(std::string(1 << 20, 'x'))) == "failed: the worker was ended by signal 9");
  CHECK(outcome(probe.ask("nothing")) == "done");
}

TEST_CASE("a worker that hangs is killed") {
  WorkerProcess probe = start_probe({.compute_ms = 1});
  CHECK(outcome(probe.ask("spin")) == "over a limit: the worker ran past compute_ms (1)");
  CHECK(!has_children());
}

TEST_CASE("an oversized reply is not read") {
  WorkerProcess probe = start_probe({.value_bytes = 1000, .compute_ms = 60'000});
  CHECK(outcome(probe.ask("flood 20000000")) ==
        "over a limit: the worker's reply is past value_bytes (1000)");
  CHECK(outcome(probe.ask("nothing")) == "done");
}

TEST_CASE("a stop ends the wait") {
  WorkerProcess probe = start_probe();
  std::stop_source stop;
  std::jthread stopper;
  std::function<void()> tick;
  SUBCASE("before it begins") { stop.request_stop(); }
  SUBCASE("from a tick") {
    tick = [&] { stop.request_stop(); };
  }
  SUBCASE("from another thread") {
    tick = [&] { stopper = std::jthread([&] { stop.request_stop(); }); };
  }
  CHECK(outcome(probe.ask("spin", stop.get_token(), tick)) == "failed: the worker was stopped");
  CHECK(outcome(probe.ask("nothing")) == "done");
}

TEST_CASE("a tick that throws leaves no reply for the next request") {
  WorkerProcess probe = start_probe();
  CHECK_THROWS_AS(static_cast<void>(probe.ask("spin", {}, [] { throw Error("interrupted"); })), Error);
  CHECK(outcome(probe.ask("nothing")) == "done");
}

TEST_CASE("a missing program is named") {
  WorkerProcess missing("/no/such/worker", AskWorker::Role::guest, "UTC", {});
  CHECK(outcome(missing.ask("{}")) == "failed: cannot start /no/such/worker: No such file or directory");
}

TEST_CASE("a worker that cannot serve says why") {
  WorkerProcess guest(WORKER_PROGRAM, AskWorker::Role::guest, "UTC", {.compute_ms = 60'000});
  CHECK(outcome(guest.ask(R"({"plan": })")).starts_with("failed: the worker failed: not JSON"));
}

TEST_CASE("a time zone is loaded, or refused by name") {
  WorkerProcess realm = start_realm({.compute_ms = 60'000}, "Asia/Tokyo");
  CHECK(compute(realm, "new Date().getHours()") == value("9"));
  for (const std::string zone :
       {"Mars/Olympus", "", "Europe", "../zoneinfo/UTC", "/etc/localtime", "leapseconds"}) {
    CHECK_THROWS_WITH_AS(start_realm({}, zone), doctest::Contains(("unknown time zone \"" + zone).c_str()),
                         Error);
  }
}

TEST_CASE("200 workers on 20 threads each get their own replies, and leave no zombie") {
  constexpr int per_thread = 10;
  std::vector<std::jthread> threads(20);
  int first = 0;
  for (std::jthread& thread : threads) {
    thread = std::jthread([first] {
      std::vector<std::unique_ptr<WorkerProcess>> realms(per_thread);
      for (auto& realm : realms) {
        realm = std::make_unique<WorkerProcess>(WORKER_PROGRAM, AskWorker::Role::realm, "UTC",
                                                Limits{.compute_ms = 60'000});
      }
      for (int index = 0; index < per_thread; ++index) {
        const std::string number = std::to_string(first + index);
        CHECK(compute(*realms[index], "$(0)", number) == value(number));
      }
    });
    first += per_thread;
  }
  threads.clear();
  CHECK(!has_children());
}

}  // namespace
}  // namespace coatcheck::testing
