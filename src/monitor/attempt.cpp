// The guest and the planner learn of a value in four ways, and each comes with `store_.reveal()`:
// a test or count, a command inside a `try`, a `delegate`, and the failure that ends the attempt.

#include "monitor/attempt.hpp"

#include <algorithm>

#include "monitor/compute.hpp"
#include "monitor/gate.hpp"
#include "monitor/questions.hpp"
#include "wire/workers.hpp"

namespace coatcheck {
namespace {

constexpr std::size_t first_operand = 4;  // After the operation, the line, the column and `inTry`.

std::size_t position(const Json& number) {
  return std::min<std::size_t>(number.to_number<std::uint64_t>(), 9'999'999);
}

}  // namespace

std::optional<Outcome> refusal_of(const std::optional<std::string>& plan, const Limits& limits) {
  if (plan && plan->size() <= limits.plan_bytes) return std::nullopt;
  Outcome outcome{.fault = limit_fault("plan_bytes", limits.plan_bytes)};
  if (!plan)
    outcome.fault =
        Fault{Status::plan_syntax, Advice("The planner's reply must have exactly one ```js code block.")};
  outcome.view.fail(*outcome.fault, nullptr);
  return outcome;
}

Attempt::Attempt(Walk walk, Guest& guest, Place place)
    : walk_(std::move(walk)),
      limits_(walk_.scene.setup.limits),
      store_(walk_.store),
      guest_(guest),
      place_(std::move(place)) {
  walk_.ahead = [this](Escort& escort) { return walk_ahead(escort); };
}

Task<Outcome> Attempt::perform(Walk walk, PlanRecord& plan, JsonArray& earlier, std::size_t stop_after) {
  Ground& ground = walk.scene.ground;
  Store& store = walk.store;
  const auto first = static_cast<std::size_t>(store.next_ticket());
  Guest guest(ground, walk.plan);
  Attempt attempt(std::move(walk), guest, {});
  Outcome outcome;
  store.begin_command();
  try {
    co_await attempt.start(plan, earlier);
    while (!attempt.answer_ && attempt.place_.done < stop_after) co_await attempt.advance();
    outcome.answer = attempt.answer_;
  } catch (const Noted&) {
    if (attempt.step_ && attempt.step_->op == Op::delegate)
      attempt.view_.add(*attempt.step_);  // It may have made calls.
  } catch (const Fault& fault) {
    if (fault.ends_turn()) throw;
    outcome.fault = fault;
  } catch (const TooDeep&) {
    outcome.fault = limit_fault("value_depth", attempt.limits_.value_depth);
  } catch (const std::bad_alloc&) {
    store.touch(ground.origins.make_private("size-of-all-values"));
    outcome.fault = Fault{Status::limit, Advice("The plan's values used up the host's memory.")};
  } catch (const std::exception&) {
    outcome.fault = Fault{Status::compute_failed, Advice("The sandbox sent a malformed message.")};
  }
  if (outcome.fault) {
    store.reveal();
    attempt.view_.fail(*outcome.fault, attempt.step_ ? &*attempt.step_ : nullptr);
    outcome.line = attempt.step_ ? attempt.step_->line : attempt.refused_line_;
  }
  if (!outcome.answer) {
    attempt.walk_.books.lapse();
    attempt.walk_.escort.plan_gave_way();
  }
  outcome.view = std::move(attempt.view_);
  plan.commands = attempt.place_.done;
  if (plan.ran) {
    earlier.push_back(JsonObject{{"plan", plan.text},
                                 {"first", first},
                                 {"done", plan.commands},
                                 {"replies", std::move(attempt.replies_)}});
  }
  co_return outcome;
}

Task<void> Attempt::start(PlanRecord& plan, const JsonArray& earlier) {
  std::string message = plan_message(plan.text, store_.next_ticket(), earlier, walk_.tools, limits_);
  plan.ran = false;
  place_.batch = co_await guest_.ask(walk_.escort, 0, std::move(message));
  if (const Json* refusal = place_.batch->if_contains("refused"))
    fail_refused(*refusal, refused_line_ = position(refusal->at("line")));
  plan.ran = true;
}

/// Carries out the next command. An empty batch fails, or a guest could go on for ever within its limit on
/// commands.
Task<void> Attempt::advance() {
  walk_.escort.before_command(place_);
  if (place_.index > 0 && place_.index == place_.batch->at("commands").as_array().size()) {
    std::string message = to_text(JsonObject{{"replies", std::exchange(place_.replies, {})}});
    place_.batch = co_await guest_.ask(walk_.escort, ++place_.round, std::move(message));
    place_.index = 0;
    walk_.escort.before_command(place_);
  }
  if (place_.index == 0) co_await walk_.escort.before_batch(guest_, place_);
  co_await carry_out(place_.batch->at("commands").at(place_.index).as_array());
  ++place_.index;
}

Task<void> Attempt::walk_ahead(Escort& escort) {
  Store store = store_.fork();
  Books books = walk_.books;
  Attempt fork({walk_.scene, store, books, escort, walk_.plan, walk_.tools, walk_.documents, false}, guest_,
               place_);
  try {
    while (!fork.answer_) co_await fork.advance();
  } catch (const Fault& fault) {
    // Any other failure is the real walk's to meet, in its turn.
    if (fault.status == Status::stopped) throw;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): and so is a malformed message.
  }
}

