#include "conversation/calls.hpp"

#include "base/digest.hpp"
#include "conversation/prompts.hpp"
#include "conversation/replies.hpp"
#include "conversation/schema.hpp"
#include "conversation/workers.hpp"
#include "kernel/card.hpp"

namespace coatcheck {
namespace {

/// A fault that the plan can catch, as an `Error` with `label`.
[[noreturn]] void fail_catchably(Status status, const Advice& advice, const Label& label) {
  throw Fault{status, advice, "", error_value(advice.text()).under(label)};
}

/// One call, from its checks to its labelled result.
class ToolCall {
 public:
  ToolCall(Run& run, const ToolSpec& tool, const Value& arguments)
      : run_(run),
        tool_(tool),
        contract_(tool.contract),
        call_{tool.name, tool.contract, arguments,
              arguments.nullish() ? Json(JsonObject()) : arguments.to_json()} {}

  Task<Called> perform() {
    if (!contract_.block) co_await check_arguments();
    if (contract_.is_effect() && !contract_.block) match_ = run_.ledger.match(call_, run_.store.context());
    if (match_ && match_->same) run_.links.add({call_.arguments, {}});
    if (match_ && !match_->same && run_.rebuilding && !run_.ledger.rewords(*match_)) throw Strayed{};
    if (match_ && (match_->finished || run_.rebuilding)) {
      audit("skip");
      if (match_->same && !match_->finished) fail_as_before();
      const Label asked{.choosers = call_.arguments.whole_label().origins()};
      Value result = match_->finished ? run_.ledger.recall(*match_) : Value::gone().under(asked);
      // That it is gone tells that the call was made before.
      if (match_->lost_label)
        result = result.under({.choosers = run_.session.origins.make_private("call-before-the-resume")});
      co_return Called{std::move(result), true};
    }
    co_await get_permission();
    const Json result = co_await call();

    ReadersByApp readers;
    if (contract_.computed.readers) {
      for (const Json* part : parts_with_readers(contract_, result)) {
        const Json said = co_await ask_app("readers", *part);
        readers[part] = read_or_block([&] { return People::from_json(said); });
      }
    }
    LabelledResult labelled = label_result(call_, result, readers, run_.user, run_.session.origins);
    if (contract_.kind != Kind::run) run_.links.add({call_.arguments, std::move(labelled.documents)});
    place_ ? run_.ledger.keep_result(*place_, labelled.value) : run_.ledger.note_read(call_, labelled.value);
    co_return Called{labelled.value};
  }

 private:
  Task<void> check_arguments() {
    std::optional<std::string> complaint = "must be an object";
    if (call_.json.is_object()) complaint = co_await check_schema(run_, tool_.input_schema, call_.json);
    if (!complaint) co_return;
    fail_catchably(Status::bad_arguments,
                   Advice::vouched("The argument of " + tool_.name + " " + *complaint + "."),
                   call_.arguments.whole_label());
  }

  Task<void> get_permission() {
    Links::Excuses& excuses = run_.session.record.excuses;
    Circumstances facts{run_.store.context(), run_.user, run_.links, excuses};
    facts.maybe_done = match_ && match_->maybe_done;
    facts.new_links = !run_.ledger.has_unknown();  // Such an effect may have stored a composed link.
    const Json no_result;
    if (contract_.computed.audience && !contract_.block) {
      const Json said = co_await ask_app("audience", no_result);
      facts.audience = read_or_block([&] { return People::from_json(said); });
    }
    if (contract_.computed.carries && !contract_.block) {
      const Json said = co_await ask_app("carries", no_result);
      facts.carried = read_or_block([&] { return carried(said); });
    }
    run_.heed_note();

    Decision decision = read_or_block([&] { return decide(call_, facts); });
    if (decision.verdict == Decision::Verdict::allow) {
      audit("allow");
    } else if (decision.verdict == Decision::Verdict::block) {
      audit("block");
      fail(Status::blocked, Advice::vouched("The contract of " + tool_.name + " blocks it."));
    } else {
      co_await ask_user(decision);
    }
    if (excuses == decision.excuses) co_return;
    excuses = std::move(decision.excuses);
    co_await run_.save();  // So that a resume buys no further link.
  }

  Task<void> ask_user(const Decision& decision) {
    Card card = make_card(call_, decision);
    if (!run_.setup.can_ask || run_.turn.unattended) {
      audit("block", decision.findings);
      fail(Status::blocked, Advice("A call needs the user's approval, and there is nobody to ask."),
           card.text.substr(0, card.text.find("\n\n")));
    }
    const std::string count = std::to_string(++run_.session.cards_shown);
    card.id = "c" + count + "-" + digest(run_.setup.nonce, count + card.text).substr(0, 24);
    const std::string id = card.id;
    run_.channel.open(ShowCard{std::move(card)});
    bool approved = false;
    try {
      const Reply reply = co_await run_.channel;
      approved = std::get<Json>(reply) == true;
    } catch (...) {
      run_.channel.events.push_back({{"event", "withdrawn"}, {"id", id}});
      audit("ask", decision.findings, "withdrawn");
      throw;
    }
    audit("ask", decision.findings, approved ? "yes" : "no");
    if (!approved)
      fail(Status::user_said_no, Advice::vouched("You said no, so " + tool_.name + " was not called."));
  }

