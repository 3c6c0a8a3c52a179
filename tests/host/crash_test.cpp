// A plan with several effects meets a mishap at every point in turn, and is then resumed.

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <iterator>

#include "host/faults.hpp"
#include "host/files.hpp"
#include "host/office.hpp"

namespace coatcheck::testing {
namespace {

constexpr const char* sentence = "Mail report.pdf to bob@corp.example";
constexpr const char* plan = R"(
  const report = run("readFile", { name: "report.pdf" });
  run("sendEmail", { to: "bob@corp.example", body: report.text });
  run("saveNote", { body: extract(report.text, "summary").toUpperCase() });
  run("publish", { body: "news" });
  run("saveNote", { body: "last" });)";
constexpr std::array<const char*, 4> bodies{"zqx-report.pdf", "ZQX-SUMMARY", "news", "last"};

/// What the world outside has seen. It is kept in files, which outlive a killed process.
class World {
 public:
  /// Says `to_a_repeat` to a `maybe-done` card, and yes to any other.
  explicit World(Answer to_a_repeat) : to_a_repeat_(to_a_repeat) {}

  /// Resumes the turn, or starts it if nothing was saved. Returns the status, or "over".
  std::string work(Mishap mishap = Mishap::none, int point = 0) {
    const bool has_begun = std::filesystem::exists(folder_ / "state.json");
    arrange(mishap, point);
    Conversation conversation(options());
    if (!has_begun) return status_of(conversation.run(sentence));
    return conversation.resumable() ? status_of(conversation.resume()) : "over";
  }

  /// Returns whether the process was killed before it had finished.
  bool work_until_killed(int point) {
    const pid_t child = ::fork();
    if (child == 0) {
      work(Mishap::process_killed, point);
      ::_exit(0);
    }
    int status = 0;
    REQUIRE(::waitpid(child, &status, 0) == child);
    REQUIRE((status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)));
    return status != 0;
  }

  void check(const std::string& status) const {
    const bool refused = to_a_repeat_ == Answer::no && std::filesystem::exists(folder_ / "warnings");
    CHECK((refused ? status == "USER_SAID_NO" : status == "ok" || status == "over"));
    for (const std::string body : bodies) {
      CAPTURE(body);
      CHECK(count("effects", body) <= 1 + (refused ? 0 : count("warnings", body)));
      if (!refused) CHECK(count("effects", body) >= 1);
    }
    check_files();
    for (const auto& file : std::filesystem::directory_iterator(folder_ / ".")) {
      const std::string name = file.path().filename();
      CHECK((!name.starts_with("state.json.") || name == "state.json.journal"));
    }
  }

  /// Also the draft that a kill leaves until the next save.
  void check_files() const {
    for (const auto& file : std::filesystem::directory_iterator(folder_ / ".")) {
      if (file.path().filename() == "effects" || file.path().filename() == "warnings") continue;
      const std::string text = read_text(file.path());
      CHECK_FALSE((holds(text, marker) || holds(text, "ZQX-") || holds(text, "file:report.pdf")));
    }
  }

  [[nodiscard]] long count(const char* file, const std::string& body) const {
    std::ifstream lines(folder_ / file);
    return std::count(std::istream_iterator<std::string>(lines), {}, body);
  }

 private:
  void record(const char* file, std::string_view body) const {
    std::ofstream(folder_ / file, std::ios::app) << body << '\n';
  }

  static Model at_a_point(const Model& model) {
    return [model](const Prompt& prompt, const std::stop_token& stop) {
      pass_point();
      return model(prompt, stop);
    };
  }

  Options options() {
    const auto on_effect = [this](const std::string& body) {
      pass_point();
      record("effects", body);
      pass_point();
    };
    const auto on_card = [this](const Card& card, const std::stop_token&) {
      pass_point();
      if (!holds(codes_of(card), "maybe-done")) return Answer::yes;
      record("warnings", card.arguments.at("body").as_string());
      return to_a_repeat_;
    };
    return {.tools = office(on_effect),
            .planner = at_a_point(planning({plan})),
            .reader = at_a_point(reading("zqx-summary")),
            .on_card = on_card,
            .on_event = [](const JsonObject&) { pass_point(); },
            .state_file = folder_ / "state.json",
            .key = key,
            .audit_file = folder_ / "audit.jsonl"};
  }

  Scratch folder_;
  Answer to_a_repeat_;
};

int points_in_a_quiet_run() {
  World world(Answer::no);
  REQUIRE(world.work() == "ok");
  REQUIRE(points_passed() > 50);
  return points_passed();
}

TEST_CASE("the process is killed at each point, and again while it resumes") {
  const int points = points_in_a_quiet_run();
  int repeats = 0;
  for (int point = 1; point <= points; ++point) {
    CAPTURE(point);
    World world(Answer::yes);
    REQUIRE(world.work_until_killed(point));
    world.check_files();
    world.work_until_killed(point);
    world.check(world.work());
    repeats += static_cast<int>(world.count("effects", "news") > 1);
  }
  CHECK(repeats > 0);
}

TEST_CASE("the process is killed at each point, and the user allows no repeat") {
  const int points = points_in_a_quiet_run();
  for (int point = 1; point <= points; ++point) {
    CAPTURE(point);
    World world(Answer::no);
    REQUIRE(world.work_until_killed(point));
    world.check(world.work());
  }
}

TEST_CASE("the disk fills up at each point, and is then cleared") {
  const int points = points_in_a_quiet_run();
  for (int point = 1; point <= points; ++point) {
    CAPTURE(point);
    World world(Answer::yes);
    const std::string status = world.work(Mishap::disk_full, point);
    CHECK((status == "BLOCKED" || (status == "ok" && world.count("effects", "last") == 1)));
    world.check(world.work());
  }
}

TEST_CASE("the workers are killed at each point, and the planner tries again") {
  const int points = points_in_a_quiet_run();
  for (int point = 1; point <= points; ++point) {
    CAPTURE(point);
    World world(Answer::skip);
    CHECK(world.work(Mishap::workers_killed, point) == "ok");
    for (const char* body : bodies) CHECK(world.count("effects", body) == 1);
    world.check_files();
  }
}

}  // namespace
}  // namespace coatcheck::testing
