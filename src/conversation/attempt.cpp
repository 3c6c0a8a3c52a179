// The guest and the planner learn of a value in three ways, and each comes with `store_.reveal()`:
// a test or count, a command inside a `try`, and the failure or straying that ends the attempt.

#include "conversation/attempt.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "conversation/calls.hpp"
#include "conversation/workers.hpp"
#include "kernel/card.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

constexpr std::size_t first_operand = 4;  // After the operation, the line, the column and `inTry`.

std::size_t position(const Json& number) {
  return std::min<std::size_t>(number.to_number<std::uint64_t>(), 9'999'999);
}

}  // namespace

Task<Attempt::Outcome> Attempt::perform() {
  const std::size_t first = store_.next_ticket();
  Outcome outcome;
  trail_ = "path " + std::to_string(run_.turn.started_ms);
  store_.begin_command();
  try {
    co_await follow();
    outcome.answer = answer_;
  } catch (const Noted&) {
    outcome.answer.reset();
  } catch (const Strayed&) {
    store_.reveal();
    outcome.strayed = true;
  } catch (const Fault& fault) {
    outcome.fault = fault;
  } catch (const TooDeep&) {
    outcome.fault = limit_fault("value_depth", run_.setup.limits.value_depth);
  } catch (const std::bad_alloc&) {
    store_.touch(run_.session.origins.make_private("size-of-all-values"));
    outcome.fault = Fault{Status::limit, Advice("The plan's values used up the host's memory.")};
  } catch (const std::exception&) {
    outcome.fault = Fault{Status::compute_failed, Advice("The sandbox sent a malformed message.")};
  }
  if (!answer_ && !pass_mark()) outcome.strayed = true;
  if (run_.rebuilding && done_ < plan_.commands) outcome.strayed = true;
  if (outcome.fault && outcome.fault->ends_turn()) throw Fault(*outcome.fault);
  if (outcome.fault) {
    store_.reveal();
    view_.fail(*outcome.fault, step_ ? &*step_ : nullptr);
    outcome.line = step_ ? step_->line : refused_line_;
  }
  outcome.view = std::move(view_);
  if (outcome.strayed) {
    earlier_.push_back(JsonObject{{"plan", plan_.text}, {"gone", store_.next_ticket()}});
    store_.issue(Value::gone());
  } else if (plan_.ran) {
    earlier_.push_back(
        JsonObject{{"plan", plan_.text}, {"first", first}, {"done", done_}, {"replies", replies_}});
  }
  co_return outcome;
}

// A rebuild reads afresh, and on another path it would make calls and set variables that the plan never did.
bool Attempt::pass_mark() {
  constexpr std::size_t length = 8;
  trail_ = digest(run_.setup.key, trail_).substr(0, length);
  if (!run_.rebuilding) plan_.marks += trail_;
  const std::size_t at = std::min(length * marks_passed_++, plan_.marks.size());
  return plan_.marks.compare(at, length, trail_) == 0;
}

Task<void> Attempt::follow() {
  const std::size_t stop_after = run_.rebuilding ? plan_.commands : SIZE_MAX;
  if (stop_after == 0) co_return;
  run_.heed_note();
  JsonArray batch = co_await start_guest();
  while (true) {
    // An empty batch would let a guest go on for ever without meeting the limit on commands.
    if (batch.empty()) throw Error("no commands");
    const auto told = static_cast<std::ptrdiff_t>(replies_.size());
    for (const Json& command : batch) {
      run_.heed_note();
      co_await carry_out(command.as_array());
      if (answer_ || done_ >= stop_after) co_return;
    }
    run_.heed_note();
    std::string message =
        to_text(JsonObject{{"replies", JsonArray(replies_.begin() + told, replies_.end())}});
    JsonObject reply = co_await ask_worker(run_, AskWorker::Role::guest, std::move(message));
    batch = std::move(reply.at("commands").as_array());
  }
}

