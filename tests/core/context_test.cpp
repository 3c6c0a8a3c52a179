#include <doctest/doctest.h>

#include "core/office.hpp"

namespace coatcheck::test {
namespace {

constexpr const char* vault = R"(["run", "vault", [{}]])";
constexpr const char* fetch = R"(["run", "web", [{}]])";

std::string plan(std::initializer_list<std::string> commands) {
  std::string joined;
  for (const std::string& command : commands) joined += (joined.empty() ? "" : ",") + command;
  return "[" + joined + "]";
}

bool fetch_is_hidden_after(const std::string& commands) {
  return play(plan({vault, commands, fetch})).reasons() == "hidden-document";
}

bool next_attempt_is_hidden_after(const std::string& commands, Setup setup = office_setup()) {
  return play(scripted({plan({vault, commands}), plan({fetch})}), {sentence}, std::move(setup)).reasons() ==
         "hidden-document";
}

}  // namespace

TEST_CASE("what the guest is told grows the context, and nothing else does") {
  CHECK(fetch_is_hidden_after(R"(["test", 0, "truthy"])"));
  CHECK(fetch_is_hidden_after(R"(["count", 0])"));
  CHECK(fetch_is_hidden_after(R"(["compute?", "c", [[0]], false])"));
  CHECK(fetch_is_hidden_after(R"(["get?", 0, ["text"]])"));
  CHECK(fetch_is_hidden_after(R"(["get", 0, ["n"]], ["get?", [[1]], 1])"));
  CHECK(fetch_is_hidden_after(R"(["run?", "vault", [{}]])"));
  CHECK(fetch_is_hidden_after(R"(["run?", "contact", [{"name": "missing"}]])"));
  CHECK(fetch_is_hidden_after(R"(["extract?", 0, ["q"], null])"));
  CHECK_FALSE(fetch_is_hidden_after(R"(["compute", "c", [[0]], false], ["test", [true], "truthy"])"));
  CHECK_FALSE(fetch_is_hidden_after(R"(["build", [0, 0]], ["count", 1])"));
  CHECK(play(plan({fetch, R"(["test", 0, "truthy"], ["run", "save", [{}]])"})).reasons() ==
        "decided-by-untrusted");
}

TEST_CASE("a failure grows the context by all that it depended on") {
  CHECK(next_attempt_is_hidden_after(R"(["compute", "throw", [[0]], false])"));
  CHECK(next_attempt_is_hidden_after(R"(["throw", 0])"));
  CHECK(next_attempt_is_hidden_after(R"(["run", "contact", [{"name": "missing"}]])"));
  CHECK(next_attempt_is_hidden_after(R"(["get", 0, ["text"]], ["run", "contact", 1])"));
  CHECK(
      next_attempt_is_hidden_after(R"(["put", [1]], ["compute", "change", [[1], [0]], true], ["count", 1])"));
  CHECK_FALSE(next_attempt_is_hidden_after(R"(["compute", "throw", [], false])"));
  CHECK_FALSE(next_attempt_is_hidden_after(R"(["get", 99, [0]])"));

  Setup small = office_setup();
  small.limits.value_bytes = 400;
  CHECK(next_attempt_is_hidden_after(R"(["build", [0, 0, 0, 0]])", small));
  small.limits.value_bytes = 50;
  CHECK(next_attempt_is_hidden_after(R"(["put", 1])", small));
  small = office_setup();
  small.limits.turn_bytes = 4000;
  CHECK(next_attempt_is_hidden_after(R"(["put", ")" + std::string(3000, 'x') + "\"]", small));
}

TEST_CASE("a caught error has the label of the call, and a rethrown one its status") {
  const Trace caught = play(
      R"([["run", "web", [{}]], ["build", {"name": ["missing"], "page": 0}], ["run?", "contact", 1], ["return", 2]])");
  CHECK(
      to_text(caught.result.label)
          .find(R"("name":"error:contact","trusted":false,"readers":"user","reader":false,"content":true)") !=
      std::string::npos);
  CHECK(to_text(caught.result.label).find(R"("name":"web")") != std::string::npos);
  CHECK(play(R"([["run?", "file", [{"name": "missing"}]], ["throw", 0]])")
            .to_planner.find("failed with TOOL_FAILED") != std::string::npos);
}

