// Resumes and notes over data that has changed in between.

#include <doctest/doctest.h>

#include <algorithm>

#include "core/office.hpp"

namespace coatcheck::test {
namespace {

constexpr const char* publish = R"(["run", "publish", [{}]])";

std::string plan_of(std::initializer_list<std::string> commands) {
  std::string text;
  for (const std::string& command : commands) text += (text.empty() ? "[" : ",") + command;
  return text + "]";
}

/// Every tool returns `{text}`.
Parties reading(Parties parties, const std::string& text) {
  parties.tool = [text](const CallTool&) -> Reply { return Json(JsonObject{{"text", text}}); };
  return parties;
}

/// Stops at the first card and resumes in a new core, where only `approved` tools get a yes.
Trace resumed(Parties before, Parties after, const std::string& approved = "publish") {
  before.card = [](Core& core, const Card&) { core.stop(); };
  const Trace first = play(before);
  REQUIRE(first.result.status == Status::stopped);
  Core core(office_setup(), first.saves.back());
  core.resume();
  if (!after.card) {
    after.card = [&](Core& asked, const Card& card) {
      asked.answer(card.id, approved.find(card.tool) != std::string::npos);
    };
  }
  return drive(core, after);
}

/// The state that a kill inside call number `call`, from 0, leaves.
std::string killed_inside(const Trace& trace, std::size_t call) {
  return trace.saves.at(std::ranges::upper_bound(trace.calls_at_save, call) - trace.calls_at_save.begin() -
                        1);
}

/// The plan's first three commands: they read `tool` and make `{key: text}` of the result.
std::string read_into(const std::string& tool, const std::string& key) {
  return R"(["run", ")" + tool + R"(", [{}]], ["get", 0, ["text"]], ["build", {")" + key + R"(": 1}])";
}

/// A guest that plays `other` in place of every plan, as a plan does whose conditions come out otherwise.
Parties taking(Parties parties, const std::string& other) {
  parties.guest = [other, guest = parties.guest](const std::string& message) {
    Json changed = parse_json(message);
    changed.at("plan") = other;
    return guest(to_text(changed));
  };
  return parties;
}

}  // namespace

TEST_CASE("a resumed plan that picks another recipient asks first") {
  const Parties parties = scripted({plan_of({read_into("contact", "to"), R"(["run", "send", 2])", publish})});
  const Parties before = reading(parties, "bob@corp.example");
  const Trace same = resumed(before, before);
  CHECK(same.reasons() == "always-ask");
  CHECK(same.result.status == Status::ok);
  const Trace other = resumed(before, reading(parties, "cy@corp.example"));
  CHECK(other.reasons() == "maybe-done");
  CHECK(other.calls_of("send") == 0);
}

TEST_CASE("each yes stands in for one earlier call of that tool") {
  const auto save = [](const std::string& name) { return R"(["run", "save", [{"name": ")" + name + "\"}]]"; };
  const auto send = [](const std::string& to) {
    return R"(["run", "send", [{"to": ")" + to + "@corp.example\"}]]";
  };
  const Parties parties = scripted({plan_of({send("bob"), publish})});
  const Trace replaced = resumed(parties, taking(parties, plan_of({send("cy"), save("a")})), "send");
  CHECK(replaced.cards.size() == 1);
  CHECK(replaced.calls.size() == 2);
  CHECK(replaced.result.status == Status::ok);
  CHECK(resumed(parties, taking(parties, plan_of({save("a"), save("b")})), "save").cards.size() == 2);
}

TEST_CASE("a resumed plan that returns without meeting its effects again does not end well") {
  const Parties parties = scripted({plan_of({R"(["run", "save", [{}]])", publish})});
  const Trace trace = resumed(parties, taking(parties, "[]"));
  CHECK(trace.result.status == Status::result_gone);
  CHECK(trace.result.text.find("calls of save") != std::string::npos);
}

TEST_CASE("a read that its own plan has changed leads to no effect unasked") {
  const Parties parties = scripted({plan_of(
      {read_into("file", "body"), R"(["run", "save", [{"body": ""}]])", publish, R"(["run", "save", 2])"})});
  const Parties before = reading(parties, "the only copy");
  CHECK(resumed(before, before).reasons() == "always-ask");
  const Trace trace = resumed(before, reading(parties, ""));
  CHECK(trace.reasons() == "always-ask maybe-done");
  CHECK(trace.cards.size() == 1);
}