Task<JsonArray> Attempt::start_guest() {
  JsonArray tools;
  for (const ToolSpec& tool : run_.setup.tools) tools.emplace_back(tool.name);
  std::string message = to_text(JsonObject{{"plan", plan_.text},
                                           {"first", store_.next_ticket()},
                                           {"earlier", earlier_},
                                           {"tools", std::move(tools)},
                                           {"limits", worker_limits(run_.setup.limits)}});
  JsonObject reply = co_await ask_worker(run_, AskWorker::Role::guest, std::move(message));
  if (const Json* refusal = reply.if_contains("refused")) refuse(*refusal);
  plan_.ran = true;
  co_return std::move(reply.at("commands").as_array());
}

// No code has run yet, so the message is the lowering's, about text that the planner wrote itself.
void Attempt::refuse(const Json& refusal) {
  Status status = Status::plan_unsupported;
  for (const Status known : {Status::plan_syntax, Status::unknown_tool, Status::limit}) {
    if (refusal.at("status") == name_of(known)) status = known;
  }
  refused_line_ = position(refusal.at("line"));
  const std::string message = text::escape_line(refusal.at("message").as_string().subview(0, 1000));
  fail(status, Advice("Line ") + refused_line_ + ": " + Advice::vouched(message));
}

Task<void> Attempt::carry_out(const JsonArray& command) {
  step_ = Step{op_named(command.at(0).as_string()), position(command.at(1)), position(command.at(2)),
               store_.next_ticket()};
  const bool in_try = command.at(3).as_bool();
  const bool has_reply = step_->op == Op::test || step_->op == Op::count;
  skipped_ = false;
  if (done_ >= run_.setup.limits.commands) fail_limit("commands", run_.setup.limits.commands);
  if (step_->op == Op::run && !pass_mark()) throw Strayed{};

  Value result;
  try {
    result = co_await evaluate(command, in_try);
    // That a call did not fail tells about its result as well.
    if (in_try && step_->op == Op::run) store_.touch(result.whole_label().origins());
    // A result's label is lost with it, and is taken to be the worst.
    if (in_try && step_->op == Op::run && result.holds_gone())
      store_.touch(run_.session.origins.make_private("result-before-the-resume"));
  } catch (const Fault& fault) {
    if (step_->op == Op::throw_ || step_->op == Op::return_) throw;
    if (run_.rebuilding && fault.status == Status::result_gone && !has_reply) {
      // What it changed through another name can't be known.
      if (step_->op == Op::compute && command.at(first_operand + 2) == true) throw Strayed{};
      result = Value::gone().under({.choosers = store_.touched()});  // Later variables may not need it.
    } else {
      if (!in_try || !fault.error) throw;
      result = *fault.error;
      step_->status = fault.status;
      caught_.insert_or_assign(result.identity(), fault);
    }
  }
  if (answer_) co_return;
  trail_ += name_of(step_->op) + std::to_string(step_->line) + ':' + std::to_string(step_->column);
  if (has_reply || in_try) {
    store_.reveal();
    replies_.push_back(has_reply ? result.json() : Json(step_->status == Status::ok));
    trail_ += '=' + to_text(replies_.back());
  }
  if (run_.setup.progress) report(result);
  store_.issue(has_reply ? Value() : std::move(result));
  view_.add(std::move(*step_));
  step_.reset();
  store_.begin_command();
  ++done_;
  if (run_.rebuilding) co_return;
  plan_.commands = done_;
  plan_.grown = store_.grown();
}

Task<Value> Attempt::evaluate(const JsonArray& command, bool in_try) {
  const auto given = [&](std::size_t index) -> const Json& { return command.at(first_operand + index); };
  switch (step_->op) {
    case Op::put:
      co_return store_.put(given(0));
    case Op::build:
      co_return store_.build(given(0));
    case Op::get:
      co_return co_await get(command);
    case Op::compute: {
      Computation computation;
      for (const Json& input : given(1).as_array()) {
        const JsonArray& path = input.as_array();
        const Value root = operand(path.at(0));
        store_.add_input(computation, root, {path.begin() + 1, path.end()});
      }
      const auto plan = static_cast<std::size_t>(&plan_ - run_.turn.plans.data());
      const Usage usage{.writes = given(2).as_bool(), .caught = in_try, .plan = plan, .command = done_};
      const std::string_view code = given(0).as_string();
      co_return co_await compute(run_, computation, code, usage);
    }
    case Op::run:
      co_return co_await call(command);
    case Op::extract: {
      if (++questions_ > run_.setup.limits.reader_questions) {
        fail_limit("reader_questions", run_.setup.limits.reader_questions);
      }
      const Value documents = operand(given(0));
      const Value question = operand(given(1));
      const Value schema = given(2).is_null() ? Value() : operand(given(2));
      co_return co_await ask_reader(run_, documents, question, schema);
    }
    case Op::inputs:
    case Op::answers:
      co_return global();
    case Op::test:
    case Op::count:
      co_return tell(command);
    case Op::return_: {
      const Value answer = operand(given(0));
      store_.use(answer);
      answer_ = answer;
      co_return answer;
    }
    case Op::throw_:
      rethrow(operand(given(0)));
    case Op::unsupported:
      break;
  }
  if (given(0) == "function") fail_unsupported(given(0));
  fail(Status::plan_unsupported, Advice("That can't be done around a call. Use plain variables, `for … of` "
                                        "over a plain array, and `await` on each promise."));
}

