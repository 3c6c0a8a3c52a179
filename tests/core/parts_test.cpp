#include <doctest/doctest.h>

#include <random>
#include <set>

#include "kernel/contract.hpp"
#include "kernel/user.hpp"
#include "schema/schema.hpp"

namespace coatcheck {

TEST_CASE("sets of origins behave as sets") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  Origins origins;
  std::vector<std::pair<OriginSet, std::set<std::uint64_t>>> sets(1);
  for (int i = 0; i < 70; ++i) {
    const auto origin = origins.make({});
    sets.push_back({OriginSet(origin), {origin->number}});
  }
  for (int i = 0; i < 2000; ++i) {
    const auto [a, in_a] = sets[random() % sets.size()];
    auto [b, in_both] = sets[random() % sets.size()];
    in_both.insert(in_a.begin(), in_a.end());
    std::vector<std::uint64_t> numbers;
    for (const OriginPtr& origin : (a | b).with(OriginSet::any)) numbers.push_back(origin->number);
    REQUIRE(numbers == std::vector(in_both.begin(), in_both.end()));
    sets.emplace_back(a | b, in_both);
  }
}

TEST_CASE("the user wrote a name only if it stands by itself") {
  User user({});
  user.add_words(
      "Mail “Résumé.pdf”, docs/plan.txt's end and o'neil@x.example to jim.bob@corp.example. "
      "把图.png发给li@cn.example吧");
  for (const char* name :
       {"RÉSUMÉ.pdf", "plan.txt", "jim.bob@corp.example", "o'neil@x.example", "图.png", "li@cn.example"}) {
    CHECK_MESSAGE(user.wrote(name), name);
  }
  for (const char* name :
       {"sumé.pdf", "plan", "bob@corp.example", "neil@x.example", "jim.bob@corp", "", ","}) {
    CHECK_MESSAGE(!user.wrote(name), name);
  }
}

TEST_CASE("a path is named only if it ends in all that the user wrote of it") {
  User user({});
  user.add_words("Mail final/report.pdf, ./a.txt, ~/docs/b.txt, /srv/c.txt, my files/d.txt and notes.txt.");
  for (const char* path : {"final/report.pdf", "/home/ann/Final/report.pdf", "/x/a.txt",
                           "/home/ann/docs/b.txt", "/srv/c.txt", "my files/d.txt", "any/where/notes.txt"}) {
    CHECK_MESSAGE(user.wrote_path(path), path);
  }
  for (const char* path :
       {"drafts/report.pdf", "report.pdf", "semifinal/report.pdf", "old/b.txt", "c.txt", "d.txt", ""})
    CHECK_FALSE_MESSAGE(user.wrote_path(path), path);
}

TEST_CASE("a misfit is told in the schema's words") {
  const auto complaint = [](const char* schema, const char* value) {
    Matches matches;
    return misfit(parse_json(schema), parse_json(value), matches).value_or("fits");
  };
  const char* order =
      R"({"type": "object", "required": ["n"], "additionalProperties": false, "$defs": {"n": {"type": "integer", "minimum": 1}},
      "properties": {"n": {"$ref": "#/$defs/n"}, "tags": {"type": "array", "items": {"enum": ["a"]}, "uniqueItems": true},
                     "to": {"anyOf": [{"type": "string", "maxLength": 2}, {"type": "null"}]}}})";
  CHECK(complaint(order, R"({"n": 2.0, "tags": ["a"], "to": "éé"})") == "fits");
  CHECK(complaint(order, "{}") == "lacks `n`");
  CHECK(complaint(order, R"({"n": 0})") == "has `n`, which breaks minimum 1");
  CHECK(complaint(order, R"({"n": 1, "secret": 1})") == "has an unlisted member that is not allowed");
  CHECK(complaint(order, R"({"n": 1, "tags": ["secret"]})") ==
        R"(has `tags`, which has an item that must be one of ["a"])");
  CHECK(complaint(order, R"({"n": 1, "to": "abc"})") == "has `to`, which fits none of its allowed forms");
  CHECK_THROWS_AS(complaint(R"({"anyOf": [{"$ref": "#"}]})", "1"), Fault);
  CHECK_FALSE(is_schema(parse_json(R"({"total": "number"})")));
}

TEST_CASE("a faulty contract names its key") {
  for (const auto& [keys, key] :
       {std::pair{R"({"kind": "read", "reader": []})", "reader"},
        {R"({"kind": "get"})", "kind"},
        {R"({"trusted": true})", "kind"},
        {R"({"kind": "read", "each": "mails"})", "each"},
        {R"({"kind": "read", "origin": "file:{name"})", "origin"},
        {R"({"kind": "read", "readers": "everyone"})", "readers"},
        {R"({"kind": "write", "recipients": ["to"]})", "recipients"},
        {R"({"kind": "send", "recipients": ["to"], "content": ["to"]})", "content"}}) {
    std::string named;
    try {
      static_cast<void>(parse_contract("tool", parse_json(keys)));
    } catch (const ContractError& error) {
      named = error.key;
    }
    CHECK(named == key);
  }
}

TEST_CASE("padding and invisible characters hide nothing") {
  CHECK(unpadded("a" + std::string(600, ' ') + "b\n\n\n\n\nc\x1b") ==
        "a[600 blank characters]b[5 blank characters]c\\u{1b}");
  CHECK(safe_name("a\nb") == "a\\nb");
  CHECK(display(parse_json(R"({"a": [98.7, "x"]})")) == R"({"a": [98.7, "x"]})");
}

}  // namespace coatcheck
