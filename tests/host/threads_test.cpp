// Many conversations at once in one process. `.ci/run` also runs this under the thread sanitizer.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "host/audit_log.hpp"
#include "host/files.hpp"
#include "host/office.hpp"

namespace coatcheck::testing {
namespace {

constexpr int conversations = 200;

struct Outcome {
  std::string status;
  std::string text;
  std::vector<std::string> effects;
  bool took_foreign_answer = false;
};

/// The users meet through futures. libstdc++ ends the wait of a `std::latch` in code that the thread
/// sanitizer does not see, so it would report what is read after one as a race.
struct Crowd {
  Crowd() {
    for (auto& card : first_cards) card_ids.push_back(card.get_future().share());
  }

  Scratch folder;
  std::array<std::promise<std::string>, conversations> first_cards;
  std::vector<std::shared_future<std::string>> card_ids;
};

/// Waits at a card until every other user does, tries a neighbour's card, then answers, steers, or
/// stops and resumes.
Outcome play_user(int number, Crowd& crowd) {
  const std::string name = std::to_string(number);
  Outcome outcome;
  std::promise<std::string>& first_card = crowd.first_cards.at(number);
  std::once_flag once;
  Options options{.tools = office([&](const std::string& body) { outcome.effects.push_back(body); }),
                  .planner = planning({"const file = run('readFile', { name: '" + name + R"(' });
                                        run("saveNote", { body: file.text.toUpperCase() });
                                        run("publish", { body: file.text });
                                        return file.text;)",
                                       "run('publish', { body: file.text }); return file.text;"}),
                  .on_event = [](const JsonObject&) {},
                  .state_file = crowd.folder / (name + ".json"),
                  .audit_file = crowd.folder / "audit.jsonl"};
  options.limits.compute_ms = 600'000;
  options.on_card = [&](const Card& card, const std::stop_token&) {
    Answer answer = Answer::yes;
    std::call_once(once, [&] {
      first_card.set_value(card.id);
      answer = Answer::later;
    });
    return answer;
  };
  Conversation conversation(std::move(options));
  auto turn = std::async(std::launch::async, [&] {
    Result result = conversation.run("Go");
    std::call_once(once, [&] { first_card.set_value("no card: " + result.text); });
    return result;
  });

  for (const auto& card_id : crowd.card_ids) card_id.wait();
  outcome.took_foreign_answer =
      conversation.answer(crowd.card_ids[(number + 1) % conversations].get(), Answer::yes);
  if (number % 3 == 0) conversation.answer(crowd.card_ids[number].get(), Answer::yes);
  if (number % 3 == 1) conversation.note("Go on");
  if (number % 3 == 2) conversation.stop();
  Result result = turn.get();
  if (number % 3 == 2) result = conversation.resume();
  outcome.status = status_of(result);
  outcome.text = result.text;
  return outcome;
}

TEST_CASE("200 conversations run at once, and share nothing") {
  Crowd crowd;
  ::setenv("XDG_STATE_HOME", (crowd.folder / "home").c_str(), 1);  // They race to create the key.
  std::vector<std::future<Outcome>> users;
  users.reserve(conversations);
  for (int number = 0; number < conversations; ++number) {
    users.push_back(std::async(std::launch::async, play_user, number, std::ref(crowd)));
  }
  std::set<std::string> card_ids;
  for (int number = 0; number < conversations; ++number) {
    CAPTURE(number);
    const Outcome outcome = users[number].get();
    const std::string name = std::to_string(number);
    card_ids.insert(crowd.card_ids[number].get());
    CHECK(outcome.status == "ok");
    CHECK(outcome.text == marker + name);
    CHECK(outcome.effects == std::vector<std::string>{"ZQX-" + name, marker + name});
    CHECK_FALSE(outcome.took_foreign_answer);
    CHECK_NOTHROW(Conversation({.state_file = crowd.folder / (name + ".json")}));
  }
  CHECK(card_ids.size() == conversations);

  const std::string log = read_text(crowd.folder / "audit.jsonl");
  int approvals = 0;
  for (std::size_t start = 0, end = 0; (end = log.find('\n', start)) != std::string::npos; start = end + 1) {
    approvals += static_cast<int>(parse_json(log.substr(start, end - start)).as_object()["answer"] == "yes");
  }
  CHECK(approvals == conversations);
}

TEST_CASE("writers that share an audit log leave whole lines and no empty one") {
  const Scratch folder;
  const JsonObject line = audit_line({{"tool", std::string(20'000, 'x')}});
  const AuditLog shared(folder / "audit.jsonl");
  const auto write = [&] {
    const AuditLog own(folder / "audit.jsonl");
    for (int round = 0; round < 200; ++round) (round % 2 == 0 ? own : shared).append(line);
  };
  {
    const std::array<std::jthread, 4> writers{std::jthread(write), std::jthread(write), std::jthread(write),
                                              std::jthread(write)};
  }
  CHECK(std::filesystem::file_size(folder / "audit.jsonl") == 800 * (to_text(line).size() + 1));
}

TEST_CASE("a stop from another thread is safe at any moment of a turn") {
  std::mutex mutex;
  std::vector<std::string> effects;
  Options options{.tools = office([&](const std::string& body) {
                    const std::lock_guard lock(mutex);
                    effects.push_back(body);
                  })};
  options.limits.compute_ms = 600'000;
  {
    Conversation conversation(std::move(options));
    for (int round = 0; round < 40; ++round) {
      const std::string plan =
          "for (const n of [1, 2, 3]) run('saveNote', { body: `" + std::to_string(round) + ".${n}` });";
      auto turn = std::async(std::launch::async,
                             [&] { return conversation.run(Turn{.sentence = "Go", .plan = plan}); });
      while (turn.wait_for(std::chrono::microseconds(20 * round * round)) != std::future_status::ready)
        conversation.stop();
      const std::string status = status_of(turn.get());
      CHECK((status == "ok" || status == "STOPPED"));
    }
    CHECK(conversation.run(Turn{.sentence = "Go", .plan = "return [1, 2].join();"}).text == "1,2");
  }
  CHECK(std::set(effects.begin(), effects.end()).size() == effects.size());
}

}  // namespace
}  // namespace coatcheck::testing
