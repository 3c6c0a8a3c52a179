#include "prompts/signature.hpp"

#include <doctest/doctest.h>

namespace coatcheck {
namespace {

std::string no_remark(const ToolSpec& /*tool*/) { return ""; }

/// What the planner reads of a tool `f` with that input schema.
std::string shown(const std::string& schema) {
  return signatures_of({{"f", "", parse_json(schema)}}, no_remark);
}

/// How a required argument with that schema is shown.
std::string type_of(const std::string& schema) {
  const std::string call = shown(R"({"required": ["x"], "properties": {"x": )" + schema + "}}");
  const std::string start = R"(run("f", { x: )";
  return call.starts_with(start) ? call.substr(start.size(), call.size() - start.size() - 4) : call;
}

TEST_CASE("a union or an intersection is bracketed where it must be") {
  const std::string a = R"({"properties": {"a": {"type": "string"}}})";
  const std::string b = R"({"properties": {"b": {"type": ["integer", "number", "null"]}}})";
  CHECK(type_of(R"({"items": {"anyOf": [)" + a + "," + b + "]}}") ==
        "({ a?: string } | { b?: number | null })[]");
  CHECK(type_of(R"({"items": {"allOf": [)" + a + "," + b + "]}}") ==
        "({ a?: string } & { b?: number | null })[]");
  CHECK(type_of(R"({"items": )" + b + "}") == "{ b?: number | null }[]");
  CHECK(type_of(R"({"items": {"const": "a  | b"}})") == R"("a  | b"[])");
  CHECK(type_of(R"({"properties": {"c": {}}, "oneOf": [)" + a + "," + b + "]}") ==
        "{ c?: any } & ({ a?: string } | { b?: number | null })");
  CHECK(type_of(R"({"type": "object", "anyOf": [)" + a + "]}") == "{ a?: string }");
}

TEST_CASE("a tuple shows its items") {
  const std::string two = R"([{"type": "number"}, {"type": ["string", "null"]}])";
  CHECK(type_of(R"({"type": "array", "minItems": 2, "maxItems": 2, "prefixItems": )" + two + "}") ==
        "[number, string | null]");
  CHECK(type_of(R"({"type": "array", "minItems": 1, "items": )" + two + "}") == "[number, (string | null)?]");
  CHECK(type_of(R"({"items": {"type": "boolean"}, "prefixItems": )" + two + "}") ==
        "[number, string | null, ...boolean[]]");
}

TEST_CASE("notes are kept under null, references and lists") {
  const std::string day = R"({"type": "string", "format": "date", "description": "The day"})";
  CHECK(type_of(R"({"default": null, "anyOf": [)" + day + R"(, {"type": "null"}]})") ==
        "string | null /* The day; format date */");
  CHECK(type_of(R"({"type": "string", "nullable": true, "format": "uri"})") ==
        "string | null /* format uri */");
  CHECK(type_of(R"({"description": "Start", "$ref": "#day", "$defs": {"d": {"$anchor": "day", "allOf": [)" +
                day + "]}}}") == "string /* Start; The day; format date */");
  CHECK(type_of(R"({"items": {"type": "string", "format": "email"}})") ==
        "string[] /* each: format email */");
  CHECK(type_of(R"({"anyOf": [)" + day + R"(, {"type": "number"}]})") ==
        "string /* The day; format date */ | number");
  CHECK(type_of(R"({"type": "string", "description": "As in\n**/*.md"})") ==
        R"(string /* As in **\/*.md */)");
}

TEST_CASE("an object shows all its kinds of member") {
  CHECK(
      type_of(
          R"({"properties": {"a-b": false}, "required": ["c"], "additionalProperties": {"type": "number"}})") ==
      R"({ "a-b"?: never, c: any, [key: string]: number })");
  CHECK(type_of(R"({"type": "object", "patternProperties": {"^x": {"type": "string"}}})") ==
        "Record<string, string /* keys match ^x */>");
  CHECK(type_of(R"({"type": "object"})") == "object");
  CHECK(type_of(R"({"type": "object", "properties": {}})") == "{}");
}

TEST_CASE("a type that repeats is named once, and two of one title are told apart") {
  const auto mail = [](const std::string& key) {
    return R"({"title": "Mail", "properties": {"sender": {"type": "string"}, "subject": {"type": "string"}, ")" +
           key + R"(": {"type": "string"}}})";
  };
  const auto tool = [](const char* name, const std::string& result) {
    return ToolSpec{name, "", nullptr, parse_json(result)};
  };
  std::vector tools{tool("get", mail("body")),
                    tool("list", R"({"items": {"$ref": "#/$defs/M"}, "$defs": {"M": )" + mail("body") + "}}"),
                    tool("peek", mail("start")), tool("poke", mail("start")), tool("once", mail("other"))};
  tools[0].description = "Gets\n one.";
  CHECK(signatures_of(tools, [](const ToolSpec& one) { return one.name == "get" ? "Never asks." : ""; }) ==
        "type Mail = { sender?: string, subject?: string, body?: string }\n"
        "type Mail2 = { sender?: string, subject?: string, start?: string }\n"
        "// Gets one. Never asks.\n"
        "run(\"get\", object): Mail\n"
        "run(\"list\", object): Mail[]\n"
        "run(\"peek\", object): Mail2\n"
        "run(\"poke\", object): Mail2\n"
        "run(\"once\", object): { sender?: string, subject?: string, other?: string }\n");
}

TEST_CASE("a type that holds itself is named") {
  const Json tree = parse_json(
      R"({"$ref": "#/$defs/Node", "$defs": {"Node": {"properties": {"below": {"items": {"$ref": "#/$defs/Node"}}}}}})");
  CHECK(signatures_of({{"f", "", tree}, {"g", "", nullptr, tree}}, no_remark) ==
        "type Node = { below?: Node[] }\nrun(\"f\", Node)\nrun(\"g\", object): Node\n");
  CHECK(shown(R"({"$ref": "#"})") == "type FArguments = any\nrun(\"f\", FArguments)\n");
}

TEST_CASE("references that double at each level give a text of linear size") {
  JsonObject definitions{{"n40", JsonObject{{"type", "string"}}}};
  for (int level = 0; level < 40; ++level) {
    const JsonObject next{{"$ref", "#/$defs/n" + std::to_string(level + 1)}};
    definitions["n" + std::to_string(level)] =
        JsonObject{{"properties", JsonObject{{"a", next}, {"b", next}}}};
  }
  CHECK(shown(to_text(JsonObject{{"$ref", "#/$defs/n0"}, {"$defs", definitions}})).size() < 4000);
}

}  // namespace
}  // namespace coatcheck
