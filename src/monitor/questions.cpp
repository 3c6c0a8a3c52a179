#include "monitor/questions.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "kernel/results.hpp"
#include "monitor/attempt.hpp"
#include "monitor/compute.hpp"
#include "prompts/prompts.hpp"
#include "prompts/replies.hpp"
#include "schema/schema.hpp"

namespace coatcheck {
namespace {

/// The model's text, or null for a walk ahead that does not wait for it.
Task<const Json*> hear(Walk& walk, const AskModel& question, const Ahead* ahead, const Label& asked) {
  const Receipt* receipt = co_await walk.escort.ask_model(question, ahead);
  if (receipt == nullptr && walk.real) fail(Status::blocked, Advice("A question was left out."));
  const Reply* reply = receipt != nullptr ? &receipt->reply_to("reply", question.key) : nullptr;
  if (std::get_if<Failure>(reply) != nullptr) {
    fail_catchably(
        Status::limit,
        Advice("The documents are too long for the model. Give it less at a time: one document or "
               "field for each question, or slices such as text.slice(i, i + 20000) in a loop, and "
               "then ask about the answers."),
        asked);
  }
  co_return std::get_if<Json>(reply);
}

Label use_all(Store& store, const Value& one, const Value& two, const Value& three) {
  for (const Value* value : {&one, &two, &three}) store.use(*value);
  return one.whole_label() | two.whole_label() | three.whole_label();
}

/// Those of the walk's tools that `options` lists, or nothing if it is malformed.
std::optional<std::vector<const ToolSpec*>> tools_in(const Json& options,
                                                     const std::vector<const ToolSpec*>& all) {
  if (options.is_null() || options == JsonObject()) return all;
  const Json* names = options.is_object() ? options.get_object().if_contains("tools") : nullptr;
  if (names == nullptr || !names->is_array() || options.get_object().size() > 1) return std::nullopt;
  std::vector<const ToolSpec*> listed;
  for (const Json& name : names->get_array()) {
    const auto tool =
        std::ranges::find_if(all, [&](const ToolSpec* one) { return name == one->name.c_str(); });
    if (tool == all.end()) return std::nullopt;
    listed.push_back(*tool);
  }
  return listed;
}

/// The attempts of one delegate. Nothing that it wrote or was told gets out but in its labelled result.
class Delegate {
 public:
  Delegate(Walk& outer, Store& store, const Value& documents, std::vector<const ToolSpec*> tools)
      : outer_(outer), scene_(outer.scene), store_(store), documents_(documents), tools_(std::move(tools)) {}

  Task<Value> work(const std::string& task, Label asked) {
    AskModel question{AskModel::Role::delegate, delegate_prompt(scene_.setup, scene_.turn.started_ms, tools_,
                                                                documents_.to_json(), task)};
    const std::string key =
        '?' + fingerprint(JsonArray{"delegate", documents_.to_json(), task}, Order::counts);
    for (std::size_t attempt = 1;; ++attempt) {
      question.key = key + std::to_string(attempt);
      const Json& said = *co_await hear(outer_, question, nullptr, asked);
      outer_.escort.heard(said);
      store_.literal = label_reader_answer(asked, scene_.ground.origins);
      const Outcome outcome = co_await perform(plan_in(said.as_string()), attempt);
      if (outcome.answer)
        co_return outcome.answer->under(store_.literal | Label{.choosers = store_.context()});
      if (!outcome.fault) throw Noted{};
      // It is told how that went, with the failure's own text. All of that is in the context by now.
      asked = asked | Label{store_.context(), store_.context()};
      if (attempt >= scene_.setup.limits.attempts) {
        fail_catchably(outcome.fault->status,
                       Advice("The delegate could not do its task. Some of its calls may have been made."),
                       asked);
      }
      question.prompt.messages.push_back({"assistant", std::string(said.as_string())});
      question.prompt.messages.push_back(
          {"user", delegate_retry(outcome.view.report(), outcome.fault->detail)});
    }
  }