Task<void> Attempt::carry_out(const JsonArray& command) {
  step_ = Step{op_named(command.at(0).as_string()), position(command.at(1)), position(command.at(2)),
               store_.next_ticket()};
  const bool in_try = command.at(3).as_bool();
  const bool has_reply = step_->op == Op::test || step_->op == Op::count;
  if (place_.done >= limits_.commands) fail_limit("commands", limits_.commands);

  Value result = Value::gone();
  try {
    result = co_await evaluate(command, in_try);
    // That a call did not fail tells about its result as well.
    if (in_try && step_->op == Op::run) store_.touch(result.whole_label().origins());
  } catch (const Fault& fault) {
    if (step_->op == Op::throw_ || step_->op == Op::return_) throw;
    if (in_try && fault.error) {
      result = *fault.error;
      step_->status = fault.status;
      caught_.insert_or_assign(result.identity(), fault);
    } else if (fault.status != Status::result_gone || walk_.real ||
               !walk_.escort.goes_without(step_->op, command)) {
      throw;
    }
  }
  if (answer_) co_return;
  if (has_reply || in_try) {
    if (!walk_.real && result.holds_gone()) walk_.escort.before_guess(guest_);
    store_.reveal();
    place_.replies.push_back(has_reply ? result.json() : Json(step_->status == Status::ok));
    replies_.push_back(place_.replies.back());
  }
  place_.tool_calls += step_->op == Op::run ? 1 : 0;
  place_.questions += step_->op == Op::extract ? 1 : 0;
  ++place_.done;
  walk_.escort.after_command(*step_, result, walk_.documents.has_value());
  view_.add(std::move(*step_));
  store_.issue(has_reply ? Value() : std::move(result));
  step_.reset();
  store_.begin_command();
}

