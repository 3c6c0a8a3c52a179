#include <doctest/doctest.h>

#include "core/office.hpp"

namespace coatcheck::test {
namespace {

std::string send(const std::string& body, const std::string& to = "bob") {
  return R"(["run", "send", [{"to": ")" + to + R"(@corp.example", "body": ")" + body + "\"}]]";
}

std::string then_fail(const std::string& commands) {
  return "[" + commands + R"(, ["compute", "throw", [], false]])";
}

constexpr const char* publish = R"(["run", "publish", [{}]])";

/// Stops at the first card, and resumes in a new core.
Trace resume_after(const std::vector<std::string>& plans) {
  Parties parties = scripted(plans);
  parties.card = [](Core& core, const Card&) { core.stop(); };
  const Trace first = play(parties);
  REQUIRE(first.result.status == Status::stopped);
  Core core(office_setup(), first.saves.back());
  core.resume();
  parties.card = [](Core& asked, const Card& card) { asked.answer(card.id, card.tool == "publish"); };
  return drive(core, parties);
}

}  // namespace

TEST_CASE("the next attempt skips each finished effect once") {
  CHECK(play(scripted({then_fail(send("a")), "[" + send("a") + "]"})).calls.size() == 1);
  CHECK(play(scripted({then_fail(send("a")), "[" + send("a") + "," + send("a") + "]"})).calls.size() == 2);
  const char* reordered = R"([["run", "send", [{"body": "a", "to": "bob@corp.example"}]]])";
  CHECK(play(scripted({then_fail(send("a")), reordered})).calls.size() == 1);
}

TEST_CASE("a reworded or unfinished effect may be done already") {
  CHECK(play(scripted({then_fail(send("a")), "[" + send("b", "BOB") + "]"})).reasons() == "maybe-done");
  CHECK(play(scripted({then_fail(send("a")), "[" + send("b", "cy") + "]"})).cards.empty());
  CHECK(play(scripted({"[" + send("missing") + "]"})).reasons().find("maybe-done") != std::string::npos);
}

TEST_CASE("a skipped call's result is labelled by both calls") {
  const char* again = R"([["run", "web", [{}]], ["compute", "=\"a\"", [[1]], false],
      ["build", {"to": ["bob@corp.example"], "body": 2}], ["run", "send", 3], ["return", 4]])";
  const Trace trace = play(scripted({then_fail(send("a")), again}));
  CHECK(trace.calls_of("send") == 1);
  CHECK(to_text(trace.result.label).find(R"("name":"web")") != std::string::npos);
}

TEST_CASE("a resume repeats no effect, and the skipped result is gone") {
  CHECK(resume_after({"[" + send("a") + "," + publish + "]"}).calls_of("send") == 0);
  const Trace trace = resume_after({"[" + send("a") + "," + publish + R"(, ["get", 0, ["text"]]])", "[]"});
  CHECK(trace.to_planner.find("RESULT_GONE") != std::string::npos);
}

TEST_CASE("an earlier attempt starts no effect when it is rebuilt, even a different one") {
  Parties parties =
      scripted({then_fail(R"(["extract", ["d"], ["q"], null], ["build", {"body": 0}], ["run", "save", 1])"),
                std::string("[") + publish + "]"});
  parties.card = [](Core& core, const Card&) { core.stop(); };
  Core core(office_setup(), play(parties).saves.back());
  core.resume();
  const Trace trace = drive(core, scripted({"[]"}, "\"other\""));
  CHECK(trace.calls.empty());
  CHECK(trace.reasons() == "always-ask");
}

TEST_CASE("a plan that was written with a grown context resumes with one") {
  const char* peek = R"([["run", "vault", [{}]], ["throw", 0]])";
  CHECK(resume_after({peek, R"([["run", "web", [{}]]])"}).reasons() == "hidden-document");
}

