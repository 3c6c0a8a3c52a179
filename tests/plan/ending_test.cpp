// A plan gives the answer that it was meant to give, or is refused before it starts.

#include <doctest/doctest.h>

#include "plan/outcome.hpp"

namespace coatcheck {
namespace {

void check_all(std::initializer_list<std::string> plans, const std::string& expected) {
  for (const std::string& plan : plans) {
    INFO(plan);
    CHECK(outcome(plan) == expected);
  }
}

std::string with_main() {
  return "async function main() { run('send', {}); return run('read', {}).length; }\n";
}

TEST_CASE("a plan that is one function is called") {
  const std::string body = "{ run('send', {}); return run('read', {}).length; }";
  check_all({"async () => " + body, "() => " + body + ";", "(async function () " + body + ")",
             "(async function () " + body + ") // the plan", "function count(all = true) " + body,
             "const n = 1; const plan = async () => " + body, "'use strict';\n" + with_main(),
             with_main() + "function unused() {}", "async () => { " + with_main() + "main(); }",
             "() => { run('send', {}); const rows = run('read', {}); rows.length }"},
            "1 3");
}

TEST_CASE("the value of main() is the answer") {
  for (const char* end :
       {"main();", "await main()", "void main();", "main().then(console.log);", "console.log(await main());",
        "main().then(n => console.log(n)).catch(e => { console.error('Failed:', e); });",
        "main().catch(console.error)", "const result = await main()", "let result; result = main();",
        "try { await main(); } catch (e) { console.error(e); }", "(async () => { return await main(); })();",
        "!async function () { return main(); }()", "(async () => { console.log(await main()); })();",
        "main();\nfunction helper() {}"}) {
    check_all({with_main() + end}, "1 3");
  }
}

TEST_CASE("the last expression is the answer") {
  check_all({"run('read', {}).length", "const rows = run('read', {})\nrows.length // how many", "1 + 2;",
             "const rows = run('read', {}); if (rows.length) { rows.at(-1); } else 0;",
             "const count = run('read', {}).length;"},
            "0 3");
  check_all({"const n = 3;\n{ n }", "const m = 3\n{ n: m }", "({ n: 3 })"}, R"(0 {"n":3})");
}

TEST_CASE("what a plan prints is its answer, unless it returns one") {
  check_all({"console.log(run('read', {}))", "const a = run('read', {}); console.table(a); a.pop();",
             "console.log('Reading'); return run('read', {});", "console.log(new Set(run('read', {})));"},
            "0 [1,2,3]");
  check_all({"for (const n of run('read', {})) console.log('Row', { n });"},
            R"(0 "Row {\"n\":1}\nRow {\"n\":2}\nRow {\"n\":3}")");
  check_all({"for (const n of run('read', {})) { run('send', { n }); console.log(n); }"}, R"(3 "1\n2\n3")");
  check_all(
      {"'use strict'\nconst a = run('read', {}); if (a.length) { console.log('some'); return; } return;",
       "const a = run('read', {}); if (!a.length) return 'none'; console.log('some');",
       "const a = run('read', {}); if (a.length) return 'some'; console.log('none');"},
      R"(0 "some")");
}

TEST_CASE("a plan that only makes effects has no answer") {
  check_all({"run('send', {})", "await run('send', {});", "const sent = run('send', {});",
             "run('send', {}); return;", "await Promise.all([1].map(async n => run('send', { n })));",
             "const go = () => run('send', {}); go();", "function main() { run('send', {}); } main();",
             "run('read', {}).length && run('send', {});", "const all = []; all.push(run('send', {}));",
             "function unused() {} run('send', {});",
             "run('send', {}); if (!run('read', {})) console.log('none');"},
            "1 null");
}

TEST_CASE("a failure that main() only prints is a failure") {
  CHECK(outcome("async function main() { return run('fail', {}); } main().catch(console.error);")
            .starts_with(R"(0 "TOOL_FAILED")"));
}

TEST_CASE("a function with no name is no statement") {
  CHECK(outcome("async function () { return run('send', {}); } // x").starts_with(R"(0 "PLAN_SYNTAX")"));
}

TEST_CASE("where it is not clear what was meant, nothing runs") {
  for (const auto& [plan, advice] : std::initializer_list<std::pair<std::string, const char*>>{
           {"async ({ tools }) => run('send', {})", "as the plan itself"},
           {"function main(name) { return run('send', { name }); }", "as the plan itself"},
           {"const a = () => run('send', {}); const b = () => run('read', {});", "Nothing calls `b`"},
           {"const sent = run('send', {}); function count() { return 1; }", "Nothing calls `count`"},
           {with_main() + "return 'Sent';", "Nothing calls `main`"},
           {with_main() + "await main(); console.log('Finished');", "drops what main() returns"},
           {"export default " + with_main(), "statements directly"},
       }) {
    const std::string found = outcome(plan);
    INFO(plan, " gave ", found);
    CHECK(found.starts_with(R"(0 "PLAN_UNSUPPORTED")"));
    CHECK(found.find(advice) != std::string::npos);
  }
}

}  // namespace
}  // namespace coatcheck
