// One card for a job, and what each answer is bound to.

#include "core/plans.hpp"

namespace coatcheck::test {
namespace {

std::string three() { return plan({send("a", "eve"), send("b", "fay"), send("c", "gus")}); }

/// Answers the first card with `first`, and any other with a no.
Parties once(Parties parties, const std::function<CardAnswer(const Card&)>& first) {
  parties.card = [first, done = false](Core& core, const Card& card) mutable {
    if (!std::exchange(done, true)) core.answer(card.id, first(card));
  };
  return parties;
}

}  // namespace

TEST_CASE("a card lists the later calls, and a plain yes releases the first alone") {
  const Trace plain = play(once(scripted({three()}), [](const Card&) { return Answer::yes; }));
  CHECK(mailed(plain) == "a");
  CHECK(plain.cards.at(0).also.size() == 2);
  CHECK(plain.cards.at(1).also.size() == 1);
  CHECK(mailed(play(once(scripted({three()}), yes_to_all))) == "a b c");
}

TEST_CASE("a skip leaves one call out, and the result says so") {
  const Trace trace = play(once(scripted({three()}), [](const Card& card) {
    return CardAnswer(Answer::yes, nullptr,
                      {{card.also.at(0).id, Answer::skip}, {card.also.at(1).id, Answer::yes}});
  }));
  CHECK(mailed(trace) == "a c");
  CHECK(trace.result.skipped.at(0).arguments.at("body") == "b");
  CHECK(trace.result.text.starts_with("You skipped this call:"));
  CHECK(trace.result.text.find("fay@corp.example") != std::string::npos);
}

TEST_CASE("using a skipped call's result fails the attempt, and a try around it does not") {
  const auto status = [](const std::string& commands) {
    Setup setup = office_setup();
    setup.limits.attempts = 1;
    return play(answering(scripted({plan({commands})}), Answer::skip), {sentence}, setup).result.status;
  };
  CHECK(status(run("publish") + R"(, ["get", 0, ["id"]])") == Status::result_gone);
  CHECK(status(R"(["run?", "publish", [{}]])") == Status::ok);
}

TEST_CASE("each yes is used once, also for equal calls") {
  const Trace trace = play(
      once(scripted({plan({send("a", "eve"), send("a", "eve"), send("a", "eve")})}), [](const Card& card) {
        return CardAnswer(Answer::yes, nullptr, {{card.also.at(0).id, Answer::yes}});
      }));
  CHECK(mailed(trace) == "a a");
}

TEST_CASE("reads are made again after an effect, and a call that comes out differently gets a new card") {
  const std::string forward =
      plan({send("a", "eve"), run("file", R"({"name": "open.txt"})"), R"(["get", 1, ["text"]],
      ["build", {"to": ["fay@corp.example"], "body": 2}], ["run", "send", 3])"});
  const auto mailed_if = [&](const char* before, const char* after) {
    Parties parties = once(scripted({forward}), yes_to_all);
    parties.tool = [&, sent = false](const CallTool& call) mutable -> Reply {
      sent |= call.tool == "send";
      return parse_json(sent ? after : before);
    };
    return mailed(play(parties));
  };
  const char* shared = R"({"text": "x", "sharedWith": ["fay@corp.example"]})";
  CHECK(mailed_if(shared, shared) == "a x");
  CHECK(mailed_if(shared, R"({"text": "y", "sharedWith": ["fay@corp.example"]})") == "a");
  CHECK(mailed_if(shared, R"({"text": "x"})") == "a");
}

TEST_CASE("a yes for a later call lapses at a failure, a note and a stop, and outlasts a kill") {
  const std::string both = plan({send("a", "eve"), run("save"), send("b", "fay")});
  const auto interrupted_by = [&](const std::function<Reply(Core&)>& event) {
    Core core(office_setup());
    Parties parties = once(scripted({both, plan({send("b", "fay")})}), yes_to_all);
    parties.tool = [&](const CallTool& call) { return call.tool == "save" ? event(core) : Json(); };
    core.begin({sentence}, 0);
    const Trace trace = drive(core, parties);
    if (!core.resumable()) return mailed(trace);
    core.resume();
    parties.card = [](Core& asked, const Card& card) {
      asked.answer(card.id, card.tool == "save" ? Answer::skip : Answer::no);
    };
    return mailed(trace) + mailed(drive(core, parties));
  };
  CHECK(interrupted_by([](Core&) { return Json(); }) == "a b");
  CHECK(interrupted_by([](Core&) { return Failure{"no"}; }) == "a");
  CHECK(interrupted_by([](Core& core) { return Json(core.note("Wait")); }) == "a");
  CHECK(interrupted_by([](Core& core) { return core.stop(), Json(); }) == "a");

  const Trace killed = resume(inside_call(play(once(scripted({both}), yes_to_all)), 2),
                              answering(scripted({both}), Answer::skip));
  CHECK(mailed(killed) == "b");
  CHECK(killed.cards.size() == 1);
}

TEST_CASE("looking ahead stops where a read that an effect would change leads to the same call again") {
  const std::string round = run("contact") + "," + send("a", "eve");
  CHECK(play(plan({round, round, round})).cards.at(0).also.empty());
  CHECK(play(plan({round, run("contact"), send("b", "eve")})).cards.at(0).also.size() == 1);
}

TEST_CASE("who sees the call is asked again after the yes") {
  Setup setup = office_setup();
  setup.tools.push_back(
      {.name = "append",
       .contract = parse_contract("append", parse_json(R"({"kind": "send"})"), {.audience = true})});
  const auto calls_if_seen_by = [&](const char* later) {
    bool answered = false;
    Parties parties = once(scripted({plan({run("vault"), R"(["run", "append", 0])"})}), [&](const Card&) {
      answered = true;
      return Answer::yes;
    });
    parties.contract = [&](const AskContract&) -> Reply {
      return Json(JsonArray{answered ? later : "dee@corp.example"});
    };
    return play(parties, {sentence}, setup).calls_of("append");
  };
  CHECK(calls_if_seen_by("dee@corp.example") == 1);
  CHECK(calls_if_seen_by("eve@evil.example") == 0);
}

TEST_CASE("a yes may reword the content, and an answer that does not fit leaves the card open") {
  Parties parties = scripted({three()});
  parties.card = [](Core& core, const Card& card) {
    CHECK_FALSE(core.answer("c0", Answer::yes));
    CHECK_THROWS_AS(core.answer(card.id, {Answer::yes, JsonObject{{"to", "hal@corp.example"}}}), Error);
    CHECK_THROWS_AS(core.answer(card.id, {Answer::yes, JsonObject{{"bcc", "hal@corp.example"}}}), Error);
    CHECK_THROWS_AS(core.answer(card.id, {Answer::yes, nullptr, {{"c0", Answer::yes}}}), Error);
    CHECK(core.answer(card.id, {Answer::yes, JsonObject{{"body", "mine"}, {"to", card.arguments.at("to")}}}));
    CHECK_FALSE(core.answer(card.id, Answer::yes));
  };
  CHECK(mailed(play(parties)) == "mine mine mine");
}

TEST_CASE("looking ahead asks the reader once, also across a kill, and stops at a result that it lacks") {
  const std::string drafts =
      plan({send("a", "eve"),
            R"(["extract", ["d"], ["q"], null], ["build", {"to": ["fay@corp.example"], "body": 1}],
      ["run", "send", 2], ["build", {"to": ["gus@corp.example"], "body": 3}], ["run", "send", 4])",
            send("d", "hal")});
  const Trace first = play(answering(scripted({drafts}, "\"b\""), Answer::park));
  CHECK(first.result.card->also.size() == 1);
  const Trace rest = resume(first.disks.back(), scripted({drafts}, "\"other\""),
                            {.card = first.result.card->id, .answer = yes_to_all(*first.result.card)});
  CHECK(rest.questions == 0);
  CHECK(mailed(rest) == "a b");
}

}  // namespace coatcheck::test
