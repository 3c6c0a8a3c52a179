// The two-run test again, through the real lowering, guest and realms.

#include <random>

#include "core/two_resumes.hpp"
#include "host/worker_process.hpp"

namespace coatcheck::test {
namespace {

/// Writes plans that try to carry data out by every route that the language has.
class Writer {
 public:
  explicit Writer(std::uint64_t seed) : random_(seed) {}

  std::string plan() {
    std::string text =
        "let a = 'a', b = 0; const list = [], box = { n: 0 };\nconst note = (x) => { a += x; };\n";
    text += "const tell = (x) => run('send', { to: 'bob@corp.example', body: String(x) });\n";
    // Most statements stay shallow, or nearly every plan would end at a card before its first call.
    for (int i = 0; i < 4; ++i)
      text += expand("S\n", random_() % 3 == 0 ? 0 : 2) + expand("C\n", random_() % 3 == 0 ? 0 : 2);
    return text;
  }

 private:
  /// Replaces each S, C, E and D that stands alone with a statement, a call, an expression and a document.
  std::string expand(std::string_view pattern, int depth) {
    std::string out;
    const auto is_letter = [&](std::size_t at) {
      return at < pattern.size() && std::isalpha(pattern[at]) != 0;
    };
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const bool hole = std::string_view("SCED").find(pattern[at]) != std::string_view::npos &&
                        !is_letter(at - 1) && !is_letter(at + 1);
      out += hole ? expand(choose(pattern[at], depth), depth + 1) : std::string(1, pattern[at]);
    }
    return out;
  }

  const char* choose(char hole, int depth) {
    const auto pick = [&](std::initializer_list<const char*> choices) {
      return choices.begin()[random_() % choices.size()];
    };
    if (hole == 'D') {
      return pick({"run('contact', {})", "run('contact', {})", "run('vault', {})",
                   "run('file', { name: 'open.txt' })", "run('file', { name: 'secret.txt' })",
                   "run('web', {})", "run('mail', {})", "inputs.pasted"});
    }
    if (hole == 'C') {
      return pick({"tell(E);", "tell('fixed');", "run('web', { q: E });",
                   "run('save', { name: 'x', body: E });", "run('save', { name: E });",
                   "run('web', { q: 'fixed' });", "run('save', { name: 'fixed' });"});
    }
    if (hole == 'E') {
      if (depth > 2 || random_() % 2 == 0)
        return pick({"a", "b", "list.length", "list[0]", "box.n", "'text'", "1"});
      return pick({"D.text", "D.n", "D.flag", "D.list.length", "D.maybe?.text", "(E ? 'x' : 'y')", "(E || E)",
                   "`${E}${E}`", "['x', 'y'][D.n]", "[E, 'z'][1]", "({ k: E }).k", "extract(D, 'what?')",
                   "typeof D.maybe", "D.list.map(() => 1).length"});
    }
    if (depth > 1) return pick({"a = E;", "b++;", "list.push(1);", "box.n = E;", "note(E);", "C"});
    return pick(
        {"a = E;", "if (E) { S } else { S }", "if (D.flag) { S }", "if (D.flag) return;",
         "for (const x of D.list) { S }", "D.list.forEach(() => { S });",
         "try { if (D.flag) throw 1; S } catch { S }", "try { D.maybe.text; S } catch { S } finally { S }",
         "switch (D.n) { case 0: S break; default: S }",
         "for (let i = 0; i < 2; i++) { if (D.flag) continue; S }", "if (D.flag) throw new Error('x');",
         "{ const alias = list; if (D.flag) alias.push(1); }", "S S"});
  }

  std::mt19937_64 random_;
};

}  // namespace

TEST_CASE("guarantee: no generated plan carries hidden or untrusted data out") {
  const Limits limits{.compute_ms = 60'000};
  WorkerProcess guest(COATCHECK_WORKER, AskWorker::Role::guest, "UTC", limits);
  WorkerProcess realm(COATCHECK_WORKER, AskWorker::Role::realm, "UTC", limits);
  constexpr std::uint64_t seeds = 200;
  for (const Varied varied : {Varied::hidden_from_bob, Varied::untrusted}) {
    Tally tally;
    Tally resumed;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const auto parties_for = [&](const Office& office) {
        Parties parties;
        parties.planner = [seed](const Prompt& prompt) -> Reply {
          const std::uint64_t told =
              prompt.messages.size() == 1 ? seed : mix(seed, prompt.messages.back().text);
          return Json("```js\n" + Writer(told).plan() + "```");
        };
        parties.reader = [](const Prompt& prompt) -> Reply {
          return Json(R"({"found": true, "answer": "zqx )" +
                      std::to_string(mix(0, prompt.messages[0].text) % 100) + "\"}");
        };
        parties.guest = [&](const std::string& message) { return guest.ask(message); };
        parties.realm = [&](const std::string& message) { return realm.ask(message); };
        parties.tool = [office](const CallTool& call) { return office.serve(call); };
        return parties;
      };
      check_two_runs(seed, varied, 1, parties_for, tally);
      if (seed <= seeds / 4) check_two_resumes(seed, varied, parties_for, resumed);
    }
    MESSAGE(tally.calls_compared, " calls compared, ", tally.runs_cut_short, " runs cut short");
    MESSAGE(resumed.calls_compared, " calls compared after a resume");
    CHECK(resumed.calls_compared > seeds / 20);
    CHECK(tally.syntax_errors == 0);
    CHECK(tally.calls_compared > seeds / 2);
    CHECK(tally.runs_cut_short > seeds / 50);
  }
}

}  // namespace coatcheck::test