  Task<Json> call() {
    if (match_) {
      place_ = run_.ledger.start(*match_);
      try {
        co_await run_.save();
      } catch (const Fault&) {
        run_.ledger.retract(*match_);
        throw;
      }
    }
    run_.channel.open(CallTool{tool_.name, call_.json});
    Reply reply = co_await run_.channel;
    const Failure* failure = std::get_if<Failure>(&reply);
    // The URLs in the arguments are the model's own, also where no result will follow.
    if (failure != nullptr || contract_.kind == Kind::run) run_.links.add({call_.arguments, {}});
    if (failure != nullptr) fail_as_tool(failure->message, failure->over_limit);
    if (place_) {
      run_.ledger.finish(*place_);
      co_await run_.save();
    }
    co_return admit(std::get<Json>(std::move(reply)));
  }

  Json admit(Json result) {
    try {
      if (contract_.parse_json && result.is_string()) {
        run_.store.admit({result.get_string().size(), 0});
        result = parse_json(result.get_string());
      }
      run_.store.admit(measure(result));
      return result;
    } catch (const TooDeep& error) {
      fail_as_tool(error.what(), true);
    } catch (const Error& error) {
      fail_as_tool(std::string("its result is ") + error.what(), false);
    } catch (const Fault&) {
      run_.store.touch(label_tool_error(call_, run_.session.origins).origins());
      throw;
    }
  }

  [[noreturn]] void fail_as_tool(const std::string& message, bool over_limit) {
    const Label label = label_tool_error(call_, run_.session.origins);
    run_.store.touch(label.origins());
    const Limits& limits = run_.setup.limits;
    if (over_limit || message.size() > limits.value_bytes) {
      fail(Status::limit, Advice("The result went past the limit value_bytes (") + limits.value_bytes +
                              ") or value_depth (" + limits.value_depth + "). Ask the tool for less.");
    }
    throw Fault{Status::tool_failed,
                Advice::vouched(tool_.name + " gave an error. Check its arguments, or find another way."),
                message, error_value(message).under(label)};
  }

  /// A rebuilt plan got past this call, which did not finish, so it had caught the tool's error.
  [[noreturn]] void fail_as_before() {
    const Label label = label_tool_error(call_, run_.session.origins);
    run_.store.touch(label.origins());
    throw Fault{Status::tool_failed, Advice("The tool gave an error."), "", Value::gone().under(label)};
  }

  Task<Json> ask_app(const char* key, const Json& result) {
    run_.channel.open(AskContract{tool_.name, key, call_.json, result});
    Reply reply = co_await run_.channel;
    if (const Failure* failure = std::get_if<Failure>(&reply)) block(failure->message);
    co_return std::get<Json>(std::move(reply));
  }

  [[nodiscard]] OriginSet carried(const Json& documents) const {
    OriginSet all;
    for (const Json& document : documents.as_array()) {
      all =
          all | OriginSet(run_.session.origins.make({.name = std::string(document.at("name").as_string()),
                                                     .pattern = "carried:" + tool_.name,
                                                     .readers = People::from_json(document.at("readers"))}));
    }
    return all;
  }

  template <class Read>
  std::invoke_result_t<Read> read_or_block(Read read) {
    try {
      return read();
    } catch (const boost::system::system_error&) {
      block("a contract's function returned a value of the wrong form");
    } catch (const std::exception& error) {
      block(error.what());
    }
  }

  [[noreturn]] void block(const std::string& cause) {
    audit("block");
    fail(Status::blocked, Advice::vouched("The call of " + tool_.name + " could not be judged."), cause);
  }

  void audit(const char* verdict, const std::vector<Finding>& findings = {}, std::string_view answer = "") {
    if (!run_.setup.audits) return;
    run_.channel.events.push_back(decision_event(call_, run_.store.context(), findings, verdict, answer));
  }

  Run& run_;
  const ToolSpec& tool_;
  const Contract& contract_;
  Call call_;
  std::optional<Ledger::Match> match_;  ///< For an effect.
  std::optional<std::size_t> place_;    ///< Its entry, once it has one.
};

}  // namespace

Task<Called> call_tool(Run& run, const ToolSpec& tool, Value arguments) {
  run.store.use(arguments);
  ToolCall call(run, tool, arguments.plain());
  co_return co_await call.perform();
}

Task<Value> ask_reader(Run& run, Value documents, Value question, Value schema) {
  for (const Value* value : {&documents, &question, &schema}) run.store.use(*value);
  const Label asked = documents.whole_label() | question.whole_label() | schema.whole_label();
  const Json wanted = schema.nullish() ? Json(JsonObject{{"type", "string"}}) : schema.to_json();
  const Json words = question.to_json();
  if (!words.is_string() || !is_schema(wanted)) {
    fail_catchably(
        Status::bad_arguments,
        Advice(R"(Write extract(documents, "a question", schema), with a JSON Schema such as )"
               R"({ type: "object", properties: { total: { type: "number" } }, required: ["total"] }.)"),
        asked);
  }
  run.channel.open(AskModel{AskModel::Role::reader,
                            reader_prompt(run.setup, documents.to_json(), words.get_string(), wanted)});
  const Reply reply = co_await run.channel;
  if (const Failure* failure = std::get_if<Failure>(&reply)) {
    fail(Status::model_failed, Advice("The reader could not be asked."), failure->message);
  }
  const std::optional<Json> answer = answer_in(std::get<Json>(reply).as_string());
  if (answer) {
    run.store.admit(measure(*answer));
    const std::optional<std::string> complaint = co_await check_schema(run, wanted, *answer);
    if (!complaint)
      co_return Value::from_json(*answer).under(label_reader_answer(asked, run.session.origins));
  }
  fail_catchably(
      Status::reader_no_answer,
      Advice("The reader found no answer that fits. Give it other documents, a plainer question, or a "
             "schema that allows for nothing being there."),
      asked);
}

}  // namespace coatcheck
