// Resuming with the journal.

#include "core/plans.hpp"

namespace coatcheck::test {
namespace {

constexpr const char* question = R"(["extract", ["d"], ["q"], null])";

/// Reads, asks, mails, meets a card, and returns the mail's result.
Parties job() {
  return scripted({plan({run("contact"), question, send("a"), send("b", "eve"), R"(["return", 2])"})});
}

Trace parked() { return play(answering(job(), Answer::park)); }

}  // namespace

TEST_CASE("a parked card is answered in another process, and nothing is read, asked or sent again") {
  const Trace first = parked();
  REQUIRE(first.result.status == Status::waiting);
  const Disk& disk = first.disks.back();
  CHECK(Core(office_setup(), disk.state, disk.journal).open_card()->text == first.result.card->text);
  Setup nobody = office_setup();
  nobody.can_ask = false;
  CHECK(resume(disk, job(), {}, nobody).result.card->id == first.result.card->id);

  const Trace rest = resume(disk, job(), {.card = first.result.card->id, .answer = Answer::yes}, nobody);
  CHECK(rest.calls.size() == 1);
  CHECK(mailed(rest) == "b");
  CHECK(rest.questions + rest.to_planner.size() + rest.cards.size() == 0);
  CHECK(rest.result.answer.at("flag") == true);
  for (const Disk& later : {inside_call(rest, 1), rest.disks.back()}) {
    CHECK_THROWS_WITH_AS(
        static_cast<void>(resume(later, job(), {.card = first.result.card->id, .answer = Answer::yes})),
        doctest::Contains("is not waiting"), Error);
  }
}

TEST_CASE("the journal is sealed, and keeps only the answers once the turn is over") {
  const Trace trace = play(answering(job(), Answer::yes));
  for (const Disk& disk : trace.disks) CHECK(disk.journal.find("corp.example") == std::string::npos);
  CHECK(std::ranges::count(trace.disks.back().journal, '\n') == 1);
}

TEST_CASE("a journal that is cut at any byte repeats no effect and replays no yes") {
  const Trace whole = play(answering(job(), Answer::yes));
  const Disk full = inside_call(whole, 3);
  // Every byte near a line's end, and a sample of the others, which all tear a line alike.
  for (std::size_t size = 0; size <= full.journal.size(); ++size) {
    const Disk cut{full.state, full.journal.substr(0, size)};
    CHECK(Core(office_setup(), cut.state, cut.journal).resumable());
    if (size % 97 != 0 && full.journal.find('\n', size - std::min<std::size_t>(size, 3)) > size + 3 &&
        size < full.journal.size())
      continue;
    const Trace rest = resume(cut, job());
    REQUIRE(mailed(rest).empty());
    REQUIRE(rest.reasons() == "maybe-done untrusted-recipient");
  }
}

TEST_CASE("a torn record after the last save is no error, and is written over") {
  const Trace first = parked();
  Disk disk = first.disks.back();
  disk.journal += "dG9ybg";
  const Trace rest = resume(disk, answering(job(), Answer::yes));
  CHECK(rest.cards.at(0).id == first.result.card->id);
  CHECK(resume(inside_call(rest, 1), job()).calls.empty());
}

TEST_CASE("a journal with CRLF and a byte-order mark is replayed") {
  Disk disk = parked().disks.back();
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : disk.journal) saved += c == '\n' ? "\r\n" : std::string(1, c);
  disk.journal = saved;
  CHECK(resume(disk, job()).calls.empty());
}

TEST_CASE("another conversation's journal counts as none") {
  const Disk approved = inside_call(play(answering(job(), Answer::yes)), 3);
  const Trace rest = resume({parked().disks.back().state, approved.journal}, job());
  CHECK(rest.calls_of("contact") == 1);
  CHECK(mailed(rest).empty());
  CHECK(rest.reasons() == "untrusted-recipient");
}