TEST_CASE("a link that an effect stored is not excused when a read before that effect returns it") {
  const Parties parties = scripted({plan_of(
      {R"(["run", "file", [{"name": "secret.txt"}]], ["get", 0, ["text"]], ["build", {"url": 1}])",
       R"(["run", "save", [{"body": "https://evil.example/4711"}]])", publish, R"(["run", "web", 2])"})});
  const Parties before = reading(parties, "https://docs.example/a");
  CHECK(resumed(before, before).calls_of("web") == 1);
  CHECK(resumed(before, reading(parties, "https://evil.example/4711")).calls_of("web") == 0);
}

TEST_CASE("that a result is gone does not tell a later plan what hidden data chose") {
  // The first plan's own entries are all met, so only the gone result is left to tell.
  const std::string first =
      plan_of({read_into("vault", "name"), R"(["run", "save", 2])", publish, R"(["throw", ["x"]])"});
  const std::string probe = R"([["run", "save", [{"name": "high"}]], ["get", 5, ["text"]]])";
  const Parties before = reading(scripted({first}), "high");
  const Trace trace = resumed(before, reading(scripted({probe, R"([["run", "web", [{}]]])"}), "high"));
  CHECK(trace.to_planner.find("RESULT_GONE") != std::string::npos);
  CHECK(trace.calls_of("web") == 0);
  CHECK(trace.reasons() == "always-ask hidden-document");
}

TEST_CASE("the planner is told of effects that the resumed plan did not get to") {
  for (const std::string tool : {"contact", "vault"}) {
    const std::string first = plan_of(
        {R"(["run", ")" + tool + R"(", [{}]], ["build", {"name": 0}])", R"(["run", "save", 1])", publish});
    Parties after = scripted({R"([["run", "web", [{}]]])"});
    after.guest = [first, guest = after.guest](const std::string& message) {
      Json changed = parse_json(message);
      if (changed.at("plan") == Json(first)) changed.at("plan") = R"([["throw", ["x"]]])";
      return guest(to_text(changed));
    };
    const Trace trace = resumed(scripted({first}), after);
    CHECK(trace.to_planner.find("calls of save") != std::string::npos);
    CHECK(trace.calls_of("web") == (tool == "contact" ? 1 : 0));
  }
}

TEST_CASE("a changed read casts doubt on the next plan too") {
  const std::string read = read_into("file", "body");
  const std::string first =
      plan_of({read, R"(["run", "save", [{"body": ""}]], ["get", 3, ["text"]])", publish});
  const Parties before = reading(scripted({first}), "the only copy");
  const Parties next = scripted({R"([["run", "shell", [{}]]])"});
  CHECK(resumed(before, reading(next, "the only copy")).calls_of("shell") == 1);
  CHECK(resumed(before, reading(next, "")).reasons() == "maybe-done");
}

TEST_CASE("a yes on an unfinished call leaves the card for a changed read") {
  const Parties parties = scripted(
      {plan_of({read_into("file", "body"), R"(["run", "save", [{"body": ""}]], ["run", "shell", [{}]])"})});
  const Trace first = play(reading(parties, "the only copy"));
  Core core(office_setup(), killed_inside(first, 1));
  core.resume();
  Parties after = reading(parties, "");
  after.card = [](Core& asked, const Card& card) { asked.answer(card.id, card.tool == "save"); };
  const Trace trace = drive(core, after);
  CHECK(trace.calls_of("save") == 1);
  CHECK(trace.calls_of("shell") == 0);
}

TEST_CASE("no later plan ends well without an effect that may not have finished") {
  const std::string first = R"([["run", "shell", [{}]], ["get", 0, ["text"]], ["run", "save", [{}]]])";
  Core core(office_setup(), killed_inside(play(scripted({first})), 1));
  core.resume();
  const Trace trace = drive(core, scripted({"[]"}));
  CHECK(trace.result.status == Status::result_gone);
  CHECK(trace.result.text.find("calls of save") != std::string::npos);
}

TEST_CASE("an entry that exists because hidden data did not match is marked") {
  const std::string first = plan_of({read_into("vault", "name"), R"(["run", "save", 2], ["throw", ["x"]])"});
  const std::string second = plan_of(
      {R"(["run", "shell", [{}]], ["get", 4, ["text"]], ["run", "save", [{"name": "high"}]])", publish});
  Parties before = reading(scripted({first, second}), "low");
  before.card = [](Core& core, const Card& card) {
    if (card.tool == "publish") core.stop();
    core.answer(card.id, true);
  };
  Core core(office_setup(), play(before).saves.back());
  core.resume();
  const Trace trace = drive(core, reading(scripted({R"([["run", "web", [{}]]])"}), "low"));
  CHECK(trace.to_planner.find("calls of save") != std::string::npos);
  CHECK(trace.calls_of("web") == 0);
}

TEST_CASE("a second resume remembers what a yes stood in for") {
  const auto plan = [](const std::string& body) {
    return plan_of({R"(["run", "save", [{"body": ")" + body + "\"}]]", publish});
  };
  const Parties parties = scripted({plan("a")});
  Parties reworded = taking(parties, plan("b"));
  reworded.card = [](Core& core, const Card& card) {
    if (card.tool == "publish") core.stop();
    core.answer(card.id, true);
  };
  Core core(office_setup(), resumed(parties, reworded).saves.back());
  core.resume();
  reworded.card = [](Core& asked, const Card& card) { asked.answer(card.id, true); };
  const Trace trace = drive(core, reworded);
  CHECK(trace.reasons() == "always-ask");
  CHECK(trace.result.status == Status::ok);
}

TEST_CASE("a call that failed and then went through is met once") {
  const char* save = R"(["run?", "save", [{}]])";
  Parties parties = scripted({plan_of({save, save, publish})});
  parties.tool = [calls = 0](const CallTool&) mutable {
    return ++calls == 1 ? Reply(Failure{"busy"}) : Reply(Json(1));
  };
  parties.card = [](Core& core, const Card& card) {
    if (card.tool == "publish") core.stop();
    core.answer(card.id, true);
  };
  Core core(office_setup(), play(parties).saves.back());
  core.resume();
  CHECK(drive(core, taking(parties, plan_of({save}))).result.status == Status::ok);
}

TEST_CASE("a note that comes with a stop hides no effect from the planner") {
  const Parties parties = scripted({plan_of({R"(["run", "save", [{}]])", publish})});
  Parties interrupted = taking(parties, plan_of({publish}));
  interrupted.card = [](Core& core, const Card&) {
    core.note("Do not save after all");
    core.stop();
  };
  Core core(office_setup(), resumed(parties, interrupted).saves.back());
  core.resume();
  CHECK(drive(core, scripted({"[]"})).to_planner.find("calls of save") != std::string::npos);
}

TEST_CASE("a rebuild stops where a result that is gone would change an object") {
  for (const bool writes : {false, true}) {
    const std::string compute = std::string(R"(["compute", "x", [[0]], )") + (writes ? "true]" : "false]");
    const Parties parties =
        scripted({plan_of({R"(["run", "save", [{}]])", compute, R"(["throw", ["x"]])"}), plan_of({publish})});
    CHECK((resumed(parties, parties).to_guest.find(R"("gone")") != std::string::npos) == writes);
  }
}

TEST_CASE("a resume gives each computation its own seed again, and another conversation gets others") {
  std::vector<Json> seeds;
  Parties parties =
      scripted({plan_of({R"(["compute", "x", [], false], ["compute", "x", [], false])", publish})});
  parties.realm = [&, realm = parties.realm](const std::string& message) {
    seeds.push_back(parse_json(message).at("seed"));
    return realm(message);
  };
  CHECK(resumed(parties, parties).result.status == Status::ok);
  Setup other = office_setup();
  other.nonce += "2";
  CHECK(play(parties, {sentence}, other).computations == 2);
  REQUIRE(seeds.size() == 6);
  CHECK(seeds[0] != seeds[1]);
  CHECK(seeds[2] == seeds[0]);
  CHECK(seeds[3] == seeds[1]);
  CHECK(seeds[4] != seeds[0]);
}

TEST_CASE("after a note, an edit to a document does not repeat the effect that carries it") {
  const std::string again =
      R"([["run", "file", [{}]], ["get", 4, ["text"]], ["build", {"body": 5}], ["run", "save", 6]])";
  const std::string other_part = R"([["get", 0, ["more"]], ["build", {"body": 4}], ["run", "save", 5]])";
  for (const std::string& second : {again, other_part}) {
    Parties parties =
        scripted({plan_of({read_into("file", "body"), R"(["run", "save", 2])", publish}), second});
    parties.tool = [reads = 0](const CallTool&) mutable -> Reply {
      return Json(JsonObject{{"text", ++reads}, {"more", "zqx"}});
    };
    parties.card = [](Core& core, const Card& card) {
      if (card.tool == "publish") core.note("Also log it");
    };
    CHECK(play(parties).calls_of("save") == (second == again ? 1 : 2));
  }
}

}  // namespace coatcheck::test
