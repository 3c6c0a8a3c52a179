#include "conversation/walker.hpp"

#include "conversation/audit.hpp"
#include "url/text.hpp"

namespace coatcheck {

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