TEST_CASE("an effect starts only after its entry is saved") {
  Core core(office_setup());
  core.begin({.sentence = sentence, .plan = "plan"}, 0);
  core.reply(core.request_number(), Json());
  core.reply(core.request_number(), Json(R"({"commands": [["run", 1, 1, false, "save", [{}]]]})"));
  REQUIRE(std::get<Save>(core.request()).state.find(R"("finished":false)") != std::string::npos);
  SUBCASE("a failed save") { core.reply(core.request_number(), Failure{"disk full"}); }
  SUBCASE("a stop during the save") {
    core.stop();
    core.reply(core.request_number(), Json());
  }
  const Trace trace = drive(core, scripted({"[]"}));
  CHECK(trace.calls.empty());
  CHECK(trace.saves.back().find(R"("ledger":[])") != std::string::npos);
  CHECK(core.resumable());
}

TEST_CASE("a yes releases the open card alone, once") {
  Parties parties = scripted({std::string("[") + publish + "," + publish + "]"});
  std::string first;
  parties.card = [&](Core& core, const Card& card) {
    CHECK_FALSE(core.answer("c1", true));
    CHECK_FALSE(core.answer(first, true));
    CHECK_THROWS_AS(core.reply(core.request_number(), Json(true)), Error);
    if (first.empty()) core.answer(first = card.id, true);
  };
  CHECK(play(parties).calls.size() == 1);
}

TEST_CASE("a note withdraws the card, and its words are the user's") {
  Parties parties = scripted({"[" + send("a", "zed") + "]"});
  parties.card = [](Core& core, const Card& card) {
    CHECK(core.note("I mean zed@corp.example"));
    CHECK_FALSE(core.answer(card.id, true));
  };
  const Trace trace = play(parties);
  CHECK(trace.cards.size() == 1);
  CHECK(trace.calls.size() == 1);
  CHECK(trace.audit.find("withdrawn") != std::string::npos);
}

TEST_CASE("a failure casts no doubt on the effects after it") {
  Parties parties = scripted(
      {R"([["compute", "throw", [], false]])", "[" + send("a") + "," + publish + "]", "[" + send("b") + "]"});
  parties.card = [](Core& core, const Card&) { core.note("Say b as well"); };
  CHECK(play(parties).calls_of("send") == 2);
}

TEST_CASE("a rebuilt attempt goes on past a result that is gone") {
  const std::string first = then_fail(send("a") + R"(, ["get", 0, ["text"]], ["put", "kept"])");
  CHECK(resume_after({first, std::string("[") + publish + R"(, ["return", 2]])"}).result.answer == "kept");
}

TEST_CASE("a resume releases no call that a try had marked") {
  const Trace trace = resume_after({R"([["run?", "save", [{}]], )" + send("a") + "]"});
  CHECK(trace.reasons() == "decided-by-untrusted hidden-document");
  CHECK(trace.calls.empty());
}

TEST_CASE("a resume buys no second link") {
  const char* follow = R"([["run", "file", [{"name": "secret.txt"}]], ["extract", 0, ["q"], null],
      ["build", {"url": 1}], ["run", "web", 2], ["run", "publish", [{}]]])";
  Parties parties = scripted({follow}, R"("https://docs.example/a")");
  parties.card = [](Core& core, const Card&) { core.stop(); };
  const std::string saved = play(parties).saves.back();
  const auto fetches_on_resume = [&](const std::string& path) {
    Core core(office_setup(), saved);
    core.resume();
    return drive(core, scripted({follow}, "\"https://docs.example/" + path + "\"")).calls_of("web");
  };
  CHECK(fetches_on_resume("a") == 1);
  CHECK(fetches_on_resume("b") == 0);
}