TEST_CASE("a get joins the key's label, and a missing part has the shape's") {
  CHECK(play(plan({vault,
                   R"(["get", 0, ["n"]], ["get", [["a", "b"]], 1], ["build", {"q": 2}], ["run", "web", 3])"}))
            .reasons() == "hidden-document");
  CHECK(
      play(
          plan(
              {vault,
               R"(["compute", "c", [[0, "list", "length"]], false], ["build", {"q": 1}], ["run", "web", 2])"}))
          .reasons() == "hidden-document");
  CHECK(
      play(
          plan(
              {vault,
               R"(["compute", "=[\"a\"]", [[0]], false], ["get", 1, [0]], ["build", {"q": 2}], ["run", "web", 3])"}))
          .reasons() == "hidden-document");
  CHECK(
      play(
          plan(
              {vault,
               R"(["build", {"a": 0, "b": ["open"]}], ["get", 1, ["b"]], ["build", {"q": 2}], ["run", "web", 3])"}))
          .cards.empty());
}

TEST_CASE("an answer keeps its label and its turn's context, also when an app stores it") {
  Core core(office_setup());
  core.begin({sentence}, 0);
  const Trace first = drive(core, scripted({plan({vault, R"(["test", 0, "truthy"], ["return", ["yes"]])"})}));
  core.begin({sentence}, 0);
  CHECK(drive(core, scripted({plan({fetch})})).cards.empty());
  core.begin({sentence}, 0);
  const std::string search = R"(["build", {"q": 1}], ["run", "web", 2])";
  CHECK(drive(core, scripted({plan({R"(["answers"], ["get", 0, [0]])", search})})).reasons() ==
        "hidden-document");

  const auto reasons_with = [&](const Json& label, const std::string& rest) {
    Turn turn{sentence};
    turn.inputs["memory"] = {"yes", label};
    return play(scripted({plan({R"(["inputs"], ["get", 0, ["memory"]])", rest})}), turn).reasons();
  };
  const std::string send = R"(["build", {"to": ["ann@corp.example"], "body": 1}], ["run", "send", 2])";
  CHECK(reasons_with(first.result.label, search) == "hidden-document");
  CHECK(reasons_with(nullptr, search) == "hidden-document");
  CHECK(reasons_with(nullptr, send) == "picked-by-untrusted");
  CHECK(reasons_with(parse_json(R"({"trusted": true, "readers": "anyone"})"), search).empty());
  const char* version_1 = R"({"version": 1, "trusted": false, "origins": [
      {"name": "reader-answer", "trusted": false, "readers": "anyone", "reader": true, "content": true}]})";
  CHECK(reasons_with(parse_json(version_1), send) == "picked-by-untrusted reader-text");
  CHECK_THROWS_AS(reasons_with(parse_json(R"({"version": 2, "origins": []})"), send), Error);
  CHECK_THROWS_AS(reasons_with(parse_json(R"({"trustd": true})"), send), Error);
}

TEST_CASE("a turn without an answer leaves a private gap in answers") {
  Core core(office_setup());
  core.begin({sentence}, 0);
  drive(core, scripted({plan({R"(["run", "wipe", [{}]])"})}));
  core.begin({sentence}, 0);
  CHECK(drive(core, scripted({plan({R"(["answers"], ["get", 0, [0]], ["test", 1, "undefined"])", fetch})}))
            .reasons() == "hidden-document");
}

TEST_CASE("the counted limits end the attempt and are named") {
  for (const auto& [name, command] : {std::pair{"commands", R"(["put", 1])"},
                                      {"tool_calls", vault},
                                      {"reader_questions", R"(["extract", ["d"], ["q"], null])"}}) {
    Setup setup = office_setup();
    setup.limits.set(name, 2);
    const Trace trace = play(scripted({plan({command, command, command})}), {sentence}, setup);
    CHECK(trace.result.status == Status::limit);
    CHECK(trace.result.text.find(name) != std::string::npos);
  }
}

TEST_CASE("a value that doubles itself meets the limit without being spelled out") {
  std::string commands = R"(["put", "x"])";
  for (int i = 0; i < 100; ++i)
    commands += ", [\"build\", [" + std::to_string(i) + ", " + std::to_string(i) + "]]";
  Setup setup = office_setup();
  setup.limits.attempts = 1;
  CHECK(play(scripted({plan({commands})}), {sentence}, setup).result.status == Status::limit);
}

TEST_CASE("the limit on a turn's values counts the memory of small parts") {
  Setup small = office_setup();
  small.limits.turn_bytes = 10'000;
  const std::string zeros = to_text(JsonArray(100, 0));
  CHECK(play(scripted({R"([["put", )" + zeros + "]]"}), {sentence}, small).result.status == Status::limit);
}

TEST_CASE("a plain sum needs no realm, and has its terms' labels") {
  const std::string add = R"js(["compute", "$=>$(0)+$(1)", )js";
  const auto sum = [&](const std::string& a, const std::string& b) {
    const Trace trace = play(plan({add + "[[[" + a + "]], [[" + b + "]]], false]", R"(["return", 0])"}));
    return trace.computations == 0 ? to_text(trace.result.answer) : "realm";
  };
  CHECK(sum(R"("a")", R"("é")") == R"("aé")");
  CHECK(sum("1.5", "2.5") == "4");
  CHECK(sum("9007199254740993", "-2") == "9007199254740990");
  CHECK(sum("1e308", "1e308") == "null");
  CHECK(sum(R"("a")", "1") == "realm");
  CHECK(sum("null", "1") == "realm");
  CHECK(fetch_is_hidden_after(add + R"([[[1]], [0, "n"]], false], ["test", 1, "truthy"])"));
}

TEST_CASE("the limit on a turn's values counts what a build holds") {
  Setup small = office_setup();
  small.limits.turn_bytes = 10'000;
  const std::string build = R"(["build", )" + to_text(JsonArray(1000, 0)) + "]";
  CHECK(play(scripted({plan({R"(["put", 1])", build})}), {sentence}, small).result.status == Status::limit);
}

TEST_CASE("meeting a changed object tells which object was picked") {
  CHECK(next_attempt_is_hidden_after(R"(["put", {}], ["build", [1]], ["compute", "change", [[1]], true],
      ["get", 0, ["n"]], ["get", 2, 4], ["get", 5, ["a"]])"));
}

TEST_CASE("a reply with no code block is not run, and is shown back inside one") {
  Parties parties = scripted({"[]"});
  parties.planner = [](const Prompt&) -> Reply { return Json(plan({vault})); };
  const Trace trace = play(parties);
  CHECK(trace.result.status == Status::plan_syntax);
  CHECK(trace.calls.empty());
  CHECK(trace.to_planner.find("```js\n" + plan({vault}) + "\n```") != std::string::npos);
}

}  // namespace coatcheck::test
