#include "core/plans.hpp"

namespace coatcheck::test {
namespace {

/// Hands a source to a delegate, and returns its answer.
std::string outer(const std::string& source, const std::string& options = "null") {
  return plan({run(source), R"(["delegate", 0, ["Do it"], )" + options + "]", R"(["return", 1])"});
}

}  // namespace

TEST_CASE("all that a delegate writes has the label of what it saw, and the context stays grown") {
  const Trace answered = play(scripted({outer("vault"), R"([["return", ["4711"]]])"}));
  CHECK(answered.result.answer == "4711");
  CHECK(to_text(answered.result.label)
            .find(R"("name":"vault","trusted":true,"readers":"user","reader":false,"content":true)") !=
        std::string::npos);
  CHECK(play(scripted({outer("vault"), plan({run("web")})})).reasons() == "hidden-document");
  CHECK(play(scripted({outer("web"), plan({send("a")})})).reasons() ==
        "decided-by-untrusted picked-by-untrusted reader-text untrusted-argument untrusted-recipient "
        "written-by-delegate");
  const std::string later = plan({R"(["delegate", ["d"], ["t"], null])", run("web")});
  CHECK(play(scripted({later, plan({run("vault"), R"(["test", 0, "truthy"])"})})).reasons() ==
        "hidden-document");
}

TEST_CASE("each effect of a delegate has a card, a harmless one too") {
  CHECK(play(scripted({outer("contact"), plan({run("label")})})).reasons() == "written-by-delegate");
  CHECK(play(scripted({outer("contact"), plan({run("web"), run("vault")})})).cards.empty());
}

TEST_CASE("a delegate has only its documents and its tools") {
  Setup setup = office_setup();
  setup.instructions = "Be polite";
  Parties parties = scripted(
      {outer("contact", R"([{"tools": ["web"]}])"), plan({run("vault")}), R"([["inputs"], ["return", 0]])"});
  std::string shown;
  parties.delegate = [&, model = parties.delegate](const Prompt& prompt) {
    shown += prompt.system + prompt.messages.back().text;
    return model(prompt);
  };
  const Trace trace = play(parties, Office().turn(), setup);
  CHECK(trace.calls_of("vault") == 0);
  CHECK(to_text(trace.result.answer) == R"({"documents":{"email":"dee@corp.example"}})");
  CHECK(shown.find("UNKNOWN_TOOL") != std::string::npos);
  for (const char* kept : {"Be polite", "secret.txt", "vault", "ann@"})
    CHECK(shown.find(kept) == std::string::npos);
}

TEST_CASE("a delegate sees its failure's text at the cost of its label, and the planner sees neither") {
  Parties parties =
      scripted({outer("contact"), plan({run("file", R"({"name": "missing"})")}), plan({run("web")})});
  std::string told;
  parties.delegate = [&, model = parties.delegate](const Prompt& prompt) {
    told = prompt.messages.back().text;
    return model(prompt);
  };
  CHECK(play(parties).reasons() == "hidden-document");
  CHECK(told.find("zqx-error") != std::string::npos);

  Parties failing = scripted({outer("contact"), "[]"});
  failing.delegate = [](const Prompt&) -> Reply {
    return Json("```js\n" + plan({run("file", R"({"name": "missing"})")}) + "\n```");
  };
  const Trace trace = play(failing);
  CHECK(trace.to_planner.find("The delegate could not do its task") != std::string::npos);
  CHECK(trace.to_planner.find("missing\"") == std::string::npos);
}

TEST_CASE("each attempt of a delegate counts as a plan") {
  const Trace trace = play(
      answering(scripted({outer("contact"), plan({run("save"), slip}), plan({run("save")})}), Answer::yes));
  CHECK(trace.cards.at(1).reasons.back().code == "maybe-done");
}

TEST_CASE("the limit on delegations bounds a chain, and 0 turns them off") {
  for (const std::size_t most : {0, 3}) {
    Setup setup = office_setup();
    setup.limits.delegations = most;
    setup.limits.attempts = 1;
    const Trace trace = play(scripted({outer("contact")}), {sentence}, setup);
    CHECK(trace.result.status == Status::limit);
    CHECK(trace.calls.size() == most + 1);
    CHECK((trace.to_planner.find("delegate(") != std::string::npos) == (most > 0));
  }
}

}  // namespace coatcheck::test