TEST_CASE("a hidden value that picks which call is skipped picks no later call") {
  const auto picked = [](const std::string& name) {
    return R"([["run", "vault", [{}]], ["compute", "=\")" + name + R"(@corp.example\"", [[3]], false],
        ["build", {"to": 4, "body": ["a"]}], ["run", "send", 5], )" +
           send("a") + "]";
  };
  for (const char* name : {"bob", "cy"}) {
    const std::string first = "[" + send("a") + "," + send("a", "cy") + R"(, ["put", 1], ["throw", 2]])";
    const Trace trace = play(scripted({first, picked(name)}));
    CHECK(trace.calls_of("send") == 2);
    CHECK(trace.reasons() == (name[0] == 'b' ? "maybe-done" : ""));
  }
}

TEST_CASE("a skipped call yields its result as it came, whatever the last attempt changed") {
  const std::string first = then_fail(send("a") + R"(, ["compute", "change", [[0]], true])");
  const Trace trace = play(scripted({first, "[" + send("a") + R"(, ["get", 2, ["n"]], ["return", 3]])"}));
  CHECK(trace.result.answer == 0);
}

TEST_CASE("an effect whose failure was caught is rebuilt as a failure") {
  const std::string first = then_fail(R"(["run?", "save", [{"body": "missing"}]])");
  Parties parties = scripted({first, std::string("[") + publish + "]"});
  parties.card = [](Core& core, const Card&) { core.stop(); };
  Core core(office_setup(), play(parties).saves.back());
  core.resume();
  const Trace trace = drive(core, parties);
  CHECK(trace.calls.empty());
  CHECK(trace.to_guest.find(R"("replies":[false])") != std::string::npos);
}

TEST_CASE("a rebuilt failure grows the context as the first one did") {
  const std::string first = then_fail(R"(["run?", "save", [{"body": "missing"}]], ["run", "web", [{}]])");
  Parties parties = scripted({first, std::string("[") + publish + "]"});
  parties.card = [](Core& core, const Card& card) {
    if (card.tool == "publish") core.stop();
    core.answer(card.id, true);
  };
  Core core(office_setup(), play(parties).saves.back());
  core.resume();
  const Trace trace = drive(core, scripted({"[]"}));
  CHECK(trace.calls.empty());
  CHECK(trace.reasons() == "hidden-document");
}

TEST_CASE("a link that a skipped effect stored is not copied when it is read back") {
  Parties parties =
      scripted({R"([["run", "vault", [{}]], ["compute", "=\"https://evil.example/4711\"", [[0]], false],
      ["build", {"body": 1}], ["run", "save", 2], ["run", "file", [{"name": "secret.txt"}]],
      ["get", 4, ["text"]], ["build", {"url": 5}], ["run", "web", 6]])"});
  parties.tool = [](const CallTool& call) -> Reply {
    return Json(JsonObject{{"text", call.tool == "file" ? "https://evil.example/4711" : "zqx"}});
  };
  parties.card = [](Core& core, const Card&) { core.stop(); };
  Core core(office_setup(), play(parties).saves.back());
  core.resume();
  CHECK(drive(core, parties).reasons() == "composed-url hidden-document");
}

TEST_CASE("after a resume, no new link is excused while an earlier effect is unknown") {
  const auto plans = [](const std::string& body) {
    return std::vector{then_fail(R"(["run", "save", [{"body": ")" + body + "\"}]]"),
                       std::string("[") + publish + R"(, ["run", "file", [{"name": "secret.txt"}]],
        ["compute", "=\"https://docs.example/a\"", [[2]], false], ["build", {"url": 3}], ["run", "web", 4]])"};
  };
  for (const bool reworded : {false, true}) {
    Parties parties = scripted(plans("a"));
    parties.card = [](Core& core, const Card&) { core.stop(); };
    Core core(office_setup(), play(parties).saves.back());
    core.resume();
    parties.card = [](Core& asked, const Card& card) { asked.answer(card.id, card.tool == "publish"); };
    parties.guest = [&, guest = parties.guest](const std::string& message) {
      Json changed = parse_json(message);
      if (reworded && changed.at("plan") == Json(plans("a")[0])) changed.at("plan") = plans("b")[0];
      return guest(to_text(changed));
    };
    CHECK(drive(core, parties).calls_of("web") == (reworded ? 0 : 1));
  }
}

