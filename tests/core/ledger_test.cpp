#include "core/plans.hpp"

namespace coatcheck::test {
namespace {

std::string reasons_for(const std::string& first, const std::string& second) {
  return play(scripted({plan({first, slip}), plan({second})})).reasons();
}

}  // namespace

TEST_CASE("a send to someone whom an earlier plan sent to may be done already") {
  CHECK(reasons_for(send("a"), send("a")) == "maybe-done");
  CHECK(reasons_for(send("a"), send("b", "BOB")) == "maybe-done");
  CHECK(reasons_for(send("a"), run("send", R"({"to": ["cy@corp.example", "bob@corp.example"]})")) ==
        "maybe-done");
  CHECK(reasons_for(send("a"), run("send")) == "maybe-done");
  CHECK(reasons_for(send("a"), send("a", "cy")).empty());
  CHECK(play(scripted({plan({send("missing")})})).reasons().find("maybe-done") != std::string::npos);
}

TEST_CASE("another effect may be done already if only its content differs") {
  const std::string first = run("save", R"({"name": "a", "mode": 1, "body": "x"})");
  CHECK(reasons_for(first, run("save", R"({"mode": 1, "name": "a", "body": "y"})")) == "maybe-done");
  CHECK(reasons_for(first, run("save", R"({"name": "b", "mode": 1, "body": "x"})")).empty());
  CHECK(reasons_for(run("web"), run("web")).empty());
}

TEST_CASE("a plan may repeat its own effects, and a failure casts no doubt on those after it") {
  CHECK(mailed(play(scripted({plan({slip}), plan({send("a"), send("a")})}))) == "a a");
}

TEST_CASE("yes repeats the call, and skip yields the earlier result with the labels of both calls") {
  const std::vector<std::string> plans{plan({send("a"), slip}),
                                       R"([["run", "web", [{}]], ["compute", "=\"a\"", [[1]], false],
      ["build", {"to": ["bob@corp.example"], "body": 2}], ["run", "send", 3], ["return", 4]])"};
  CHECK(mailed(play(answering(scripted(plans), Answer::yes))) == "a a");
  const Trace skipped = play(answering(scripted(plans), Answer::skip));
  CHECK(mailed(skipped) == "a");
  CHECK(skipped.result.answer.at("flag") == true);
  CHECK(to_text(skipped.result.label).find(R"("name":"web")") != std::string::npos);
}

TEST_CASE("a skipped call yields its result as it came, whatever the last attempt changed") {
  const Trace trace =
      play(answering(scripted({plan({send("a"), R"(["compute", "change", [[0]], true])", slip}),
                               plan({send("a"), R"(["return", 2])"})}),
                     Answer::skip));
  CHECK(trace.result.answer.at("flag") == true);
}

}  // namespace coatcheck::test
