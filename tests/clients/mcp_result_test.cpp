// The value that a plan gets for each kind of MCP result.

#include "models/mcp_result.hpp"

#include <doctest/doctest.h>

#include <initializer_list>

namespace coatcheck::models {
namespace {

constexpr const char* image = R"({"type":"image","data":"AA==","mimeType":"image/png"})";
constexpr const char* link = R"({"type":"resource_link","uri":"https://files.example/a"})";
constexpr const char* as_json = R"({"parse": "json"})";

/// A block that starts with `{"type"` stands for itself, and any other for a text block.
std::string value(std::initializer_list<std::string_view> blocks, const std::string& structure = "null",
                  const char* contract = "null") {
  JsonArray content;
  for (const std::string_view block : blocks) {
    content.push_back(block.starts_with(R"({"type")") ? parse_json(block)
                                                      : JsonObject{{"type", "text"}, {"text", block}});
  }
  const ResultForm form = ResultForm::of(parse_json(contract), nullptr);
  const Json found =
      mcp_value(JsonObject{{"content", content}, {"structuredContent", parse_json(structure)}}, form);
  return to_text(form.is_json && found.is_string() ? parse_json(found.get_string()) : found);
}

TEST_CASE("blocks that repeat the structured content leave it as it is") {
  CHECK(value({R"({ "b": 2.0, "a": 1 })"}, R"({"a":1,"b":2,"c":null})") == R"({"a":1,"b":2,"c":null})");
  CHECK(value({"hello"}, R"({"content":"hello"})") == R"({"content":"hello"})");
  CHECK(value({R"({"id":1})", R"({"id":2})"}, R"({"result":[{"id":1},{"id":2}]})") ==
        R"({"result":[{"id":1},{"id":2}]})");
  const std::string media = std::string(R"({"content":[)") + image + "]}";
  CHECK(value({image}, media) == media);
}

TEST_CASE("blocks that say more than the structured content are kept beside it") {
  CHECK(value({"May", R"({"a":1})"}, R"({"a":1})") == R"({"a":1,"_content":"May"})");
  CHECK(value({R"({"a":2})"}, R"({"a":1})") == R"({"a":1,"_content":"{\"a\":2}"})");
  CHECK(value({image}, R"({"a":1})") == std::string(R"({"a":1,"_content":[)") + image + "]}");
  CHECK(value({"May"}, R"({"_content":1})") == R"({"_content":1,"__content":"May"})");
  CHECK(value({"May"}, "[1]") == R"({"result":[1],"_content":"May"})");
  CHECK(value({"May"}, "[1]", R"({"returns": "number[]"})") == "[1]");
}

TEST_CASE("text with a link is still text, and text with an image is the list of blocks") {
  CHECK(parse_json(value({"See", link})).as_string() == std::string("See\n") + link);
  CHECK(value({link}) == std::string("[") + link + "]");
  CHECK(value({"See", image}) == std::string(R"([{"type":"text","text":"See"},)") + image + "]");
}

TEST_CASE("parse sees through the wrappers of the Python SDK and the filesystem server") {
  CHECK(value({"[1]"}, R"({"result":"[1]"})", as_json) == "[1]");
  CHECK(value({"[1]"}, R"({"content":"[1]"})", as_json) == "[1]");
  CHECK(value({R"("[1]")"}, R"({"result":"\"[1]\""})", as_json) == R"("[1]")");
  CHECK(value({R"({"id":1})"}, R"({"result":[{"id":1}]})", as_json) == R"([{"id":1}])");
  CHECK(value({"[1]", "[2]"}, R"({"result":["[1]","[2]"]})", as_json) == "[[1],[2]]");
  CHECK(value({"1", "2"}, R"({"result":["1","2"]})", as_json) == R"(["1","2"])");
  CHECK(value({}, R"({"result":[]})", as_json) == "[]");
  CHECK(value({R"({"result":[1]})"}, R"({"result":[1]})", as_json) == R"({"result":[1]})");
  CHECK_THROWS_AS(value({"no"}, R"({"result":"no"})", as_json), Error);
}

TEST_CASE("parse takes one block for each item, or one document in several") {
  CHECK(value({R"({"id":1})", R"({"id":2})"}, "null", as_json) == R"([{"id":1},{"id":2}])");
  CHECK(value({"[1,", "2]"}, "null", as_json) == "[1,2]");
  CHECK(value({}, "null", as_json) == "[]");
  CHECK(value({R"({"id":1})"}, "null", R"({"parse": "json", "returns": "{id: number}[]"})") ==
        R"([{"id":1}])");
  CHECK(value({"Found:", R"({"id":1})"}, "null", as_json) == R"({"id":1,"_content":"Found:"})");
  CHECK(value({R"({"id":1})", link}, "null", as_json) ==
        std::string(R"({"id":1,"_content":[)") + link + "]}");
  CHECK_THROWS_AS(value({R"({"id":1})", R"({"id":2})", R"({"id)"}, "null", as_json), Error);
}

}  // namespace
}  // namespace coatcheck::models