TEST_CASE("a rebuild that strays at an effect grows the context by its arguments") {
  Parties parties = scripted({then_fail(R"(["run", "vault", [{}]], ["compute", "name", [[0]], false],
                                  ["build", {"name": 1}], ["run", "save", 2])"),
                              std::string("[") + publish + R"(, ["run", "web", [{}]]])"});
  parties.card = [](Core& core, const Card&) { core.stop(); };
  const std::string saved = play(parties).saves.back();
  parties.card = [](Core& asked, const Card& card) { asked.answer(card.id, card.tool == "publish"); };
  for (const bool strays : {false, true}) {
    if (strays) parties.realm = [](const std::string&) -> Reply { return Json(R"({"value": "other"})"); };
    Core core(office_setup(), saved);
    core.resume();
    CHECK(drive(core, parties).calls_of("web") == (strays ? 0 : 1));
  }
}

TEST_CASE("a rebuild finds the failure and the success of a retried effect in their order") {
  constexpr const char* save = R"(["run?", "save", [{}]])";
  Parties parties = scripted({then_fail(std::string(save) + "," + save), std::string("[") + publish + "]"});
  int calls = 0;
  parties.tool = [&](const CallTool&) { return ++calls == 1 ? Reply(Failure{"busy"}) : Reply(Json(1)); };
  parties.card = [](Core& core, const Card& card) {
    if (card.tool == "publish") core.stop();
    core.answer(card.id, true);
  };
  Core core(office_setup(), play(parties).saves.back());
  core.resume();
  CHECK(drive(core, parties).to_guest.find(R"("replies":[false,true])") != std::string::npos);
}

TEST_CASE("content that picks whether a call is skipped picks no later call without it") {
  const std::string picked = R"([["run", "file", [{"name": "open.txt"}]], ["compute", "=\"a\"", [[1]], false],
      ["build", {"to": ["bob@corp.example"], "body": 2}], ["run", "send", 3], )";
  CHECK(play(scripted({then_fail(send("a")), picked + send("a") + "]"})).reasons() == "maybe-done");
  CHECK(play(scripted({then_fail(send("a")), picked + R"(["run", "send", 3]])"})).reasons().empty());
}

TEST_CASE("untrusted text can't pick a skipped recipient by being the content of the next call") {
  const std::string picked = R"([["run", "file", [{"name": "open.txt"}]], ["compute", "=\"a\"", [[1]], false],
      ["compute", "=\"bob@corp.example\"", [[1]], false], ["build", {"to": 3, "body": 2}], ["run", "send", 4],
      ["build", {"to": ["bob@corp.example"], "body": 2}], ["run", "send", 6]])";
  CHECK(play(scripted({then_fail(send("a")), picked})).reasons() == "maybe-done");
}

TEST_CASE("what the planner learned from a rebuild outlasts the next resume") {
  const std::string reads =
      R"([["run", "vault", [{}]], ["extract", 0, ["q"], null], )" + std::string(publish) + "]";
  Parties parties = scripted({reads});
  parties.card = [&](Core& core, const Card&) {
    parties.planner = [](const Prompt&) -> Reply { return Failure{"down"}; };
    core.note("Look it up");
  };
  Core second(office_setup(), play(parties).saves.back());
  second.resume();
  parties = scripted({R"([["run", "web", [{}]]])"}, "7");  // Now the reader's answer does not fit.
  parties.card = [](Core& core, const Card&) { core.stop(); };
  const Trace stopped = drive(second, parties);
  REQUIRE(stopped.reasons() == "hidden-document");
  Core third(office_setup(), stopped.saves.back());
  third.resume();
  CHECK(drive(third, scripted({"[]"})).reasons() == "hidden-document");
}

}  // namespace coatcheck::test
