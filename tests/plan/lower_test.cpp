#include "plan/lower.hpp"

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>

#include "plan/start.hpp"

namespace coatcheck::plan {
namespace {

Json lowered(std::string_view plan) { return parse_json(lower_message(start_message(plan))); }

/// "STATUS line: message", or "accepted".
std::string verdict(std::string_view plan) {
  const Json reply = lowered(plan);
  const Json* refusal = reply.as_object().if_contains("refused");
  if (refusal == nullptr) return "accepted";
  return std::string(refusal->at("status").as_string()) + " " + to_text(refusal->at("line")) + ": " +
         std::string(refusal->at("message").as_string());
}

/// `code`, put on line 2, is refused there with `advice`.
void check_refused(const std::string& status, const std::string& code, const std::string& advice) {
  const std::string found = verdict("let a = [1], b;\n" + code + "\nreturn a;");
  INFO(code, " gave ", found);
  CHECK(found.starts_with(status + " 2: "));
  CHECK(found.find(advice) != std::string::npos);
}

std::string repeat(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST_CASE("what would differ from Node is refused with its line and a way to write it") {
  for (const auto& [code, advice] : std::initializer_list<std::pair<const char*, const char*>>{
           {"new Intl.NumberFormat();", "toLocaleString"},
           {"globalThis.x = 1;", "Use variables"},
           {"eval('1');", "JSON.parse"},
           {"new Function('return 1');", "JSON.parse"},
           {"fetch('https://a.example');", "run()"},
           {"await new Promise(done => done());", "in order"},
           {"await Promise.race(a);", "loop"},
           {"Array.prototype.last = 1;", "Built-ins cannot be changed"},
           {"Math.round = b;", "Built-ins cannot be changed"},
           {"const M = Math;", "where it is used"},
           {"Object.assign(Math, a);", "where it is used"},
           {"a.__proto__.x = 1;", "helper function"},
           {"Object.defineProperty(a, 'x', {});", "plain objects"},
           {"class A {}", "plain objects"},
           {"import x from 'x';", "run()"},
           {"with (a) b;", "name before each member"},
           {"function f() { return arguments; }", "(...args)"},
           {"b = this;", "as an argument"},
           {"b = { f: x => run('read', x) };", "helper"},
           {"b = { f() {} };", "helper"},
           {"if (b) { function f() {} } b = typeof f;", "const or let"},
           {"const c = 1; c = 2;", "let"},
           {"total += 1;", "const or let"},
           {"if (b) late = 1; b = late;", "const or let"},
           {"read({});", "run(\"read\""},
           {"run(b, {});", "string literal"},
           {"run(`re${b}`, {});", "string literal"},
           {"a.map(run);", "Wrap it"},
           {"a.map(delegate);", "Wrap it"},
           {"delegate(a, 'Do it.').then(x => x);", "try/catch"},
           {"run('read', {}).then(x => x);", "try/catch"},
           {"a.sort((x, y) => run('read', { x, y }));", "for…of"},
           {"function* g() { yield run('read', {}); } b = g();", "[...generator()]"},
           {"function* g() { try { yield run('read', {}); } finally {} }", "after the `try`"},
           {"async function* g() { yield 1; } for (b of g());", "for await"},
           {"for (b of a.values().map(x => x)) run('read', b);", "[...iterator]"},
           {"for (const x of a) { run('read', x); a.delete(x); a.add(x); }", "[...a]"},
           {"const $$ = 1;", "Rename"},
           {"function f() { 'use strict'; }", "Remove"},
       }) {
    check_refused("PLAN_UNSUPPORTED", code, advice);
  }
}

TEST_CASE("an unknown tool is refused before the plan starts, also where it is never reached") {
  check_refused("UNKNOWN_TOOL", "if (false) run('sned', {});", "'sned'");
}

TEST_CASE("a syntax error names its line") {
  check_refused("PLAN_SYNTAX", "b = a +* 2;", "JavaScript");
  check_refused("PLAN_SYNTAX", "const c: number = 1;", "JavaScript");
  check_refused("PLAN_SYNTAX", "b = <b>x</b>;", "JavaScript");
  check_refused("PLAN_SYNTAX", "a.forEach(x => { continue; });", "use `return`");
  check_refused("PLAN_SYNTAX", "a.map(x => await run('read', x));", "not async");
  CHECK(verdict("const a = 1;\n\nrun('send', { to: ").starts_with("PLAN_SYNTAX 3"));
  CHECK(verdict("}); (function () {").starts_with("PLAN_SYNTAX 1"));
}

TEST_CASE("a plan's own names may shadow the globals") {
  CHECK(verdict("const run = x => x, Intl = 1, fetch = 2; return run(Intl + fetch);") == "accepted");
  CHECK(verdict("return [typeof fetch, typeof process];") == "accepted");
}

TEST_CASE("a plan as editors save it is read like a clean one") {
  CHECK(verdict("\xEF\xBB\xBF"
                "const größe = `a\r\nb`;\r\nreturn größe;\r\n") == "accepted");
  CHECK(verdict("1;\r\n2;\r3;\neval('');").starts_with("PLAN_UNSUPPORTED 4"));
  CHECK(verdict("") == "accepted");
  CHECK(verdict("// nothing") == "accepted");
  CHECK(verdict(std::string("return 1;\0", 10) + "x").starts_with("PLAN_SYNTAX"));
}

TEST_CASE("the script to check has the plan's lines") {
  CHECK(lowered("let a;\nlet a;").at("check").at(0) == "(async function(){let a;\nlet a;\n})");
}

TEST_CASE("deep nesting meets a limit") {
  for (const auto& [open, close] : std::initializer_list<std::pair<const char*, const char*>>{
           {"[", "]"}, {"(", ")"}, {"String(", ")"}, {"`${", "}`"}, {"{a:", "}"}}) {
    INFO(open);
    CHECK(verdict("return " + repeat(open, 199) + "1" + repeat(close, 199)) == "accepted");
    CHECK(verdict("return " + repeat(open, 201) + "1" + repeat(close, 201)).starts_with("LIMIT 1"));
    CHECK(verdict("return " + repeat(open, 8000) + "1" + repeat(close, 8000)).starts_with("LIMIT 1"));
  }
  for (const char* link : {"!", "1+", "x=>", "if(1)", "1?1:"}) {
    INFO(link);
    CHECK(verdict(repeat(link, 10000) + "1").find("plan_depth") != std::string::npos);
  }
}

TEST_CASE("the program grows in line with the plan") {
  const auto helpers = [](int count) {
    std::string plan = "const f0 = x => x;";
    for (int i = 1; i < count; ++i) {
      const std::string name = "f" + std::to_string(i);
      plan.append("const ").append(name).append(" = x => f").append(std::to_string(i - 1));
      plan.append("(x); run('send', { x: ").append(name).append("(1) });");
    }
    return plan;
  };
  const auto branches = [](int count) {
    return "let a = 1;" + repeat("if (a === 2) a = a ? 1 : 2; else ", count) + "a++;";
  };
  for (const auto& make : std::initializer_list<std::function<std::string(int)>>{helpers, branches}) {
    const auto size = [&](int count) { return lowered(make(count)).at("program").as_string().size(); };
    CHECK(size(300) < 12 * size(30));
  }
}

TEST_CASE("a long plan is split into functions, which the engine compiles one by one") {
  const Json reply = lowered("let n = run('read', {});" + repeat("if (n) n++;", 2000));
  const std::string_view program = reply.at("program").as_string();
  CHECK(program.size() - program.rfind("function*") < 20'000);
}

TEST_CASE("a malformed start message is an error") {
  CHECK_THROWS_AS((void)lower_message("{}"), Error);
  CHECK_THROWS_AS((void)lower_message("["), Error);
}

TEST_CASE("the fuzzer's seeds and findings are refused or lowered") {
  for (const auto& entry : std::filesystem::directory_iterator("tests/fuzz/plan")) {
    std::ostringstream plan;
    plan << std::ifstream(entry.path()).rdbuf();
    INFO(entry.path().string(), " gave ", verdict(plan.str()));
    CHECK((verdict(plan.str()) == "accepted") != entry.path().filename().string().starts_with("refused"));
  }
}

}  // namespace
}  // namespace coatcheck::plan
