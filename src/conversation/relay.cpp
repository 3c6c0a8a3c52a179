// The requests whose replies carry no key that the monitor could check. Like the host, this file must pass
// them on faithfully.

#include "conversation/walker.hpp"
#include "monitor/tool_results.hpp"

namespace coatcheck {

Task<JsonObject> Walker::ask_worker(AskWorker::Role role, std::string message, std::size_t round) {
  const Limits& limits = run.setup.limits;
  // A worker is deterministic but for its limits and crashes, so only those go into the journal.
  const std::string place = (role == AskWorker::Role::guest ? "guest " : "realm ") +
                            std::to_string(run.commands) + std::string(round, '+');
  const Receipt* struck = real() ? run.journal.take("struck", place) : nullptr;
  Reply reply = struck != nullptr ? struck->reply : Reply();
  if (struck == nullptr) {
    AskWorker request{role, std::move(message)};
    Receipt came = co_await run.channel.ask(std::move(request));
    reply = std::move(came.reply);
  }
  const auto keep = [&] {
    if (real() && struck == nullptr) run.strike(place, reply);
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

Task<void> Session::drop_guest() {
  guest_owner = nullptr;
  const Channel::Wait wait = channel.ask(DropGuest(), visit.ending ? Phase::ending : Phase::working);
  const Receipt came = co_await wait;
  if (const Failure* failure = std::get_if<Failure>(&came.reply))
    fail(Status::blocked, Advice("The sandbox could not be replaced."), failure->message);
  guest_told = Told::nothing;
}

Task<Json> Walker::ask_function(const Call& call, Question question) {
  AskContract request{call.tool, question.function, call.json,
                      question.result != nullptr ? *question.result : Json()};
  Receipt came = co_await run.channel.ask(std::move(request));
  if (const Failure* failure = std::get_if<Failure>(&came.reply)) fail_to_judge(call, failure->message);
  co_return std::get<Json>(std::move(came.reply));
}

// The answers go into the journal together, so that a resume never has only some of them.
Task<Receipt> Walker::ask_contract(const Call& call, const std::string& key,
                                   const std::vector<Question>& questions) {
  if (const Receipt* kept = real() ? run.journal.expect("contract", key) : nullptr) co_return *kept;
  JsonArray said;
  for (const Question& question : questions) {
    // No label matters to a scout, which opens only what the user alone sees.
    Json answer = "user";
    if (pace != Pace::scout || question.result == nullptr) answer = co_await ask_function(call, question);
    said.push_back(std::move(answer));
  }
  Receipt receipt{"contract", key, Json(std::move(said))};
  if (real()) run.journal.add(receipt);
  co_return receipt;
}

}  // namespace coatcheck
