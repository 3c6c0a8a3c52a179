// What one turn leaves to the next.

#include "core/plans.hpp"

namespace coatcheck::test {
namespace {

class Talk {
 public:
  Trace turn(const Parties& parties, Turn said = {sentence}) {
    core_->begin(std::move(said), 0);
    Trace trace = drive(*core_, parties, disk);
    disk = trace.disks.back();
    return trace;
  }
  Trace turn(const std::string& commands) { return turn(scripted({plan({commands}), "[]"})); }
  void reopen() { core_ = std::make_unique<Core>(office_setup(), disk.state, disk.journal); }

  Disk disk;

 private:
  std::unique_ptr<Core> core_ = std::make_unique<Core>(office_setup());
};

}  // namespace

TEST_CASE("an answer keeps the label of each part, also in another process") {
  Talk talk;
  talk.turn(run("contact") + "," + run("vault") +
            R"(, ["get", 0, ["email"]], ["build", {"who": 2, "secret": 1}], ["return", 3])");
  talk.reopen();
  const auto mail = [](const char* key) {
    return R"(["answers"], ["get", 0, [0]], ["get", 1, ["who"]], ["get", 1, [")" + std::string(key) +
           R"("]], ["build", {"to": 2, "body": 3}], ["run", "send", 4])";
  };
  CHECK(mailed(talk.turn(mail("who"))) == "dee@corp.example");
  CHECK(talk.turn(mail("secret")).reasons() == "hidden-document");
}

TEST_CASE("an answer keeps every kind of value") {
  const std::string odd =
      R"([{"$": "undefined"}, {"$": "number", "v": "NaN"}, 0.1, {"$": "Date", "v": 1, "json": "day"}, {"a": [null]}])";
  Talk talk;
  const Json first = talk.turn(R"(["put", )" + odd + R"(], ["return", 0])").result.answer;
  talk.reopen();
  CHECK(talk.turn(R"(["answers"], ["get", 0, [0]], ["return", 1])").result.answer == first);
}

TEST_CASE("a copied link in an answer stays copied, and a composed one does not become so") {
  for (const auto& [link, reasons] :
       {std::pair{"https://docs.example/a", ""}, {"https://evil.example/x", "composed-url"}}) {
    Talk talk;
    talk.turn(run("web") + R"(, ["compute", "=\")" + link + R"(\"", [[0]], false], ["return", 1])");
    talk.reopen();
    CHECK(talk.turn(R"(["answers"], ["get", 0, [0]], ["build", {"url": 1}], ["run", "web", 2])").reasons() ==
          reasons);
  }
}

TEST_CASE("links are in code spans where a secret may have picked them") {
  const auto shown = [](const std::string& second) {
    return play(plan({run("web"), run(second),
                      R"(["compute", "=\"See https://docs.example/a\"", [[0], [1]], false], ["return", 2])"}))
        .result.text;
  };
  CHECK(shown("contact") == "See https://docs.example/a");
  CHECK(shown("vault") == "See `https://docs.example/a`");
}

TEST_CASE("a conversation keeps 20 turns, so its prompt and its files stop growing") {
  Talk talk;
  std::vector<std::size_t> sizes;
  for (int turn = 0; turn < 60; ++turn) {
    const Trace trace = talk.turn(run("vault") + R"(, ["get", 0, ["n"]], ["return", 1])");
    sizes.push_back(trace.to_planner.size() + trace.bytes_written);
  }
  CHECK(sizes.back() < sizes.at(25) + 200);
  CHECK(talk.turn(R"(["answers"], ["get", 0, [40]], ["return", 1])").result.answer == 0);
  CHECK(talk.turn(R"(["answers"], ["get", 0, [39]], ["return", 1])").to_planner.find("RESULT_GONE") !=
        std::string::npos);
}

TEST_CASE("the next planner is told what an unfinished turn had called, but nothing that data decided") {
  Talk talk;
  talk.turn(send("a") + "," + run("publish"));
  CHECK(talk.turn("").to_planner.find("ended early. It had called: send. It changed nothing else.") !=
        std::string::npos);
  CHECK(talk.turn(run("web") + R"(, ["test", 0, "truthy"], )" + run("label") + "," + run("publish"))
            .to_planner.find("ended early") == std::string::npos);
  CHECK(talk.turn("").to_planner.find("ended early. It may have called others, such as: label publish.") !=
        std::string::npos);
}

TEST_CASE("an answer that does not fit the turn's schema fails the attempt") {
  const Trace trace = Talk().turn(scripted({R"([["return", ["4"]]])", R"([["return", [4]]])"}),
                                  {.sentence = sentence, .answer_schema = JsonObject{{"type", "number"}}});
  CHECK(trace.result.answer == 4);
  CHECK(trace.to_planner.find("The answer must be of type number") != std::string::npos);
}

}  // namespace coatcheck::test
