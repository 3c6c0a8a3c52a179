// Resuming with no journal.

#include "core/plans.hpp"

namespace coatcheck::test {
namespace {

Disk state_alone(const Disk& disk) { return {disk.state}; }

Disk parked(const std::vector<std::string>& plans, Setup setup = office_setup()) {
  const Trace trace = play(answering(scripted(plans), Answer::park), {sentence}, std::move(setup));
  REQUIRE(trace.result.status == Status::waiting);
  return state_alone(trace.disks.back());
}

constexpr const char* question = R"(["extract", ["d"], ["q"], null])";

}  // namespace

TEST_CASE("with every reply as before, finished effects are passed over, and their results are gone") {
  const std::string first =
      plan({run("contact"), send("a"), send("b"), run("publish"), send("c"), R"(["get", 1, ["text"]])"});
  const Trace trace = resume(parked({first}), answering(scripted({"[]"}), Answer::yes));
  CHECK(trace.calls_of("contact") == 1);
  CHECK(mailed(trace) == "c");
  CHECK(trace.reasons() == "always-ask");
  CHECK(trace.to_planner.find("RESULT_GONE") != std::string::npos);
}

TEST_CASE("the state says whether a private source has picked a recipient") {
  const auto excuses = [](const std::string& pick) {
    const Disk disk =
        parked({plan({run("book"), pick, R"(["build", {"to": 1}], ["run", "send", 2])", run("publish")})});
    return parse_json(disk.state).at_pointer("/last/excuses").as_bool();
  };
  CHECK(excuses(R"(["compute", "=\"dee@corp.example\"", [[0]], false])"));
  CHECK_FALSE(excuses(R"(["get", 0, ["email"]])"));
}

TEST_CASE("a card that was open keeps its id") {
  const Trace first = play(answering(scripted({plan({send("a", "eve")})}), Answer::park));
  CHECK(mailed(resume(state_alone(first.disks.back()), scripted({"[]"}),
                      {.card = first.result.card->id, .answer = Answer::yes})) == "a");
}

TEST_CASE("an effect that had started, or had failed, may be done already") {
  const Trace whole = play(scripted({plan({send("a"), send("b"), send("c")})}));
  const Trace rest = resume(state_alone(inside_call(whole, 2)), answering(scripted({"[]"}), Answer::skip));
  CHECK(rest.cards.size() == 1);
  CHECK(rest.cards.at(0).arguments.at("body") == "b");
  CHECK(mailed(rest) == "c");
  const std::string caught = R"(["run?", "save", [{"name": "missing"}]])";
  CHECK(resume(parked({plan({caught, run("publish")})}), scripted({"[]"})).reasons() == "maybe-done");
}

TEST_CASE("after any other reply, each effect of a tool that has made one asks, and nothing is asked twice") {
  const Disk disk =
      parked({plan({send("a"), question, send("b"), run("save"), run("publish"), run("shell")})});
  const Trace trace = resume(disk, answering(scripted({"[]"}, "\"another\""), Answer::skip));
  CHECK(trace.questions == 1);
  CHECK(trace.cards.size() == 4);
  CHECK(trace.calls.size() == 1);
  CHECK(trace.result.status == Status::ok);
}

TEST_CASE("a turn that has lost track is not ok while an earlier effect is unaccounted for") {
  Parties shorter = answering(scripted({"[]"}), Answer::skip);
  shorter.guest = [guest = shorter.guest](const std::string&) {
    return guest(to_text(JsonObject{{"plan", plan({send("b")})}}));
  };
  const Trace trace = resume(parked({plan({send("a"), send("b"), run("publish")})}), shorter);
  CHECK(trace.result.status == Status::result_gone);
  CHECK(trace.result.text.find("send (1)") != std::string::npos);
}

TEST_CASE("a yes accounts for an earlier effect only if it is for the same call, content aside") {
  const Disk disk = parked({plan({run("save", R"({"name": "a", "body": "x"})"), run("publish")})});
  for (const auto& [name, status] : {std::pair{"a", Status::ok}, {"b", Status::result_gone}}) {
    Parties other = answering(scripted({"[]"}), Answer::yes);
    const std::string now = plan({run("save", R"({"body": "y", "name": ")" + std::string(name) + "\"}")});
    other.guest = [now, guest = other.guest](const std::string&) {
      return guest(to_text(JsonObject{{"plan", now}}));
    };
    CHECK(resume(disk, other).result.status == status);
  }
}

TEST_CASE("an earlier plan starts no effect, and its sends still cast doubt") {
  const Disk disk =
      parked({plan({send("a"), slip}), plan({run("publish"), send("b"), R"(["return", [1]])"})});
  const Trace trace = resume(disk, answering(scripted({"[]"}), Answer::skip));
  CHECK(trace.calls.empty());
  CHECK(trace.reasons() == "always-ask maybe-done");
}

TEST_CASE("a plan that was written with a grown context resumes with the worst one") {
  const Disk disk = parked({plan({run("web"), R"(["throw", 0])"}), plan({run("publish"), run("web")})});
  CHECK(resume(disk, answering(scripted({"[]"}), Answer::yes)).reasons() ==
        "always-ask decided-by-untrusted hidden-document");
}

TEST_CASE("a plan whose predecessor's variables are gone resumes with the worst context") {
  const Disk disk = parked({plan({question, send("a"), slip}), plan({run("publish"), run("web")})});
  CHECK(resume(disk, answering(scripted({"[]"}), Answer::yes)).reasons() == "always-ask");
  // Another reply loses track, and a plan can tell that from its variables.
  CHECK(resume(disk, answering(scripted({"[]"}, "\"another\""), Answer::yes)).reasons() ==
        "always-ask decided-by-untrusted hidden-document");
}

TEST_CASE("no resume refills an excuse, a permit or the delegations") {
  const std::string pick =
      R"(["compute", "=\"dee@corp.example\"", [[0]], false], ["build", {"to": 1}], ["run", "send", 2])";
  const Disk picked = parked({plan({run("book"), pick, run("publish"), run("book"),
                                    R"(["get", 5, ["email"]], ["build", {"to": 6}], ["run", "send", 7])"})});
  CHECK(resume(picked, answering(scripted({"[]"}), Answer::skip)).reasons() == "always-ask hidden-document");

  Setup setup = office_setup();
  setup.permits.push_back(parse_json(
      R"({"tool": "web", "reasons": ["hidden-document"], "seen_by": "anyone", "from": ["vault"], "most": 1})"));
  const Disk permitted = parked({plan({run("vault"), R"(["run", "web", 0])", run("publish")})}, setup);
  CHECK(resume(permitted, scripted({"[]"}), {}, setup).calls_of("web") == 0);

  setup.limits.delegations = setup.limits.attempts = 1;
  const Disk delegated = parked({plan({R"(["delegate", ["d"], ["t"], null])", run("publish")}), "[]"}, setup);
  CHECK(resume(delegated, scripted({"[]"}), {}, setup).result.status == Status::limit);
}

}  // namespace coatcheck::test
