#include "conversation/tool_results.hpp"

#include <algorithm>

#include "conversation/audit.hpp"
#include "kernel/results.hpp"

namespace coatcheck {
namespace {

[[noreturn]] void block(Walk& walk, const Call& call, const std::string& cause) {
  if (walk.real()) audit_decision(walk, call, {}, "block");
  fail(Status::blocked, Advice::vouched("The call of " + call.tool + " could not be judged."), cause);
}

template <class Read>
void read_or_block(Walk& walk, const Call& call, Read read) {
  try {
    read();
  } catch (const boost::system::system_error&) {
    block(walk, call, "a contract's function returned a value of the wrong form");
  } catch (const Error& error) {
    block(walk, call, error.what());
  }
}

[[noreturn]] void fail_as_tool(Walk& walk, const Call& call, const Failure& failure) {
  const Label label = label_tool_error(call, walk.run.session.origins);
  walk.store.touch(label.origins());
  const Limits& limits = walk.run.setup.limits;
  if (failure.over_limit || failure.message.size() > limits.value_bytes) {
    fail(Status::limit, Advice("The result went past the limit value_bytes (") + limits.value_bytes +
                            ") or value_depth (" + limits.value_depth + "). Ask the tool for less.");
  }
  throw Fault{Status::tool_failed,
              Advice::vouched(call.tool + " gave an error. Check its arguments, or find another way."),
              failure.message, error_value(failure.message).under(label)};
}

/// Counts the result against the limits, and returns it, or `parsed` if it is JSON inside a string.
const Json* admit(Walk& walk, const Call& call, const Json& result, Json& parsed) {
  try {
    const bool wrapped = call.contract->parse_json && result.is_string();
    walk.store.admit(measure(result));
    if (!wrapped) return &result;
    parsed = parse_json(result.get_string());
    walk.store.admit(measure(parsed));
    return &parsed;
  } catch (const TooDeep& error) {
    fail_as_tool(walk, call, {error.what(), true});
  } catch (const Error& error) {
    fail_as_tool(walk, call, {std::string("its result is ") + error.what()});
  } catch (const Fault&) {
    walk.store.touch(label_tool_error(call, walk.run.session.origins).origins());
    throw;
  }
}

struct Question {
  const char* function;
  const Json* result = nullptr;
};

/// The answers go into the journal together, so that a resume never has only some of them.
Task<Json> ask_all(Walk& walk, const Call& call, const std::string& key,
                   const std::vector<Question>& questions) {
  Journal& journal = walk.run.journal;
  if (const Reply* kept = walk.real() ? journal.expect("contract", key) : nullptr)
    co_return std::get<Json>(*kept);
  Json said = JsonArray();
  for (const Question& question : questions) {
    Json answer = co_await ask_contract(walk, call, question.function, question.result);
    said.get_array().push_back(std::move(answer));
  }
  if (walk.real()) journal.add("contract", key, said);
  co_return said;
}

}  // namespace

Task<Json> ask_contract(Walk& walk, const Call& call, const char* function, const Json* result) {
  AskContract request{call.tool, function, call.json, result != nullptr ? *result : Json()};
  Reply reply = co_await walk.run.channel.ask(std::move(request));
  if (const Failure* failure = std::get_if<Failure>(&reply)) block(walk, call, failure->message);
  co_return std::get<Json>(std::move(reply));
}

Task<void> ask_circumstances(Walk& walk, const Call& call, const std::string& key, Circumstances& facts) {
  const auto has_audience = [](const Contract* contract) { return contract->computed.audience; };
  const bool audience = has_audience(call.contract) || std::ranges::any_of(call.others, has_audience);
  const bool carries = call.contract->computed.carries;
  std::vector<Question> questions;
  if (audience) questions.push_back({"audience"});
  if (carries) questions.push_back({"carries"});
  if (questions.empty()) co_return;
  const Json said = co_await ask_all(walk, call, key, questions);
  read_or_block(walk, call, [&] {
    if (audience) facts.audience = People::from_json(said.at(0));
    for (const Json& document : carries ? said.as_array().back().as_array() : JsonArray()) {
      Origin origin{.name = std::string(document.at("name").as_string()),
                    .pattern = "carried:" + call.tool,
                    .readers = People::from_json(document.at("readers"))};
      facts.carried = facts.carried | OriginSet(walk.run.session.origins.make(std::move(origin)));
    }
  });
}

Task<Value> take_result(Walk& walk, const Call& call, const std::string& key, const Reply& reply) {
  const bool scouts = walk.pace == Walk::Pace::scout;
  const Contract& contract = *call.contract;
  const Failure* failure = std::get_if<Failure>(&reply);
  // The URLs in the arguments are the model's own, also where no result follows.
  if (failure != nullptr && !scouts) walk.books.links.add(call.arguments);
  if (failure != nullptr) fail_as_tool(walk, call, *failure);
  Json parsed;
  const Json& result = *admit(walk, call, std::get<Json>(reply), parsed);

  ReadersByApp readers;
  // No label matters to a scout, which opens only what the user alone sees.
  if (contract.computed.readers && !scouts) {
    std::vector<Question> questions;
    for (const Json* part : parts_with_readers(contract, result)) questions.push_back({"readers", part});
    const Json said = co_await ask_all(walk, call, key, questions);
    read_or_block(walk, call, [&] {
      for (std::size_t i = 0; i < questions.size(); ++i)
        readers[questions[i].result] = People::from_json(said.at(i));
    });
  }
  Value value = label_result(call, result, readers, walk.run.user, walk.run.session.origins);
  // What is read may be what an effect wrote, with a secret in a link.
  const bool lends_links = contract.kind != Kind::run && !(contract.stays_in() && walk.books.wrote_hidden);
  if (!scouts) walk.books.links.add(call.arguments, lends_links ? value : Value());
  co_return value;
}

Value unknown_result(Walk& walk, const Call& call) {
  return Value::gone().under(
      label_result(call, nullptr, {}, walk.run.user, walk.run.session.origins).label());
}

}  // namespace coatcheck
