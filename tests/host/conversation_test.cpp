// The C++ API: callbacks, threads, stopping, storage and workers.

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <latch>
#include <set>
#include <thread>

#include "host/driver.hpp"
#include "host/fixture.hpp"

namespace coatcheck::testing {
namespace {

constexpr const char* save_a_note = R"(run("saveNote", { body: "a" });)";

/// A callback that ignores its stop token, and stays until it is let go.
struct Stubborn {
  std::latch entered{1};
  std::latch released{1};

  void stay() {
    entered.count_down();
    released.wait();
  }
};

std::set<pid_t> children_of_this_thread() {
  std::ifstream list("/proc/thread-self/children");
  return {std::istream_iterator<pid_t>(list), {}};
}

TEST_CASE_FIXTURE(Desk,
                  "a stop ends the turn while a callback ignores its token, and drops what it returns") {
  Stubborn stubborn;
  const char* plan = nullptr;
  SUBCASE("a tool") {
    plan = R"(run("slow", {}); run("saveNote", { body: "late" });)";
    options.tools.push_back(
        {.name = "slow", .contract = JsonObject{{"kind", "read"}}, .call = [&](auto&&...) {
           stubborn.stay();
           return Json();
         }});
  }
  SUBCASE("a model") {
    plan = R"(run("saveNote", { body: extract("text", "question") });)";
    options.reader = [&](auto&&...) {
      stubborn.stay();
      return R"({"found": true, "answer": "late"})";
    };
  }
  SUBCASE("a card handler") {
    plan = R"(run("publish", { body: "late" });)";
    options.on_card = [&](auto&&...) {
      stubborn.stay();
      return Answer::yes;
    };
  }
  {
    Conversation conversation(options);
    auto result = in_background(conversation, plan);
    stubborn.entered.wait();
    conversation.stop();
    CHECK(status_of(result.get()) == "STOPPED");
    CHECK(status_of(conversation.run(Turn{.sentence = "Next", .plan = save_a_note})) == "ok");
    stubborn.released.count_down();
  }
  CHECK(effects == Texts{"a"});
}

TEST_CASE_FIXTURE(Desk, "a note does not wait for a planner that ignores its token") {
  Stubborn stubborn;
  options.planner = [&](const Prompt& prompt, const std::stop_token&) {
    if (holds(prompt.messages.back().text, "Say two")) return "```js\nreturn 2;\n```";
    stubborn.stay();
    return "```js\nreturn 1;\n```";
  };
  Conversation conversation(options);
  auto result = std::async(std::launch::async, [&] { return conversation.run("Say one"); });
  stubborn.entered.wait();
  CHECK(conversation.note("Say two"));
  CHECK(to_text(result.get().answer) == "2");
  stubborn.released.count_down();
}

TEST_CASE_FIXTURE(Desk, "a stop ends an endless loop, and the next turn works") {
  std::latch looping{1};
  options.limits.compute_ms = 3'600'000;
  options.tools = office([&](const std::string&) { looping.count_down(); });
  Conversation conversation(options);
  auto result = in_background(conversation, R"(run("saveNote", { body: "a" }); while (true) {})");
  looping.wait();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  conversation.stop();
  CHECK(status_of(result.get()) == "STOPPED");
  CHECK(to_text(in_background(conversation, "return [1, 2].map(n => n * 2);").get().answer) == "[2,4]");
}

TEST_CASE_FIXTURE(Desk, "a callback may stop, steer and answer, but not start a turn") {
  std::optional<Conversation> conversation;
  options.planner =
      planning({R"(run("publish", { body: "a" }); run("saveNote", { body: "b" });)", "return 7;"});
  options.on_card = [&](const Card& card, const std::stop_token&) {
    CHECK_THROWS_WITH_AS(conversation->run("Again"), "a turn is running", Error);
    CHECK(conversation->answer(card.id, Answer::yes));
    return Answer::no;
  };
  std::string expected;
  SUBCASE("a stop from a tool") {
    options.tools = office([&](const std::string& body) {
      effects.push_back(body);
      conversation->stop();
    });
    expected = "STOPPED";
  }
  SUBCASE("a note from a tool") {
    options.tools = office([&](const std::string& body) {
      effects.push_back(body);
      CHECK(conversation->note("Enough"));
    });
    expected = "ok";
  }
  conversation.emplace(options);
  CHECK(status_of(conversation->run("Go")) == expected);
  CHECK_FALSE(conversation->note("Too late"));
  conversation.reset();
  CHECK(effects == Texts{"a"});
}

TEST_CASE_FIXTURE(Desk, "all calls of a turn are made on one thread") {
  std::set<std::thread::id> threads;
  options.tools = office([&](const std::string&) { threads.insert(std::this_thread::get_id()); });
  CHECK(status_of(run({R"(for (const body of ["a", "b", "c"]) run("saveNote", { body });)"})) == "ok");
  CHECK(threads.size() == 1);
}

TEST_CASE_FIXTURE(Desk, "what a handler throws stops the turn and reaches the caller") {
  SUBCASE("of cards") {
    options.on_card = [](auto&&...) -> Answer { throw std::logic_error("broken"); };
  }
  SUBCASE("of events") {
    options.on_event = [](const JsonObject& event) {
      if (event.at("event") == "plan") throw std::logic_error("broken");
    };
  }
  Conversation conversation(options);
  CHECK_THROWS_AS(in_background(conversation, R"(run("publish", { body: "a" });)").get(), std::logic_error);
  CHECK(conversation.resumable());
  CHECK(effects.empty());
}

TEST_CASE_FIXTURE(Desk, "what a tool or a model throws is a status") {
  options.tools = office([](const std::string&) { throw 7; });
  options.limits.attempts = 1;
  CHECK(status_of(run({save_a_note})) == "TOOL_FAILED");
  options.reader = [](auto&&...) -> std::string { throw Error("no line"); };
  const Result result = run({R"(extract("text", "question");)"});
  CHECK(status_of(result) == "MODEL_FAILED");
  CHECK(holds(result.text, "no line"));
}

TEST_CASE_FIXTURE(Desk, "a call does not happen if its decision or its ledger entry can't be kept") {
  options.key = key;
  SUBCASE("the decision") {
    options.on_audit = [](const JsonObject&) { throw Error("no room"); };
  }
  SUBCASE("the entry") {
    options.save = [](const std::string& state) {
      if (holds(state, R"("settled":false)")) throw Error("no room");
    };
  }
  const Result result = run({save_a_note});
  CHECK(status_of(result) == "BLOCKED");
  CHECK(holds(result.text, "no room"));
  CHECK(effects.empty());
}

TEST_CASE_FIXTURE(Desk, "bytes that are not UTF-8 become U+FFFD") {
  options.tools.push_back({.name = "odd", .contract = JsonObject{{"kind", "read"}}, .call = [](auto&&...) {
                             return JsonObject{{"k\xFF", JsonArray{"caf\xE9 \xED\xA0\x80é"}}};
                           }});
  const Result result = run({R"(return JSON.stringify([run("odd", {}), ")"
                             "\xC3"
                             R"("]);)"},
                            "\x80");
  CHECK(result.text == R"([{"k�":["caf� ���é"]},"�"])");
}

