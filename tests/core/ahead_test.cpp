// Side by side, and what the reader is asked.

#include "core/plans.hpp"
#include "core/two_runs.hpp"

namespace coatcheck::test {
namespace {

std::string ask(const std::string& document) { return R"(["extract", [)" + document + R"(], ["q"], null])"; }

std::string order_of(const Trace& trace) {
  std::string tools;
  for (const CallTool& call : trace.calls) tools += call.tool + " ";
  return tools;
}

}  // namespace

TEST_CASE("questions run side by side within the reader's concurrency, and are answered in order") {
  Parties parties =
      scripted({plan({ask("1"), ask("2"), ask("3"), ask("4"), R"(["build", [0, 1, 2, 3]], ["return", 4])"})});
  parties.reader = [](const Prompt& prompt) -> Reply {
    return Json(R"({"found": true, "answer": ")" + prompt.messages[0].text.substr(11, 1) + "\"}");
  };
  const Trace trace = play(parties, {sentence}, side_by_side(office_setup()));
  CHECK(trace.most_at_once == 3);
  CHECK(trace.questions == 4);
  CHECK(to_text(trace.result.answer) == R"(["1","2","3","4"])");
  CHECK(play(parties).most_at_once == 0);
}

TEST_CASE("a request that was opened early serves no other, though only the order of their keys differs") {
  // The first question fails, so the real walk never comes to the second command, but a scout has.
  for (const bool reads : {false, true}) {
    const auto command = [&](const std::string& members) {
      return reads ? run("contact", members) : ask(members);
    };
    Parties parties = scripted({"[]"});
    parties.guest = [&, round = 0](const std::string& message) mutable -> Reply {
      const auto placed = [](std::string text, const char* in_try) {
        return text.insert(text.find(',') + 1, std::string("1,1,") + in_try + ",");
      };
      const std::array<std::string, 3> batches{
          placed(ask("0"), "true"), placed(command(R"({"b": 1, "a": 1})"), "true"),
          placed(command(R"({"a": 1, "b": 1})"), "false") + R"(,["return", 1, 1, false, 1])"};
      const Json told = parse_json(message);
      const bool failed = told.as_object().contains("replies") && told.at("replies").at(0) == false;
      round = told.as_object().contains("plan") ? 0 : failed ? 2 : round + 1;
      return Json(R"({"commands": [)" + (round == 2 && !failed ? "" : batches.at(round)) + "]}");
    };
    parties.reader = [](const Prompt& prompt) -> Reply {
      const std::string& text = prompt.messages[0].text;
      return Json(to_text(JsonObject{{"found", text[11] == '{'}, {"answer", text.substr(13, 1)}}));
    };
    std::size_t early = 0;
    parties.tool = [&](const CallTool& call) -> Reply {
      const std::string_view first = call.arguments.as_object().begin()->key();
      early += first == "b" ? 1 : 0;
      return Json(first);
    };
    const Trace trace = play(parties, {sentence}, side_by_side(office_setup()));
    CHECK(trace.result.answer == "a");
    CHECK((reads ? early == 1 : trace.questions == 3));
  }
}

TEST_CASE("no read passes an effect, and nothing that others see goes early") {
  const std::string reads =
      plan({run("vault"), run("web"), run("preview", R"({"url": "https://a.example/"})"), run("book"),
            run("save"), run("contact")});
  const Trace trace = play(scripted({reads}), {sentence}, side_by_side(office_setup()));
  CHECK(order_of(trace).ends_with("web preview save contact "));
  CHECK(trace.calls_of("contact") == 1);
}

TEST_CASE("an answer that does not fit is asked for once more") {
  Parties parties = scripted({plan({R"(["extract", ["d"], ["q"], [{"type": "number"}]], ["return", 0])"})});
  parties.reader = [](const Prompt& prompt) -> Reply {
    const bool told = prompt.messages.back().text.starts_with("That ANSWER must be of type number.");
    return Json(told ? R"({"found": true, "answer": 3})" : R"({"found": true, "answer": "three"})");
  };
  const Trace trace = play(parties, {sentence}, side_by_side(office_setup()));
  CHECK(trace.result.answer == 3);
  CHECK(trace.questions == 2);
}

TEST_CASE("images and PDFs reach the reader as attachments") {
  Parties parties = scripted({plan({ask(R"([{"type": "image", "mimeType": "image/png", "data": "QUJD"},
      {"resource": {"mimeType": "application/pdf", "blob": "REVG"}}])")})});
  Message shown;
  parties.reader = [&, reader = parties.reader](const Prompt& prompt) {
    shown = prompt.messages.at(0);
    return reader(prompt);
  };
  CHECK(play(parties).result.status == Status::ok);
  CHECK(shown.attachments.at(0).data + shown.attachments.at(1).media_type == "QUJDapplication/pdf");
  CHECK(shown.text.find("QUJD") == std::string::npos);
}

TEST_CASE("a document that is too long is sent once, and the planner is told what to do") {
  Parties parties = scripted({plan({ask("1")}), "[]"});
  parties.reader = [](const Prompt&) -> Reply { return Failure{"too long", true}; };
  const Trace trace = play(parties);
  CHECK(trace.questions == 1);
  CHECK(trace.to_planner.find("slices such as") != std::string::npos);
  CHECK(trace.result.status == Status::ok);
}

TEST_CASE("the result has the tokens of each role") {
  Parties parties = scripted({plan({ask("1"), ask("2")})});
  parties.reader = [](const Prompt&) -> Reply {
    return parse_json(
        R"({"text": "{\"found\": true, \"answer\": \"a\"}", "usage": {"input_tokens": 7, "cached_tokens": 2}})");
  };
  CHECK(to_text(to_json(play(parties).result).at("usage").at("reader")) ==
        R"({"input_tokens":14,"output_tokens":0,"cached_tokens":4})");
}

}  // namespace coatcheck::test