Task<Value> Attempt::get(const JsonArray& command) {
  Value base = operand(command.at(first_operand));
  const Value key = operand(command.at(first_operand + 1));
  if (std::optional<Value> part = store_.get(base, key)) co_return std::move(*part);
  Computation computation;
  store_.add_input(computation, base);
  store_.add_input(computation, key);
  co_return co_await compute(run_, computation, "($) => $(0)[$(1)]");
}

Task<Value> Attempt::call(const JsonArray& command) {
  const std::vector<ToolSpec>& tools = run_.setup.tools;
  const std::string_view name = command.at(first_operand).as_string();
  const auto tool = std::ranges::find(tools, name, &ToolSpec::name);
  if (tool == tools.end())
    fail(Status::unknown_tool, Advice("There is no such tool. Use a name from the list."));
  step_->tool = Advice::vouched(tool->name);
  if (++tool_calls_ > run_.setup.limits.tool_calls) fail_limit("tool_calls", run_.setup.limits.tool_calls);
  const Value arguments = operand(command.at(first_operand + 1));
  Called called = co_await call_tool(run_, *tool, arguments);
  skipped_ = called.skipped;
  co_return std::move(called.result);
}

Value Attempt::tell(const JsonArray& command) {
  const Value value = operand(command.at(first_operand));
  store_.look_at(value);
  if (step_->op == Op::count) {
    return Value::scalar(value.type() == Value::Type::array ? static_cast<std::int64_t>(value.count()) : -1);
  }
  const Json& question = command.at(first_operand + 1);
  if (question == "truthy") return Value::scalar(value.truthy());
  return Value::scalar(question == "nullish" ? value.nullish() : value.type() == Value::Type::undefined);
}

Value Attempt::global() {
  const Session& session = run_.session;
  if (step_->op == Op::answers) return Value::array(session.answers).under(session.origins.plan());
  std::vector<Value> parts;
  for (const std::string& identifier : run_.turn.inputs) {
    const auto input = session.inputs.find(identifier);
    parts.push_back(input == session.inputs.end() ? Value::gone() : input->second);
  }
  return Value::object(run_.turn.inputs, std::move(parts)).under(session.origins.plan());
}

void Attempt::rethrow(const Value& thrown) {
  store_.use(thrown);
  const auto caught = caught_.find(thrown.identity());
  throw caught == caught_.end() ? thrown_by_plan(thrown) : Fault(caught->second);
}

Value Attempt::operand(const Json& operand) {
  constexpr std::size_t most_listed = 8;
  Value value = store_.operand(operand);
  if (operand.is_number() && step_->inputs.size() < most_listed)
    step_->inputs.push_back(operand.to_number<std::size_t>());
  return value;
}

void Attempt::report(const Value& result) {
  if (step_->op != Op::run && step_->op != Op::extract && step_->op != Op::compute) return;
  JsonObject event{
      {"event", "step"}, {"ticket", step_->ticket}, {"op", name_of(step_->op)}, {"line", step_->line}};
  summarise(result.whole_label(), event);
  if (step_->op == Op::run) event["tool"] = step_->tool.text();
  if (skipped_) event["skipped"] = true;
  run_.channel.events.push_back(std::move(event));
}

}  // namespace coatcheck