TEST_CASE_FIXTURE(Desk, "plans see the app's clock and time zone") {
  options.clock = [] { return std::chrono::system_clock::time_point(std::chrono::hours(1)); };
  options.time_zone = "Asia/Tokyo";
  CHECK(to_text(run({"return [Date.now(), new Date().getHours()];"}).answer) == "[3600000,10]");
}

TEST_CASE_FIXTURE(Desk, "a bad option is an error that names it") {
  const char* cause = nullptr;
  SUBCASE("zone") { options.time_zone = cause = "Mars/Olympus"; }
  SUBCASE("worker") { options.worker = cause = "/no/such/worker"; }
  SUBCASE("key") { options.key = cause = "key"; }
  SUBCASE("saved") { options.saved = cause = "`save`"; }
  SUBCASE("call") { options.tools.push_back({.name = cause = "idle"}); }
  SUBCASE("contract") { options.tools[0].contract.as_object()[cause = "redaers"] = "anyone"; }
  CHECK_THROWS_WITH_AS(Conversation{options}, doctest::Contains(cause), Error);
}

TEST_CASE_FIXTURE(Desk, "a state file is locked against this process too, until its conversation is gone") {
  const Scratch folder;
  options.state_file = folder / "state.json";
  options.key = key;
  {
    const Conversation first(options);
    CHECK_THROWS_WITH_AS(Conversation{options}, doctest::Contains("in use"), Error);
    CHECK_THROWS_AS(Conversation{options}, Error);
  }
  CHECK(status_of(run({"return 1;"})) == "ok");
}

TEST_CASE_FIXTURE(Desk, "workers start ahead, stay between turns, and are replaced if they die while idle") {
  Conversation conversation(options);
  const std::set<pid_t> workers = children_of_this_thread();
  REQUIRE(workers.size() == 2);
  const Turn turn{.sentence = "Go", .plan = "return [1].join();"};
  CHECK(conversation.run(turn).text == "1");
  CHECK(conversation.run(turn).text == "1");
  CHECK(children_of_this_thread() == workers);
  for (const pid_t worker : workers) {
    ::kill(worker, SIGKILL);
    siginfo_t end{};
    ::waitid(P_PID, worker, &end, WEXITED | WNOWAIT);
  }
  CHECK(conversation.run(turn).text == "1");
}

TEST_CASE_FIXTURE(Desk, "no request has the number of one from before the turn was parked") {
  const Scratch folder;
  options.state_file = folder / "state.json";
  options.key = key;
  Driver driver(options);
  driver.begin({.sentence = "Go", .plan = "run('publish', { body: 'a' });"});
  const Driver::Step card = driver.next();
  driver.answer(std::get<ShowCard>(card.request).card.id, Answer::park);
  CHECK(status_of(std::get<Done>(driver.next().request).result) == "WAITING");
  CHECK_NOTHROW(Driver{options});
  driver.resume();
  CHECK(driver.next().number > card.number);
}

TEST_CASE_FIXTURE(Desk,
                  "the driver hands back models, tools and cards, and takes only the open step's reply") {
  options.planner = planning({});
  Driver driver(options);
  driver.begin({.sentence = "Go"});
  const Driver::Step question = driver.next();
  REQUIRE(std::holds_alternative<AskModel>(question.request));
  CHECK(driver.reply(question.number, Json("```js\nreturn run('publish', { body: 'a' });\n```")));
  CHECK_FALSE(driver.reply(question.number + 1, Json("{}")));

  const Driver::Step card = driver.next();
  CHECK(driver.answer(std::get<ShowCard>(card.request).card.id, Answer::yes));
  CHECK(card.closed.stop_requested());
  const Driver::Step call = driver.next();
  CHECK(std::get<CallTool>(call.request).tool == "publish");

  const Driver::Step done = driver.next([&] { driver.stop(); });
  CHECK(status_of(std::get<Done>(done.request).result) == "STOPPED");
  CHECK(call.closed.stop_requested());
  CHECK_FALSE(driver.reply(call.number, Json()));
  CHECK_THROWS_AS(static_cast<void>(driver.next()), Error);
}

}  // namespace
}  // namespace coatcheck::testing