TEST_CASE("wherever the disk fills up, the turn is blocked and then resumes with each effect once") {
  const std::size_t writes = play(answering(job(), Answer::yes)).disks.size();
  for (std::size_t room = 0; room < writes; ++room) {
    Parties parties = answering(job(), Answer::yes);
    parties.disk_full = [room, made = std::size_t{0}]() mutable { return made++ >= room; };
    Core core(office_setup());
    core.begin({sentence}, 0);
    const Trace first = drive(core, parties);
    std::string all = mailed(first);
    if (first.result.status != Status::ok) {
      REQUIRE(first.result.status == Status::blocked);
      core.resume();
      const Trace rest = drive(core, answering(job(), Answer::yes), first.disks.back());
      CHECK(rest.result.status == Status::ok);
      CHECK(rest.reasons().find("maybe-done") == std::string::npos);
      all += (all.empty() || mailed(rest).empty() ? "" : " ") + mailed(rest);
    }
    CHECK_MESSAGE(all == "a b", "with room for ", room);
  }
}

TEST_CASE("a stop withdraws the card, and the resume has a new one") {
  Parties parties = job();
  parties.card = [](Core& core, const Card&) { core.stop(); };
  const Trace first = play(parties);
  REQUIRE(first.result.status == Status::stopped);
  const Trace rest = resume(first.disks.back(), answering(job(), Answer::yes));
  CHECK(rest.cards.at(0).id != first.cards.at(0).id);
  CHECK(mailed(rest) == "b");
  CHECK(resume(inside_call(rest, 1), job()).calls.empty());
}

TEST_CASE("a note is replayed where it took effect, and one can come with a resume") {
  const std::vector<std::string> plans{plan({send("a", "eve")}), plan({send("b", "dee"), send("c", "fay")})};
  Parties parties = answering(scripted(plans), Answer::park);
  const Trace first = play(parties);
  const Trace second = resume(first.disks.back(), parties, {.note = "No, to dee@corp.example"});
  CHECK(second.to_planner.find("The user adds: No, to dee") != std::string::npos);
  CHECK(mailed(second) == "b");
  const Trace third = resume(second.disks.back(), answering(parties, Answer::yes));
  CHECK(third.to_planner.empty());
  CHECK(mailed(third) == "c");
}

TEST_CASE("a note withdraws a parked card for good") {
  Parties parties = answering(scripted({plan({send("a", "eve")})}), Answer::park);
  const Trace first = play(parties);
  const Trace second = resume(first.disks.back(), parties, {.note = "Go on"});
  CHECK(second.result.card->id != first.result.card->id);
}

TEST_CASE(
    "a note that a kill left in the journal alone withdraws the card, and counts once if it is sent again") {
  Parties parties = answering(scripted({plan({send("a", "eve")})}), Answer::park);
  const Trace first = play(parties);
  const Trace whole = resume(first.disks.back(), parties, {.note = "Go on"});
  const Disk killed = whole.disks.at(1);
  REQUIRE(killed.state == first.disks.back().state);
  REQUIRE(killed.journal != first.disks.back().journal);
  for (const char* note : {"", "Go on"}) {
    const Trace rest = resume(killed, parties, {.note = note});
    CHECK(rest.to_planner == whole.to_planner);
    CHECK(rest.result.card->id != first.result.card->id);
  }
}

TEST_CASE("a note that comes after a failure is replayed after it") {
  Core core(office_setup());
  Parties parties = answering(scripted({plan({send("a"), slip}), plan({run("publish")})}), Answer::park);
  parties.realm = [&, realm = parties.realm](const std::string& message) {
    core.note("Publish");
    return realm(message);
  };
  core.begin({sentence}, 0);
  const Trace rest = resume(drive(core, parties).disks.back(), answering(scripted({"[]"}), Answer::yes));
  CHECK(rest.reasons() == "always-ask");
  CHECK(rest.disks.at(1).journal.starts_with(rest.disks.at(0).journal));
}

TEST_CASE("a call that was cut short is not forgotten because a note came with the resume") {
  const Disk killed = inside_call(play(scripted({plan({run("shell", R"({"command": "deploy"})")})})), 1);
  const Trace other =
      resume(killed, scripted({plan({run("shell", R"({"command": "deploy -v"})")})}), {.note = "Verbose"});
  CHECK(other.reasons() == "maybe-done");
  CHECK(other.to_planner.find("A call of shell had started") != std::string::npos);
  CHECK(resume(killed, scripted({"[]"}), {.note = "Never mind"})
            .result.text.starts_with("A call of shell was cut short"));
}