 private:
  Task<Outcome> perform(std::optional<std::string> text, std::size_t attempt) {
    if (std::optional<Outcome> refusal = refusal_of(text, scene_.setup.limits)) co_return std::move(*refusal);
    outer_.escort.delegate_wrote(*text, attempt);
    constexpr std::size_t after_the_planners = 1'000'000;
    PlanRecord plan{std::move(*text)};
    Walk walk{scene_, store_,    outer_.books, outer_.escort, after_the_planners + ++scene_.delegate_plans,
              tools_, documents_};
    co_return co_await Attempt::perform(std::move(walk), plan, earlier_);
  }

  Walk& outer_;
  Scene& scene_;
  Store& store_;
  const Value& documents_;
  std::vector<const ToolSpec*> tools_;
  JsonArray earlier_;
};

}  // namespace

Task<Value> ask_reader(Walk& walk, Value documents, Value question, Value schema) {
  const Label asked = use_all(walk.store, documents, question, schema);
  const Json wanted = schema.nullish() ? Json(JsonObject{{"type", "string"}}) : schema.to_json();
  const Json words = question.to_json();
  if (!words.is_string() || !is_schema(wanted)) {
    fail_catchably(
        Status::bad_arguments,
        Advice(R"(Write extract(documents, "a question", schema), with a JSON Schema such as )"
               R"({ type: "object", properties: { total: { type: "number" } }, required: ["total"] }.)"),
        asked);
  }
  Json shown = documents.to_json();
  const std::string key =
      '?' + fingerprint(JsonArray{fingerprint(shown, Order::counts), words, wanted}, Order::counts);
  AskModel request{AskModel::Role::reader,
                   reader_prompt(walk.scene.setup, std::move(shown), words.get_string(), wanted)};
  std::vector<Message>& messages = request.prompt.messages;
  for (const bool again : {false, true}) {
    request.key = key + (again ? " again" : "");
    const Ahead* ahead = again ? nullptr : &walk.ahead;
    const Json* said = co_await hear(walk, request, ahead, asked);
    if (said == nullptr) co_return Value::gone();
    const Reading reading = reading_of(said->as_string(), wanted);
    if (reading.nothing_found) break;
    std::optional<std::string> complaint;
    for (const Json& answer : reading.candidates) {
      walk.store.admit(measure(answer));
      complaint = co_await check_schema(walk, wanted, answer);
      if (complaint) continue;
      walk.escort.heard(answer);
      co_return Value::from_json(answer).under(label_reader_answer(asked, walk.scene.ground.origins));
    }
    messages.push_back(
        {"assistant", said->as_string().empty() ? "(nothing)" : std::string(said->as_string())});
    messages.push_back({"user", reader_retry(complaint)});
  }
  fail_catchably(
      Status::reader_no_answer,
      Advice("The reader found no answer that fits. Give it other documents, a plainer question, or a "
             "schema that allows for nothing being there."),
      asked);
}

Task<Value> delegate(Walk& walk, Value documents, Value task, Value options) {
  const Label asked = use_all(walk.store, documents, task, options);
  std::optional<std::vector<const ToolSpec*>> tools = tools_in(options.to_json(), walk.tools);
  const Json words = task.to_json();
  if (!words.is_string() || !tools) {
    fail_catchably(
        Status::bad_arguments,
        Advice(
            R"(Write delegate(documents, "a task"), or add { tools: ["name"] } with names from the list.)"),
        asked);
  }
  const std::size_t most = walk.scene.setup.limits.delegations;
  if (walk.books.spent.delegations >= most) fail_limit("delegations", most);
  ++walk.books.spent.delegations;
  walk.store.reveal();
  co_await walk.escort.save();

  Store store = walk.store.nested();
  Delegate inner(walk, store, documents, std::move(*tools));
  try {
    const std::string text(words.get_string());
    Value result = co_await inner.work(text, asked);
    walk.store.absorb(store);
    co_return result;
  } catch (...) {
    walk.store.absorb(store);
    throw;
  }
}

}  // namespace coatcheck