Task<Value> Attempt::evaluate(const JsonArray& command, bool in_try) {
  const auto given = [&](std::size_t index) -> const Json& { return command.at(first_operand + index); };
  switch (step_->op) {
    case Op::put:
      co_return literal(given(0));
    case Op::build:
      co_return build(given(0));
    case Op::get:
      co_return co_await get(command);
    case Op::compute: {
      Computation computation;
      for (const Json& input : given(1).as_array()) {
        const JsonArray& path = input.as_array();
        const Value root = operand(path.at(0));
        store_.add_input(computation, root, {path.begin() + 1, path.end()});
      }
      const Usage usage{.writes = given(2).as_bool(),
                        .repeated = command.size() > first_operand + 3,
                        .caught = in_try,
                        .command = place_.done};
      const std::string_view code = given(0).as_string();
      co_return co_await compute(walk_, computation, code, usage);
    }
    case Op::run:
      co_return co_await call(command);
    case Op::extract:
    case Op::delegate: {
      const std::size_t most = limits_.reader_questions;
      if (step_->op == Op::extract && place_.questions >= most) fail_limit("reader_questions", most);
      if (step_->op == Op::delegate && !walk_.real) fail(Status::result_gone, {});
      const Value documents = operand(given(0));
      const Value words = operand(given(1));
      const Value more = given(2).is_null() ? Value() : operand(given(2));
      if (step_->op == Op::extract) co_return co_await ask_reader(walk_, documents, words, more);
      co_return co_await delegate(walk_, documents, words, more);
    }
    case Op::inputs:
    case Op::answers:
      co_return global();
    case Op::test:
    case Op::count:
      co_return tell(command);
    case Op::return_:
      co_return co_await answer(operand(given(0)));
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
  co_return co_await compute(walk_, computation, "($) => $(0)[$(1)]");
}

Task<Value> Attempt::call(const JsonArray& command) {
  const std::string_view name = command.at(first_operand).as_string();
  const auto tool = std::ranges::find(walk_.tools, name, &ToolSpec::name);
  if (tool == walk_.tools.end())
    fail(Status::unknown_tool, Advice("There is no such tool. Use a name from the list."));
  step_->tool = Advice::vouched((*tool)->name);
  if (place_.tool_calls >= limits_.tool_calls) fail_limit("tool_calls", limits_.tool_calls);
  co_return co_await call_tool(walk_, **tool, operand(command.at(first_operand + 1)));
}

Task<Value> Attempt::answer(Value value) {
  store_.use(value);
  if (walk_.real && !walk_.documents && !walk_.scene.turn.answer_schema.is_null()) {
    const Json json = value.to_json();
    const std::optional<std::string> complaint =
        co_await check_schema(walk_, walk_.scene.turn.answer_schema, json);
    if (complaint)
      fail(Status::compute_failed,
           Advice::vouched("The answer " + *complaint + ". Return what the request's schema asks for."));
  }
  co_return answer_.emplace(std::move(value));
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
  if (!walk_.documents) return step_->op == Op::answers ? walk_.scene.answers() : walk_.scene.inputs;
  const Value own =
      step_->op == Op::answers ? Value::array({}) : Value::object({"documents"}, {*walk_.documents});
  return own.under(store_.literal);
}

void Attempt::rethrow(const Value& thrown) {
  store_.use(thrown);
  const auto caught = caught_.find(thrown.identity());
  throw caught == caught_.end() ? thrown_by_plan(thrown) : Fault(caught->second);
}

Value Attempt::build(const Json& operands) {
  std::optional<std::vector<std::string>> keys;
  std::vector<Value> parts;
  if (operands.is_array()) {
    for (const Json& item : operands.get_array()) parts.push_back(operand(item));
  } else {
    keys.emplace();
    for (const auto& [key, member] : operands.as_object()) {
      keys->emplace_back(key);
      parts.push_back(operand(member));
    }
  }
  return store_.build(std::move(keys), std::move(parts));
}

Value Attempt::literal(const Json& written) {
  Wire wire;
  const Value value = wire.read(written);
  store_.admit(value, wire.memory());
  return value.under(store_.literal);
}

/// A ticket number, or a literal in brackets.
Value Attempt::operand(const Json& operand) {
  constexpr std::size_t most_listed = 8;
  if (operand.is_array()) return literal(operand.at(0));
  const Ticket ticket{operand.to_number<std::size_t>()};
  Value value = store_.redeem(ticket);
  if (step_->op != Op::build && step_->inputs.size() < most_listed) step_->inputs.push_back(ticket);
  return value;
}

}  // namespace coatcheck