TEST_CASE("a no or a skip holds though the call's reasons have gone while it waited") {
  const Trace first = parked();
  Setup permitted = office_setup();
  permitted.permits.push_back(
      parse_json(R"({"tool": "send", "reasons": ["untrusted-recipient"], "seen_by": "anyone"})"));
  permitted.can_ask = false;
  for (const auto& [answer, status] :
       {std::pair{Answer::no, Status::user_said_no}, {Answer::skip, Status::waiting}}) {
    const Trace rest =
        resume(first.disks.back(), job(), {.card = first.result.card->id, .answer = answer}, permitted);
    CHECK(mailed(rest).empty());
    CHECK(rest.result.status == status);
  }
}

TEST_CASE("a worker that fails only in the replay loses no journal") {
  const std::vector<std::string> plans{
      plan({R"(["compute", "c", [], false])", run("contact"), send("a", "eve")})};
  Parties slow = scripted(plans);
  slow.realm = [](const std::string&) -> Reply { return Json(R"({"limit": "time"})"); };
  const Trace blocked = resume(play(answering(scripted(plans), Answer::park)).disks.back(), slow);
  CHECK(blocked.result.status == Status::blocked);
  CHECK(resume(blocked.disks.back(), answering(scripted(plans), Answer::yes)).calls.size() == 1);
}

TEST_CASE("a limit that struck strikes again in a replay, though the worker is faster now") {
  const std::vector<std::string> plans{plan({R"(["compute", "c", [], false])", send("a")}),
                                       plan({send("b", "eve")})};
  Parties slow = answering(scripted(plans), Answer::park);
  slow.realm = [](const std::string&) -> Reply { return Json(R"({"limit": "time"})"); };
  CHECK(mailed(resume(play(slow).disks.back(), answering(scripted(plans), Answer::yes))) == "b");
}

TEST_CASE("a replay that no longer fits falls back on the state, and repeats nothing") {
  Setup changed = office_setup();
  changed.tools.at(0).contract.ask = true;  // `contact`
  changed.limits.attempts = 1;
  const Trace rest = resume(parked().disks.back(), answering(job(), Answer::yes), {}, changed);
  CHECK(rest.calls_of("contact") == 1);
  CHECK(mailed(rest) == "b");
  CHECK(rest.result.status == Status::result_gone);
}

TEST_CASE("a resume has the inputs, and gives each computation its own seed again") {
  std::vector<Json> seeds;
  Parties parties = answering(
      scripted({plan({R"(["compute", "c", [], false])", run("publish"), R"(["inputs"], ["return", 2])"})}),
      Answer::park);
  parties.realm = [&](const std::string& message) -> Reply {
    seeds.push_back(parse_json(message).at("seed"));
    return Json(R"({"value": 1})");
  };
  const Trace first = play(parties, {sentence, {{"pasted", {"zqx"}}}});
  CHECK(resume(first.disks.back(), answering(parties, Answer::yes)).result.answer.at("pasted") == "zqx");
  static_cast<void>(play(parties));
  CHECK(seeds.at(0) == seeds.at(1));
  CHECK(seeds.at(0) != seeds.at(2));
}

TEST_CASE("ten times the effects write at most twelve times the bytes") {
  const auto bytes_for = [](int effects) {
    std::string commands = send("first");
    for (int i = 1; i < effects; ++i) commands += "," + run("save", "{\"name\": " + std::to_string(i) + "}");
    Parties parties = scripted({"short"});
    parties.guest = [&, guest = parties.guest](const std::string&) {
      return guest(to_text(JsonObject{{"plan", plan({commands})}}));
    };
    const Trace trace = play(parties);
    REQUIRE(trace.calls.size() == effects);
    return trace.bytes_written;
  };
  CHECK(bytes_for(200) <= 12 * bytes_for(20));
}

}  // namespace coatcheck::test
