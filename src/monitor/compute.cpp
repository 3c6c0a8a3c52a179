#include "monitor/compute.hpp"

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "schema/schema.hpp"
#include "wire/workers.hpp"

namespace coatcheck {
namespace {

constexpr const char* match_patterns =
    R"(($) => $(0).map(([pattern, text]) => new RegExp(pattern, "u").test(text)))";

/// After so many realms for one computation, the next gets all. Only parts that are gone can take it further.
constexpr std::size_t rounds_with_excerpts = 4;
constexpr std::size_t most_rounds = 8;

/// A loop mostly goes through the same containers in each round, so the last few are kept. They only save
/// time.
std::shared_ptr<Preload> preload_of(Scene& scene, const std::vector<Value>& values) {
  constexpr std::size_t most_kept = 4;
  if (values.empty()) return nullptr;
  auto& recent = scene.preloads;
  const auto known = std::ranges::find_if(recent, [&](const std::shared_ptr<Preload>& preload) {
    return std::ranges::equal(preload->values, values, {}, &Value::identity, &Value::identity);
  });
  if (known != recent.end()) recent.splice(recent.begin(), recent, known);
  if (known == recent.end()) recent.push_front(std::make_shared<Preload>(values));
  if (recent.front()->name.empty()) recent.front()->name = digest(scene.setup.key, recent.front()->text);
  if (recent.size() > most_kept) recent.pop_back();
  return recent.front();
}

Task<JsonObject> ask_realm(Escort& escort, std::string message, Preload* preload, std::size_t round) {
  constexpr auto realm = AskWorker::Role::realm;
  if (preload == nullptr) co_return co_await escort.ask_worker(realm, std::move(message), round);
  if (std::exchange(preload->sent, true)) {
    std::string by_name = preload->name + "\n\n" + message;
    JsonObject reply = co_await escort.ask_worker(realm, std::move(by_name), round);
    if (!reply.contains("lost")) co_return reply;
  }
  std::string in_full = preload->name + '\n' + preload->text + '\n' + message;
  co_return co_await escort.ask_worker(realm, std::move(in_full), round);
}

}  // namespace

Task<Value> compute(Walk& walk, Computation& computation, std::string_view code, Usage usage) {
  computation.label = computation.label | walk.store.literal;
  const Scene& scene = walk.scene;
  Store& store = walk.store;
  if (std::optional<Json> sum = plain_sum(computation, code)) {
    store.admit(measure(*sum));
    co_return Value::scalar(std::move(*sum)).under(computation.label);
  }
  const std::string place = ' ' + std::to_string(walk.plan) + ' ' + std::to_string(usage.command);
  const std::string seed = digest(scene.setup.key, "random " + scene.turn.salt + place).substr(0, 32);
  Limits limits = scene.setup.limits;
  limits.compute_ms = walk.escort.time_to_compute();
  const bool hurried = limits.compute_ms < scene.setup.limits.compute_ms;
  const std::string fields =
      realm_fields(code, computation.paths, usage.writes, scene.turn.started_ms, seed, limits);

  Shown shown{.everything = !usage.repeated};
  for (std::size_t round = 0; round < most_rounds; ++round) {
    shown.everything |= round >= rounds_with_excerpts;
    const std::shared_ptr<Preload> preload = preload_of(walk.scene, shown.whole);
    Excerpts wire(computation.inputs, shown, preload.get());
    std::string message = wire.request(fields);
    // The parts that the realm does not see may be gone or retired.
    if (wire.wrote_gone()) store.check_current(Value::gone());
    for (std::size_t i = 0; store.any_retired() && i < wire.objects(); ++i)
      store.check_current(wire.object(i));
    JsonObject reply;
    try {
      reply = co_await ask_realm(walk.escort, std::move(message), preload.get(), round);
    } catch (const Fault& fault) {
      // A wrong guess can lead code astray.
      if (fault.status != Status::limit || hurried || shown.everything || !wire.any()) throw;
      shown.everything = true;
      continue;
    }
    if (wire.widen(reply)) continue;

    if (const Json* what = reply.if_contains("unsupported")) fail_unsupported(*what);
    const bool threw = reply.contains("threw");
    Value value = wire.read(reply.at(threw ? "threw" : "value")).covered_by(computation.label);
    store.admit(value, wire.memory());
    if (reply.contains("changed") && (usage.caught || !threw)) {
      for (const Json& number : reply.at("changed").as_array())
        store.retire(wire.object(number.to_number<std::size_t>()), computation);
    }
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
