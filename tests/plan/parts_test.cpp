// The tree of a container's parts, and what a realm is shown of it.

#include <doctest/doctest.h>

#include <random>

#include "plan/outcome.hpp"
#include "wire/edits.hpp"
#include "wire/excerpts.hpp"

namespace coatcheck {
namespace {

Value numbers(std::size_t from, std::size_t to) {
  std::vector<Value> items;
  for (std::size_t i = from; i < to; ++i) items.push_back(Value::array({Value::scalar(i)}));
  return Value::array(std::move(items));
}

TEST_CASE("an array that is cut and joined at random is the array that a vector gives") {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  Value array = numbers(0, 500);
  JsonArray expected = array.to_json().as_array();
  for (std::size_t round = 0; round < 400; ++round) {
    const std::size_t from = random() % (expected.size() + 1);
    const std::size_t to = std::min<std::size_t>(from + random() % 20, expected.size());
    const Value added = numbers(round * 100, round * 100 + random() % 22);
    const Value before = array;
    const std::size_t count_before = before.count();
    array = Edits::concat(Edits::concat(Edits::slice(array, 0, from), added),
                          Edits::slice(array, to, array.count()));
    const JsonArray items = added.to_json().as_array();
    expected.insert(expected.erase(expected.begin() + from, expected.begin() + to), items.begin(),
                    items.end());
    REQUIRE(before.count() == count_before);
    if (round % 20 != 0) continue;
    REQUIRE(array.to_json() == expected);
    REQUIRE(array.bytes() == measure(expected).bytes);
    REQUIRE(array.depth() == 2);
    if (added.count() > 0) REQUIRE(Edits::born_since(array, added.bare_part(0).birth()).front() == from);
  }
}

TEST_CASE("an object that is edited at random has each key once, in JavaScript's order") {
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  Value object = Value::object({}, {});
  std::vector<std::string> keys;
  std::vector<Value> parts;
  for (int round = 0; round < 2000; ++round) {
    const std::string key = (random() % 2 == 0 ? "k" : "") + std::to_string(random() % 150);
    const auto place = std::ranges::find(keys, key) - keys.begin();
    const bool known = place < std::ssize(keys);
    REQUIRE(object.member(key).has_value() == known);
    if (known) REQUIRE(object.member(key)->json() == parts[place].json());
    const bool removes = random() % 4 == 0;
    object = Edits::with(object, key, removes ? std::nullopt : std::optional(Value::scalar(round)));
    if (known && removes) {
      keys.erase(keys.begin() + place);
      parts.erase(parts.begin() + place);
    } else if (known) {
      parts[place] = Value::scalar(round);
    } else if (!removes) {
      keys.push_back(key);
      parts.push_back(Value::scalar(round));
    }
  }
  CHECK(to_text(object.to_json()) == to_text(Value::object(keys, parts).to_json()));
}

TEST_CASE("cutting, joining and editing keep every label") {
  Origins origins;
  const Label hidden{.content = origins.make_private("hidden")};
  const auto has_it = [](const Label& label) { return label.content.matters(); };
  const Value under = numbers(0, 100).under(hidden);
  CHECK(has_it(Edits::slice(under, 3, 3).label()));
  CHECK(has_it(Edits::concat(numbers(0, 50), under).part(70).label()));
  CHECK(has_it(Edits::with(Value::object({}, {}, hidden), "a", Value()).label()));
  const Value inside =
      Edits::concat(Edits::concat(numbers(0, 50), Value::array({Value::scalar(1, hidden)})), numbers(0, 50));
  CHECK(has_it(inside.whole_label()));
  CHECK(has_it(Edits::slice(inside, 40, 60).whole_label()));
  CHECK_FALSE(has_it(Edits::slice(inside, 0, 50).whole_label()));
}

std::string request(const std::vector<Value>& inputs, Shown& shown) {
  return Excerpts(inputs, shown, nullptr).request(R"({"code":""})");
}

TEST_CASE("a realm is shown an array's ends, and the items that its other inputs name") {
  Shown shown;
  CHECK(request({numbers(0, 10'000), Value::scalar(77)}, shown) ==
        R"({"inputs":[{"$":"excerpt","v":[0,[0],77,[77],9999,[9999]],"type":"Array","count":10000},77],)"
        R"("tags":true,"code":""})");
}

TEST_CASE("a reply stands if its guesses were right, and if no hidden part holds what it changed") {
  const Value list = numbers(0, 100);
  const std::vector inputs{list, list.bare_part(40)};
  const auto shown_after = [&](const char* reply) {
    Shown shown;
    Excerpts wire(inputs, shown, nullptr);
    (void)wire.request("{}");
    return wire.widen(parse_json(reply).as_object()) ? shown.parts.at(list.identity())
                                                     : std::set<std::size_t>();
  };
  CHECK(shown_after(R"({"guessed":[[0,100]],"changed":[0,1]})").empty());
  CHECK(shown_after(R"({"guessed":[[0,5]]})") == std::set<std::size_t>{0, 5, 99});
  CHECK(shown_after(R"({"changed":[3]})") == std::set<std::size_t>{0, 40, 99});
}

TEST_CASE("an edit of what is no excerpt, or past its end, is malformed") {
  const std::vector inputs{numbers(0, 100), Value::array({})};
  for (const char* reply : {R"({"$":"joined","v":[{"of":0,"from":0,"to":101}]})",
                            R"({"$":"joined","v":[{"of":0,"from":2,"to":1}]})",
                            R"({"$":"joined","v":[{"of":3,"from":0,"to":0}]})",
                            R"({"$":"edited","of":0,"drop":[],"v":["a",1]})"}) {
    Shown shown;
    Excerpts wire(inputs, shown, nullptr);
    (void)wire.request("{}");
    CHECK_THROWS_AS((void)wire.read(parse_json(reply)), Error);
  }
}

TEST_CASE("a computation over an array fails only if it needs an item that is gone") {
  const std::string list = "const list = [run('skipped', {}), 'a', run('skipped', {}), 'b', { c: 3 }];";
  CHECK(outcome(list + "return [list.at(-1), list.slice(-2), list.findLast(x => x === 'b'), list.at(1)];") ==
        R"(0 [{"c":3},["b",{"c":3}],"b","a"])");
  for (const char* use :
       {"list.at(0)", "list.join()", "list.slice(-3)", "list.includes(undefined)", "({ list })"}) {
    INFO(std::string(use));
    CHECK(outcome(list + "return " + use).starts_with(R"(0 "RESULT_GONE")"));
  }
}

TEST_CASE("a change through a name that was not traced is refused when the part is next looked at") {
  const std::string plan =
      "const rows = Array.from({ length: 60 }, (_, id) => ({ id })), row = [rows[30]].flat(0).reduce((_, x) "
      "=> Object(x), 0);"
      "let sum = 0; for (const n of [1, 2, 3]) { run('send', {}); if (n == 2) row.id = -1; sum += rows.at(n "
      "* 10).id; }";
  CHECK(outcome(plan).starts_with(R"(3 "PLAN_UNSUPPORTED")"));
}

TEST_CASE("a plan that is bound to pass the limit on commands makes no more calls") {
  const std::string found = outcome(
      "let text = run('read', {}).join(); run('send', {});"
      "for (let i = 0; i < 200000; i++) { text = text.trim(); if (i < 0) run('send', {}); }");
  CHECK(found.starts_with(R"(0 "LIMIT")"));
  CHECK(found.find("commands (100000)") != std::string::npos);
}

}  // namespace
}  // namespace coatcheck
