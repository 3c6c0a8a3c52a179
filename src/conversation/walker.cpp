#include "conversation/walker.hpp"

#include "conversation/audit.hpp"
#include "monitor/tool_results.hpp"
#include "url/text.hpp"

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

Task<const Receipt*> Walker::obtain(const std::string& key, const std::function<Request()>& request,
                                    Channel::Lane lane, const Ahead* ahead) {
  if (const Receipt* kept = real() ? run.journal.expect("reply", key) : nullptr) {
    run.early.take(key);
    co_return kept;
  }
  if (read_too_soon && is_question(key) && passed_[key] > 0) fail(Status::result_gone, {});
  const bool scouts = pace == Pace::scout;
  std::optional<Channel::Number> number = run.early.find(key, real() ? 0 : passed_[key]);
  if (!number) {
    if (scouts && lane.width == 1) co_return nullptr;
    number = run.early.add(key, run.channel.open(request(), lane));
    ++opened_;
    if (!scouts && lane.width > 1) co_await scout(*ahead);
  }
  if (!real()) ++passed_[key];
  if (!scouts) co_await run.channel.wait(*number);

  const Receipt* came = run.channel.reply_to(*number);
  const Failure* failure = came != nullptr ? std::get_if<Failure>(&came->reply) : nullptr;
  if (failure != nullptr && is_question(key) && !failure->over_limit)
    fail(Status::model_failed, Advice("The model that reads documents could not be asked."),
         failure->message);
  if (!real()) co_return came;
  came = &run.journal.add(*run.early.take(key));
  co_await run.session.write_journal();
  co_return came;
}

Task<const Receipt*> Walker::ask_model(const AskModel& question, const Ahead* ahead) {
  const std::function<Request()> request = [&] { return question; };
  Channel::Lane lane{"reader", ahead != nullptr ? run.setup.reader_concurrency : 1};
  co_return co_await obtain(question.key, request, std::move(lane), ahead);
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

void Walker::before_command(const Place& place) {
  run.heed_notes();
  if (!real() && !within_bounds(place)) fail(Status::result_gone, {});
}

Task<void> Walker::before_batch(Guest& guest, const Place& place) {
  if (real()) co_await foresight_[guest.plan].check(*this, run.setup.limits, guest, place);
}

void Walker::after_command(const Step& step, const Value& result, bool by_delegate) {
  if (!real()) return;
  ++run.commands;
  const bool of_note =
      step.op == Op::run || step.op == Op::extract || step.op == Op::delegate || step.op == Op::compute;
  if (!run.setup.progress || !of_note) return;
  JsonObject event{{"event", "step"},
                   {"ticket", static_cast<std::size_t>(step.ticket)},
                   {"op", name_of(step.op)},
                   {"line", step.line}};
  summarise(result.whole_label(), event);
  if (step.op == Op::run) event["tool"] = step.tool.text();
  if (step.op == Op::run && skipped) event["skipped"] = true;
  if (by_delegate) event["delegate"] = true;
  run.report(std::move(event));
}

void Walker::heard(const Json& from_model) {
  if (real()) run.course.heard(from_model);
}

void Walker::delegate_wrote(const std::string& plan, std::size_t attempt) {
  fruitless_ = 0;
  if (run.setup.progress)
    run.report(
        {{"event", "plan"}, {"attempt", attempt}, {"text", text::escape_lines(plan)}, {"delegate", true}});
}

}  // namespace coatcheck
