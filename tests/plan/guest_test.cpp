// Which commands the guest sends, and so which labels meet. tests/differential checks what they mean.

#include <doctest/doctest.h>

#include <algorithm>
#include <deque>

#include "plan/start.hpp"
#include "worker/role.hpp"

namespace coatcheck::plan {
namespace {

constexpr std::size_t most_commands = 20'000;

struct Trace {
  JsonArray commands;
  int batches = 0;
  std::string limit;

  /// The operations, parted by spaces.
  [[nodiscard]] std::string ops() const {
    std::string all;
    for (const Json& command : commands) all.append(all.empty() ? "" : " ").append(command.at(0).as_string());
    return all;
  }

  [[nodiscard]] long count(std::string_view op) const {
    return std::ranges::count_if(commands,
                                 [&](const Json& command) { return command.at(0).as_string() == op; });
  }

  /// The operands of the last such command.
  [[nodiscard]] std::string last(std::string_view op, std::size_t skip = 0) const {
    const auto found = std::find_if(commands.rbegin(), commands.rend(),
                                    [&](const Json& command) { return command.at(0).as_string() == op; });
    REQUIRE(found != commands.rend());
    return to_text(JsonArray(found->as_array().begin() + 4 + skip, found->as_array().end()));
  }
};

/// Plays the core: gives the `replies` in turn, and then true.
Trace trace(std::string_view plan, std::deque<Json> replies = {}, const JsonArray& earlier = {},
            int first = 0) {
  static const auto guest = worker::make_guest(std::size_t{256} << 20);
  Trace trace;
  for (std::string message = start_message(plan, earlier, first); trace.commands.size() < most_commands;) {
    const JsonObject reply = parse_json(guest->reply(message)).as_object();
    if (const Json* limit = reply.if_contains("limit")) {
      trace.limit = limit->as_string();
      break;
    }
    REQUIRE_MESSAGE(reply.contains("commands"), to_text(reply));
    ++trace.batches;
    JsonArray told;
    for (const Json& command : reply.at("commands").as_array()) {
      trace.commands.push_back(command);
      const Json& op = command.at(0);
      if (op == "return" || op == "throw" || op == "unsupported") return trace;
      if (op != "test" && op != "count" && !command.at(3).as_bool()) continue;
      told.push_back(replies.empty() ? Json(true) : replies.front());
      if (!replies.empty()) replies.pop_front();
    }
    message = to_text(JsonObject{{"replies", told}});
  }
  return trace;
}

/// The plan after `const a = run(…), b = run(…)`, whose tickets are 0 and 1.
Trace after_reads(const std::string& plan, std::deque<Json> replies = {}) {
  return trace("const a = run('read', {}), b = run('read', {});\n" + plan, std::move(replies));
}

JsonObject attempt(std::string_view plan, int done, const JsonArray& replies = {}, int first = 0) {
  return {{"plan", plan}, {"first", first}, {"done", done}, {"replies", replies}};
}

TEST_CASE("a straight plan is one batch, and each command has its position") {
  const Trace sent = trace("const a = run('read', { n: 1 });\n  run('send', { to: a.x, n: 2 });");
  CHECK(sent.batches == 1);
  CHECK(
      to_text(sent.commands) ==
      R"([["run",1,11,false,"read",[{"n":1}]],["get",2,21,false,0,["x"]],["build",2,3,false,{"to":1,"n":[2]}],)"
      R"(["run",2,3,false,"send",2],["return",2,3,false,[{"$":"undefined"}]]])");
}

TEST_CASE("a computation gets the narrowest inputs") {
  const auto inputs = [](const std::string& plan) { return after_reads(plan).last("compute", 1); };
  CHECK(inputs("return a.x.y.trim() + b[0];") == R"([[[0,"x","y"],[1,0]],false])");
  CHECK(inputs("const i = 2; return `${a.rows[i].x}`;") == R"([[[0,"rows",2,"x"]],false])");
  CHECK(inputs("return a?.x?.y;") == R"([[[0,"x","y"]],false])");
  CHECK(inputs("const both = { a, b }; return both.a.x.trim();") == R"([[[0,"x"]],false])");
  CHECK(inputs("const name = () => a.x; return name();") == R"([[[0,"x"]],false])");
  CHECK(inputs("const plain = /x/; return plain.test(a.x);") == R"([[[2],[0,"x"]],false])");
  CHECK(inputs("const short = true; return short ? a.x.trim() : b.x;") == R"([[[0,"x"]],false])");
}

TEST_CASE("parts keep their labels in what the plan puts together") {
  CHECK(after_reads("const list = []; list.push(a); list.push(b); return list;").last("build") == "[[0,1]]");
  CHECK(after_reads("const o = { a }; o.b = b; return { ...o, c: 1 };").last("build") ==
        R"([{"a":0,"b":1,"c":[1]}])");
  CHECK(trace("return [1, 2].map(n => run('read', { n }));").ops() == "run run build return");
  CHECK(trace("const [a, b] = await Promise.all([run('read', {}), run('read', {})]); return b;").ops() ==
        "run run return");
}

TEST_CASE("the guest asks only about what decides a call") {
  for (const char* plan : {
           "run('send', { x: a.x ? 1 : 2 });",
           "let x = 1; if (a.x) x = 2; run('send', { x });",
           "for (const row of run('read', {}).rows) if (row.x) b.n++;",
           "if (a.x) throw new Error('x'); run('send', {});",
           "if (a.x) return 1; return 2;",
           "function f() { const c = run('read', {}); if (!c.x) return 0; const d = c.x; return d } f(); f()",
           "for (const n of [1, 2]) { const c = run('read', { n }); if (!c.x) continue; b.n++; }",
           "return [1, 2].filter(n => run('read', { n }).ok);",
           "const { x = 1 } = a, [y] = b; run('send', { x, y });",
           "try { JSON.parse(a.x); } catch {} run('send', {});",
       }) {
    INFO(plan);
    const Trace sent = after_reads(plan);
    CHECK(sent.batches == 1);
    CHECK(sent.count("return") == 1);
  }
  CHECK(after_reads("if (a.x) return 1; run('send', {});", {false}).ops() == "run run get test run return");
  CHECK(after_reads("a.x && run('send', {});", {false}).ops() == "run run get test return");
  CHECK(after_reads("for (const x of a) run('send', x);", {2}).ops() ==
        "run run count get run get run return");
}

TEST_CASE("a delegate gets its documents, its task and its options") {
  CHECK(to_text(after_reads("return delegate(a, 'Do it.');").commands[2]) ==
        R"(["delegate",2,8,false,0,["Do it."],null])");
  const Trace sent =
      after_reads("try { delegate([a], b, { tools: ['read'] }); } catch { return 1; }", {false});
  CHECK(sent.last("delegate") == "[2,1,4]");
  CHECK(sent.last("build") == R"([{"tools":3}])");
  CHECK(sent.last("return") == "[[1]]");
  CHECK(trace("const delegate = 1; return delegate;").ops() == "return");
}

TEST_CASE("calls that do not need each other's results go out in one batch, after one count") {
  for (const char* plan : {
           "return a.map(x => extract(x, 'q'));",
           "return a.flatMap(x => extract(x, 'q'));",
           "return a.map(x => ({ ...x, topic: extract(x.body, 'q').trim() })).filter(x => x.topic);",
           "return await Promise.all(a.map(async x => { const y = await extract(x, 'q'); return y.z; }));",
           "const all = []; for (const x of a) all.push(extract(x, 'q')); return all;",
           "const all = []; for (const x of a) all.push(...extract(x, 'q')); return all;",
           "const all = []; a.forEach(x => { if (extract(x, 'q').yes) all.push(x); }); return all;",
           "const all = []; for (let i = 0; i < a.length; i++) all[i] = extract(a[i], 'q'); return all;",
           "let all = []; for (const x of a) all = all.concat(extract(x, 'q')); return all;",
           "let sum = 0; for (const x of a) { const { n = 0 } = extract(x, 'q'); sum += n; } return sum;",
           "const by = {}; for (const x of a) (by[extract(x, 'q')] ?\?= []).push(x); return by;",
           "const by = new Map(); for (const [i, x] of a.entries()) by.set(i, extract(x, 'q')); return by;",
           "for (const x of a) x.topic = extract(x.body, 'q'); return a;",
       }) {
    INFO(std::string(plan));
    const std::string ops = after_reads(plan, {3, 3}).ops();
    const std::string calls = ops.substr(ops.find("extract"), ops.rfind("extract") - ops.find("extract"));
    CHECK(after_reads(plan, {3, 3}).count("extract") == 3);
    CHECK(calls.find("count") == std::string::npos);
    CHECK(calls.find("test") == std::string::npos);
  }
}

TEST_CASE("a last call is the answer if it is a read or a question") {
  CHECK(trace("run('read', {});").last("return") == "[0]");
  CHECK(trace("extract('a', 'b');").last("return") == "[0]");
  CHECK(trace("run('send', {});").last("return") == R"([[{"$":"undefined"}]])");
}

TEST_CASE("only a command that can fail is declared as inside a try") {
  const Trace sent = after_reads("try { run('send', { a }); } catch (error) { return error; }", {false});
  CHECK(sent.ops() == "run run build run return");
  CHECK(sent.commands[2].at(3) == false);
  CHECK(sent.commands[3].at(3) == true);
  CHECK(sent.last("return") == "[3]");
}

TEST_CASE("a loop over the plan's own numbers needs no realm and no reply") {
  const Trace sent = trace(
      "let odd = 0; for (let i = 0; i < 1000; i++) { if (i % 2) odd++; run('read', { q: 'page ' + i }); } "
      "return odd;");
  CHECK(sent.batches == 1);
  CHECK(sent.commands.size() == 1001);
  CHECK(sent.last("run") == R"(["read",[{"q":"page 999"}]])");
  CHECK(sent.last("return") == "[[500]]");
}

TEST_CASE("a sum has the code that the protocol fixes") {
  CHECK(after_reads("return a.x + '-' + b;").last("compute") ==
        R"x(["$=>$(0)+$(1)+$(2)",[[0,"x"],[["-"]],[1]],false])x");
  CHECK(after_reads("let n = 1; n += a.x;").last("compute") == R"x(["$=>$(0)+$(1)",[[[1]],[0,"x"]],false])x");
  CHECK(after_reads("return `Total: ${a.x}`;").last("compute") ==
        R"x(["$=>`${$(0)}${$(1)}`",[[["Total: "]],[0,"x"]],false])x");
  CHECK(after_reads("return a.x + (b.x + b.y);").last("compute").find("$=>$(0)+") == std::string::npos);
}

TEST_CASE("the clock and chance are left to a realm") {
  CHECK(trace("return Math.random();").ops() == "compute return");
  CHECK(trace("return Date.now() + 1;").ops() == "compute return");
}

TEST_CASE("an index loop counts its array once") {
  CHECK(after_reads("for (let i = 0; i < a.length; i++) run('send', a[i]);", {2}).ops() ==
        "run run count get run get run return");
}

TEST_CASE("a list that grows under a condition does not go through a realm each time") {
  const Trace sent = trace(
      "const found = []; for (const n of [1, 2]) { const r = run('read', { n }); if (r.ok) found.push(r.x); "
      "} return found;");
  CHECK(sent.ops() == "run compute run compute build compute return");
  CHECK(to_text(sent.commands[3].at(5)) == R"([[2,"ok"],[2,"x"]])");
}

TEST_CASE("what only grows in a loop stays out of its computations") {
  for (const char* step :
       {"o[r.id] = r;", "if (r.ok) o[r.id] = r;", "m.set(r.id, r);", "if (r.ok) s.add(r.id);",
        "r.ok && parts.list.push(r);", "r.items.forEach(x => parts.list.push(x));", "note(r);",
        "text += r.id;", "if (r.ok) text += r.id;"}) {
    INFO(std::string(step));
    const Trace sent = trace(
        "const o = {}, m = new Map(), s = new Set(), parts = { list: [] }, note = x => parts.list.push(x);"
        "let text = '#'; for (let n = 0; n < 3; n++) { const r = run('read', { n }); " +
        std::string(step) + " }");
    CHECK(sent.count("compute") == 3);
    for (const Json& command : sent.commands) {
      if (command.at(0) != "compute") continue;
      for (const Json& input : command.at(5).as_array()) {
        if (input.at(0).is_array()) continue;
        const Json& maker = sent.commands.at(input.at(0).as_int64()).at(0);
        CHECK((maker == "run" || maker == "get"));
      }
    }
  }
}

TEST_CASE("a counted queue is emptied without a realm") {
  const Trace sent = after_reads("while (a.length) run('send', a.shift());", {3});
  CHECK(sent.ops() == "run run count get get get compute run run run return");
}

TEST_CASE("items that change in a loop go through a realm one by one") {
  const Trace sent = after_reads("for (const row of a) row.x = run('read', {}); return a;", {3});
  CHECK(sent.count("count") == 1);
  CHECK(parse_json(sent.last("compute", 1)).at(0).as_array().size() == 3);  // The row, the key and the value.
  CHECK(parse_json(sent.last("build")).at(0).as_array().size() == 3);
}

TEST_CASE("an endless loop of commands streams them in batches") {
  const Trace sent = trace("while (true) run('read', {});");
  CHECK(sent.commands.size() == most_commands);
  CHECK(sent.batches == 10);
}

TEST_CASE("a loop that is bound to pass the limit on commands meets it before its first round") {
  for (const char* plan :
       {"for (const x of a) { if (!x) continue; run('send', x); }", "a.map(x => run('send', x));"}) {
    const Trace sent = after_reads(plan, {100'000});
    CHECK(sent.ops() == "run run count");
    CHECK(sent.limit == "commands");
  }
  CHECK(after_reads("for (const x of a) if (run('send', x)) break;", {200'000}).count("return") == 1);
  CHECK(after_reads("a.find(x => run('send', x));", {200'000}).count("return") == 1);
}

TEST_CASE("a computation says when it comes round again, and drops the names of earlier rounds") {
  const Trace sent = after_reads(
      "for (const x of a) { const list = b[x.k] ?\?= []; list.push(run('read', {})); }", {50, 50});
  CHECK(parse_json(sent.last("compute", 1)).at(0).as_array().size() == 3);  // The list, the result and `b`.
  CHECK(sent.last("compute", 2) == "[true,true]");
}

TEST_CASE("a list that a loop both grows and reads is not built anew in each round") {
  const auto size = [](int rounds) {
    const char* plan =
        "const all = [{ n: 0 }]; for (const x of a) all.push({ n: all.at(-1).n + run('read', {}) });";
    const Trace sent = after_reads(plan, {rounds});
    REQUIRE(sent.count("return") == 1);
    return to_text(sent.commands).size();
  };
  CHECK(size(990) < 12 * size(99));
}

TEST_CASE("endless recursion meets a limit and runs no catch") {
  const Trace sent = trace(
      "run('read', {}); async function f() { f(); } try { f(); } catch { run('send', {}); } finally { "
      "run('send', {}); }");
  CHECK(sent.ops() == "run");
  CHECK(sent.limit == "depth");
}

TEST_CASE("the next attempt has the variables and helpers as they stood") {
  const JsonArray earlier = {
      attempt("let n = 1; const a = run('read', {}); const again = () => run('read', { n });"
              "try { n = 2; if (a) run('send', {}); } finally { n = 3; } const late = 1;",
              2, {true})};
  const Trace sent = trace("again(); return [a, n];", {}, earlier, 2);
  CHECK(sent.ops() == "run build return");
  CHECK(sent.last("run") == R"(["read",[{"n":2}]])");
  CHECK(sent.last("build") == "[[0,[2]]]");
  CHECK(trace("return late;", {}, earlier, 2).ops() == "compute throw");
  CHECK(trace("const a = 5; return a;", {}, earlier, 2).last("return") == "[[5]]");
}

TEST_CASE("a variable outlives an attempt that failed to declare it anew") {
  const JsonArray earlier = {attempt("const a = run('read', {}); a.x;", 1),
                             attempt("const a = run('read', {});", 0, {}, 1)};
  CHECK(trace("return a;", {}, earlier, 1).last("return") == "[0]");
}

TEST_CASE("the replay of a plan that spun without a command ends") {
  const JsonArray earlier = {
      attempt("const a = run('read', {}); for (let i = 0; ; i++) if (i < 0) run('send', {});", 1)};
  CHECK(trace("return a;", {}, earlier, 1).last("return") == "[0]");
}

TEST_CASE("a long stretch without a command replays in full") {
  const char* plan = "let n = 0; while (n < 30000) { n++; if (n < 0) run('send', {}); } run('read', {});";
  const int done = static_cast<int>(trace(plan).count("put"));
  CHECK(done > 0);
  CHECK(trace("return n;", {}, {attempt(plan, done)}, done).last("return") == "[[30000]]");
}

}  // namespace
}  // namespace coatcheck::plan
