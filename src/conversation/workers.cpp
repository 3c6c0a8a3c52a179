#include "conversation/workers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/digest.hpp"
#include "conversation/excerpts.hpp"
#include "conversation/schema.hpp"

namespace coatcheck {
namespace {

bool is_sum(std::string_view code, std::size_t terms) {
  std::string sum = "$=>$(0)";
  for (std::size_t i = 1; i < terms; ++i) sum += "+$(" + std::to_string(i) + ")";
  return terms > 0 && code == sum;
}

/// Spares the commonest computation its trip to a realm: `+` over strings alone, or numbers alone.
std::optional<Json> plain_sum(const Computation& computation, std::string_view code) {
  if (!is_sum(code, computation.inputs.size())) return std::nullopt;
  const auto followed = [](const Json& path) { return path.get_array().empty(); };
  if (!std::ranges::all_of(computation.paths, followed)) return std::nullopt;
  const auto all_are = [&](auto is_kind) {
    return std::ranges::all_of(computation.inputs, [&](const Value& term) {
      return term.type() == Value::Type::scalar && (term.json().*is_kind)();
    });
  };
  if (all_are(&Json::is_string)) {
    boost::json::string text;
    text.reserve(computation.bytes);
    for (const Value& term : computation.inputs) text.append(term.json().get_string());
    return Json(std::move(text));
  }
  if (!all_are(&Json::is_number)) return std::nullopt;
  double sum = -0.0;
  for (const Value& term : computation.inputs) sum += term.json().to_number<double>();
  const bool whole = sum == std::trunc(sum) && std::abs(sum) < 0x1p53 && !(sum == 0 && std::signbit(sum));
  return whole ? Json(static_cast<std::int64_t>(sum)) : Json(sum);
}

constexpr const char* match_patterns =
    R"(($) => $(0).map(([pattern, text]) => new RegExp(pattern, "u").test(text)))";

/// After so many realms for one computation, the next gets all. Only parts that are gone can take it further.
constexpr std::size_t rounds_with_excerpts = 4;
constexpr std::size_t most_rounds = 8;
constexpr std::size_t scout_ms = 250;

Task<JsonObject> ask_realm(Walk& walk, std::string message, Preload* preload, std::size_t round) {
  constexpr auto realm = AskWorker::Role::realm;
  if (preload == nullptr) co_return co_await ask_worker(walk, realm, std::move(message), round);
  if (std::exchange(preload->sent, true)) {
    std::string by_name = preload->name + "\n\n" + message;
    JsonObject reply = co_await ask_worker(walk, realm, std::move(by_name), round);
    if (!reply.contains("lost")) co_return reply;
  }
  std::string in_full = preload->name + '\n' + preload->text + '\n' + message;
  co_return co_await ask_worker(walk, realm, std::move(in_full), round);
}

}  // namespace

void fail_unsupported(const Json& what) {
  const auto refuse = [](Advice::Literal advice) { fail(Status::plan_unsupported, Advice(advice)); };
  if (what == "function")
    refuse("A function can't be kept in data. Declare it with `const` or `function`, and call it.");
  if (what == "cycle") refuse("An object can't hold itself. Keep an id or an index in its place.");
  if (what == "builtin") {
    refuse(
        R"(That built-in is not available for these values. Use toLocaleString only with "en-US" or "en-GB" and no )"
        "timeZone, or toFixed or toISOString; sort text with sort() alone, and write dates as ISO 8601.");
  }
  fail(Status::plan_unsupported,
       Advice("Keep only plain data, Dates, Maps and Sets in variables. Spread an iterator "
              "into an array, and use an object in place of a class."));
}

JsonObject worker_limits(const Limits& limits) {
  return {{"depth", limits.plan_depth},
          {"commands", limits.commands},
          {"ms", limits.compute_ms},
          {"bytes", limits.compute_bytes}};
}

Task<JsonObject> ask_worker(Walk& walk, AskWorker::Role role, std::string message, std::size_t round) {
  Run& run = walk.run;
  const Limits& limits = run.setup.limits;
  // A worker is deterministic but for its limits and crashes, so only those go into the journal.
  const std::string place = (role == AskWorker::Role::guest ? "guest " : "realm ") +
                            std::to_string(run.commands) + std::string(round, '+');
  const Reply* struck = walk.real() ? run.journal.take("struck", place) : nullptr;
  Reply reply = struck != nullptr ? *struck : Reply();
  if (struck == nullptr) {
    AskWorker request{role, std::move(message)};
    reply = co_await run.channel.ask(std::move(request));
  }
  const auto keep = [&] {
    if (walk.real() && struck == nullptr) run.strike(place, reply);
  };
  if (const Failure* failure = std::get_if<Failure>(&reply)) {
    keep();
    if (!failure->over_limit)
      fail(Status::compute_failed, Advice("The sandbox stopped working."), failure->message);
    fail(Status::limit,
         Advice("The plan went past the limit compute_ms (") + limits.compute_ms + ") or value_bytes (" +
             limits.value_bytes + ").",
         failure->message);
  }
  Json parsed = parse_json(std::get<Json>(reply).as_string());
  if (const Json* limit = parsed.as_object().if_contains("limit")) {
    keep();
    if (*limit == "time") fail_limit("compute_ms", limits.compute_ms);
    if (*limit == "commands") fail_limit("commands", limits.commands);
    if (*limit == "memory") fail_limit("compute_bytes", limits.compute_bytes);
    fail(Status::limit,
         Advice("The plan went past the limit on depth: its calls nest too deeply, or a value does "
                "(value_depth ") +
             limits.value_depth + ").");
  }
  co_return std::move(parsed.get_object());
}

Task<Value> compute(Walk& walk, Computation& computation, std::string_view code, Usage usage) {
  computation.label = computation.label | walk.store.literal;
  const Run& run = walk.run;
  if (std::optional<Json> sum = plain_sum(computation, code)) {
    walk.store.admit(measure(*sum));
    co_return Value::scalar(std::move(*sum)).under(computation.label);
  }
  JsonObject request(8);
  request["code"] = code;
  request["paths"] = std::move(computation.paths);
  request["writes"] = usage.writes;
  request["now"] = run.turn.started_ms;
  const std::string place = ' ' + std::to_string(walk.plan) + ' ' + std::to_string(usage.command);
  request["seed"] = digest(run.setup.key, "random " + run.turn.salt + place).substr(0, 32);
  // The real walk waits for a scout.
  const bool hurried = walk.pace == Walk::Pace::scout;
  Limits limits = run.setup.limits;
  if (hurried) limits.compute_ms = std::min(limits.compute_ms, scout_ms);
  request["limits"] = worker_limits(limits);
  const std::string fields = to_text(std::move(request));

  Shown shown{.everything = !usage.repeated};
  for (std::size_t round = 0; round < most_rounds; ++round) {
    shown.everything |= round >= rounds_with_excerpts;
    const std::shared_ptr<Preload> preload =
        shown.whole.empty() ? nullptr : walk.run.preloads.of(shown.whole, run.setup.key);
    Excerpts wire(computation.inputs, shown, preload.get());
    std::string message = wire.request(fields);
    walk.store.check_written(wire);
    JsonObject reply;
    try {
      reply = co_await ask_realm(walk, std::move(message), preload.get(), round);
    } catch (const Fault& fault) {
      // A wrong guess can lead code astray.
      if (fault.status != Status::limit || hurried || shown.everything || !wire.any()) throw;
      shown.everything = true;
      continue;
    }
    if (wire.widen(reply)) continue;

    if (const Json* what = reply.if_contains("unsupported")) fail_unsupported(*what);
    const bool threw = reply.contains("threw");
    Value value = walk.store.admit(wire, reply.at(threw ? "threw" : "value")).covered_by(computation.label);
    const Json* changed = reply.if_contains("changed");
    if (changed != nullptr && (usage.caught || !threw))
      walk.store.retire(computation, wire, changed->as_array());
    if (threw) throw thrown_by_plan(value);
    co_return value;
  }
  throw Error("a realm asks for what it has");
}

Task<std::optional<std::string>> check_schema(Walk& walk, const Json& schema, const Json& value) {
  Matches matches;
  while (true) {
    std::optional<std::string> complaint = misfit(schema, value, matches);
    JsonArray pairs;
    for (const auto& [pair, answer] : matches) {
      if (!answer) pairs.push_back(JsonArray{pair.first, pair.second});
    }
    if (pairs.empty()) co_return complaint;

    // The caller has touched the value and the schema, so a failure here has their labels.
    Computation computation;
    walk.store.add_input(computation, Value::from_json(pairs));
    Json answers;
    try {
      const Usage once{.repeated = false};
      const Value computed = co_await compute(walk, computation, match_patterns, once);
      answers = computed.to_json();
    } catch (Fault& fault) {
      fault.error.reset();  // It has no label, so the plan must not catch it.
      throw;
    }
    std::size_t next = 0;
    for (auto& [pair, answer] : matches) {
      if (!answer) answer = answers.at(next++).as_bool();
    }
  }
}

}  // namespace coatcheck
