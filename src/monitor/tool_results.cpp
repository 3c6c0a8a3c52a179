#include "monitor/tool_results.hpp"

#include <algorithm>

#include "kernel/results.hpp"

namespace coatcheck {
namespace {

template <class Read>
void read_or_block(const Call& call, Read read) {
  try {
    read();
  } catch (const boost::system::system_error&) {
    fail_to_judge(call, "a contract's function returned a value of the wrong form");
  } catch (const Error& error) {
    fail_to_judge(call, error.what());
  }
}

[[noreturn]] void fail_as_tool(Walk& walk, const Call& call, const Failure& failure) {
  const Label label = label_tool_error(call, walk.scene.ground.origins);
  walk.store.touch(label.origins());
  const Limits& limits = walk.scene.setup.limits;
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
    walk.store.touch(label_tool_error(call, walk.scene.ground.origins).origins());
    throw;
  }
}

}  // namespace

void fail_to_judge(const Call& call, const std::string& cause) {
  fail(Status::blocked, Advice::vouched("The call of " + call.tool + " could not be judged."), cause);
}

Task<void> ask_circumstances(Walk& walk, const Call& call, const std::string& key, Circumstances& facts) {
  const auto has_audience = [](const Contract* contract) { return contract->computed.audience; };
  const bool audience = has_audience(call.contract) || std::ranges::any_of(call.others, has_audience);
  const bool carries = call.contract->computed.carries;
  std::vector<Question> questions;
  if (audience) questions.push_back({"audience"});
  if (carries) questions.push_back({"carries"});
  if (questions.empty()) co_return;
  const Receipt receipt = co_await walk.escort.ask_contract(call, key, questions);
  const Json& said = receipt.json("contract", key);
  read_or_block(call, [&] {
    if (audience) facts.audience = People::from_json(said.at(0));
    for (const Json& document : carries ? said.as_array().back().as_array() : JsonArray()) {
      Origin origin{.name = std::string(document.at("name").as_string()),
                    .pattern = "carried:" + call.tool,
                    .readers = People::from_json(document.at("readers"))};
      facts.carried = facts.carried | OriginSet(walk.scene.ground.origins.make(std::move(origin)));
    }
  });
}

Task<Value> take_result(Walk& walk, const Call& call, const std::string& key, const Reply& reply) {
  const Contract& contract = *call.contract;
  if (const Failure* failure = std::get_if<Failure>(&reply)) fail_as_tool(walk, call, *failure);
  Json parsed;
  const Json& result = *admit(walk, call, std::get<Json>(reply), parsed);

  ReadersByApp readers;
  if (contract.computed.readers) {
    std::vector<Question> questions;
    for (const Json* part : parts_with_readers(contract, result)) questions.push_back({"readers", part});
    const Receipt receipt = co_await walk.escort.ask_contract(call, key, questions);
    const Json& said = receipt.json("contract", key);
    read_or_block(call, [&] {
      for (std::size_t i = 0; i < questions.size(); ++i)
        readers[questions[i].result] = People::from_json(said.at(i));
    });
  }
  co_return label_result(call, result, readers, walk.scene.user, walk.scene.ground.origins);
}

}  // namespace coatcheck
