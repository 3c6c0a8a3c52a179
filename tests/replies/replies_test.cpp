#include "prompts/replies.hpp"

#include <doctest/doctest.h>

#include <ostream>
#include <utility>

using namespace coatcheck;

namespace {

/// The last candidate as JSON, or why there is none.
std::string read(std::string_view reply, std::string_view schema = "{}") {
  const Reading reading = reading_of(reply, parse_json(schema));
  if (reading.candidates.empty()) return reading.nothing_found ? "nothing" : "malformed";
  return to_text(reading.candidates.back());
}

std::string fitted(const std::string& answer, std::string_view schema) {
  return read(R"({"found": true, "answer": )" + answer + "}", schema);
}

}  // namespace

TEST_CASE("the plan is the one block of JavaScript") {
  CHECK(plan_in("Sure {a}.\r\n```javascript\r\nreturn 1;\r\n```\r\nDone.") == "return 1;");
  CHECK(plan_in("```js\nreturn \"</think> ``` \";\n```\n```text\noutput\n```") ==
        "return \"</think> ``` \";");
  CHECK(plan_in("```json\n{}\n```\n```\ngood\n```") == "good");
  CHECK(plan_in("```\n4\n```\n~~~JS title=\"plan\"\ngood\n~~~") == "good");
  CHECK(plan_in("```js\ngood\n```\nOnce more:\n````js\ngood\n````") == "good");
  CHECK_FALSE(plan_in("```js\none\n```\n```js\ntwo\n```"));
  CHECK_FALSE(plan_in("```js\ncut off"));
  CHECK_FALSE(plan_in("I can't."));
}

TEST_CASE("a draft in a thought is neither plan nor answer") {
  const std::string draft = "Maybe\n```js\nbad\n```\nor {\"found\": true, \"answer\": 0}";
  const std::string meant = "\n```js\ngood\n```\n{\"found\": false}";
  for (const auto& [opens, closes] :
       {std::pair<std::string, std::string>{"<think>", "</think>"},
        {"<Thinking>", "</Thinking>"},
        {"[THINK]", "[/THINK]"},
        {"<seed:think>", "</seed:think>"},
        {"◁think▷", "◁/think▷"},
        {"<|START_THINKING|>", "<|END_THINKING|>"},
        {"<|channel>thought\n", "<channel|>"},
        {"<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"}}) {
    const std::string rest = std::string(draft).append(closes).append(meant);
    CAPTURE(rest);
    for (const std::string& reply : {opens + rest, rest}) {
      CHECK(plan_in(reply) == "good");
      CHECK(read(reply) == "nothing");
    }
    CHECK_FALSE(plan_in(opens + draft));
    CHECK(read(opens + draft) == "malformed");
  }
}

TEST_CASE("a plan's file may be Markdown") {
  CHECK(plan_of_file("\uFEFF```js\r\nreturn 1;\r\n```\r\n") == "return 1;");
  CHECK(plan_of_file("# My `plan`\n\n```js\nreturn 1;\n```\n") == "return 1;");
  for (const std::string_view text :
       {"return 1;\n", "return '```js\\nx\\n```';", "/*\n```js\nx\n```\n*/\nreturn 1;",
        "return `\n~~~\nx\n~~~\n`;", "```js\ncut off"}) {
    CHECK(plan_of_file(text) == text);
  }
}

TEST_CASE("the reader's answer is found among prose, braces and blocks") {
  CHECK(read("In the form {found, answer}:\n{\"found\": true, \"answer\": \"Friday\"} {ok}") ==
        R"("Friday")");
  CHECK(read("```text\n{\"a\": 1}\n```\n```json\n{\n \"found\": true,\n \"answer\": 1\n}\n```") == "1");
  CHECK(read(R"(As {"found": true, "answer": ...}: {"found": "true", "answer": 2})") == "2");
  CHECK(read(R"({"found": true, "answer": 1} No, wait. {"found": true, "answer": 2})") == "2");
  CHECK(read(R"(So {"found": true </think> {"found": true, "answer": 2})") == "2");
  CHECK(read(R"({"found": true, "answer": "</think> \"} ``` <think>"})") == R"("</think> \"} ``` <think>")");
}

TEST_CASE("finding nothing differs from a malformed reply") {
  CHECK(read(R"(Sorry. {"found": false, "answer": 1})") == "nothing");
  for (const std::string_view reply :
       {"", "} no {", R"({"found": true})", R"({"found": 1, "answer": 1})",
        R"({"a": {"found": true, "answer": 1}})",
        R"({"found": true, "answer": [{"found": true, "answer": 1})", R"({"found": true, "answer": "\)",
        R"({"found": true, "answer": 1} No: {"found": true, "ans)",
        R"({"found": true, "answer": 1} {"found": false})"}) {
    CAPTURE(reply);
    CHECK(read(reply) == "malformed");
  }
}

TEST_CASE("what the reader quoted is unquoted where the schema wants it") {
  const Reading reading =
      reading_of(R"({"found": true, "answer": "98.70"})", parse_json(R"({"type": "number"})"));
  CHECK(reading.candidates == std::vector<Json>{Json("98.70"), Json(98.7)});
  CHECK(fitted(R"("True")", R"({"type": ["boolean", "null"]})") == "true");
  CHECK(fitted(R"("2")", R"({"enum": [1, 2]})") == "2");
  CHECK(fitted(R"("[\"1\", 2]")", R"({"type": "array", "items": {"type": "integer"}})") == "[1,2]");
  CHECK(fitted(R"(["1", "2"])", R"({"prefixItems": [{"type": "string"}], "items": {"type": "integer"}})") ==
        R"(["1",2])");
  CHECK(fitted(R"({"zip": "10115", "n": "1", "next": {"n": "2"}})",
               R"({"properties": {"zip": {"type": "string"}, "n": {"type": "integer"},
                                  "next": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}}})") ==
        R"({"zip":"10115","n":1,"next":{"n":2}})");
}

TEST_CASE("nothing is guessed") {
  for (const std::string answer : {R"("1,200")", R"("12 euros")", R"("")", R"("true")", R"("007")"}) {
    CHECK(fitted(answer, R"({"type": "number"})") == answer);
  }
  CHECK(fitted(R"("1")", R"({"type": ["string", "number"]})") == R"("1")");
  CHECK(fitted(R"("1")", R"({"$ref": "#"})") == R"("1")");
}
