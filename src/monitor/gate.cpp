#include "monitor/gate.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "kernel/results.hpp"
#include "monitor/compute.hpp"
#include "monitor/tool_results.hpp"

namespace coatcheck {

Gate::Gate(Walk& walk, const ToolSpec& tool, Call call)
    : tool(tool),
      key(fingerprint(JsonArray{call.tool, call.json})),
      walk_(walk),
      call_(std::move(call)),
      pickers_(walk.books.pickers) {}

std::string Gate::request_key() const {
  return call_.is_effect() ? key : fingerprint(JsonArray{call_.tool, call_.json}, Order::counts);
}

bool Gate::only_user_sees() const {
  if (call_.is_effect() || call_.contract->kind != Kind::read) return false;
  bool has_locator = false;
  for_each_text(call_.arguments, false, [&](const Text& text) { has_locator |= text.in_locator; });
  return !has_locator;
}

Task<void> Gate::judge(std::vector<Finding> more) {
  const User& user = walk_.scene.user;
  stage_ = Stage::unjudged;
  permitted_.clear();
  Circumstances facts{context(), user, pickers_, walk_.documents.has_value()};
  if (!call_.contract->block) co_await ask_circumstances(walk_, call_, key, facts);
  decision_ = decide(call_, facts);
  if (decision_.blocked)
    fail(Status::blocked, Advice::vouched("The contract of " + call_.tool + " blocks it."));
  std::ranges::move(more, std::back_inserter(decision_.findings));
  for (const Permit& permit : walk_.scene.ground.permits) {
    const auto used = walk_.books.spent.permits.find(permit.id);
    if (used != walk_.books.spent.permits.end() && used->second >= permit.most) continue;
    std::erase_if(decision_.findings, [&](const Finding& finding) {
      if (!covers(permit, call_.tool, decision_.viewers, user, finding)) return false;
      permitted_[&permit].push_back(finding);
      return true;
    });
  }
  stage_ = Stage::judged;
}

std::string Gate::binding() const {
  JsonArray all{key, decision_.viewers.to_json()};
  for (const Finding& finding : decision_.findings) {
    std::set<std::string> names;
    for (const OriginPtr& origin : finding.culprits()) names.insert(origin->name);
    all.push_back(JsonArray{name_of(finding.why), finding.argument, JsonArray(names.begin(), names.end()),
                            JsonArray(finding.subjects.begin(), finding.subjects.end())});
  }
  return fingerprint(std::move(all));
}

void Gate::hear(const Receipt& shown, const Receipt& said) {
  const std::string bound = binding();
  const Json& entry = shown.json("card", bound);
  const Card card = read_card(entry.at("card"));
  const CardAnswer answer = read_answer(said.json("answer", card.id));
  if (!walk_.scene.heard.insert(card.id).second) fail(Status::blocked, Advice("A card was answered twice."));
  if (answer.approve != Answer::yes && answer.approve != Answer::skip)
    fail(Status::user_said_no, Advice::vouched("You said no, so " + call_.tool + " was not called."));
  const auto grant = [](const Card& about, Answer word, std::string_view call, std::string_view binding) {
    return Grant{std::string(call), std::string(word == Answer::yes ? binding : ""), nullptr,
                 about.text.substr(0, about.text.find('\n'))};
  };
  std::deque<Grant>& grants = walk_.books.grants;
  grants.emplace_front(grant(card, answer.approve, key, bound)).arguments = answer.arguments;
  for (std::size_t i = 0; i < card.also.size(); ++i) {
    const auto word = answer.also.find(card.also[i].id);
    const Json& later = entry.at("later").at(i);
    if (word != answer.also.end())
      grants.push_back(grant(card.also[i], word->second, later.at(0).as_string(), later.at(1).as_string()));
  }
}

std::optional<Grant> Gate::take_grant() {
  std::deque<Grant>& grants = walk_.books.grants;
  const auto found = std::ranges::find(grants, key, &Grant::call);
  if (found == grants.end() || stage_ != Stage::judged) return std::nullopt;
  Grant grant = std::move(*found);
  grants.erase(found);
  if (!grant.binding.empty() && !decision_.findings.empty() && grant.binding != binding())
    return std::nullopt;
  stage_ = grant.binding.empty() ? Stage::skipped : Stage::approved;
  if (stage_ == Stage::approved && grant.arguments.is_object()) {
    for (const auto& [name, value] : grant.arguments.get_object()) call_.json.as_object()[name] = value;
  }
  return grant;
}

void Gate::spend() {
  Books& books = walk_.books;
  for (const auto& [permit, findings] : permitted_) ++books.spent.permits[permit->id];
  books.pickers.known = books.pickers.known | decision_.pickers.known;
  books.spent.excuses |= books.pickers.known.has(OriginSet::any);
}

CallTool Gate::release() {
  const bool repeats = released_ && call_.is_effect();
  const bool allowed = stage_ == Stage::judged && decision_.findings.empty() && !repeats;
  const bool may_go = walk_.real ? allowed || stage_ == Stage::approved : allowed && only_user_sees();
  if (!may_go) fail(Status::blocked, Advice("A call came to the gate out of turn."));
  stage_ = Stage::unjudged;
  released_ = true;
  spend();
  if (call_.is_effect()) {
    TurnRecord& turn = walk_.scene.turn;
    turn.called_known &= !walk_.store.grown() && !walk_.documents;
    if (turn.called_known) turn.called.insert(call_.tool);
  }
  CallTool request;
  request.tool = call_.tool;
  request.arguments = call_.json;
  request.key = request_key();
  return request;
}

Task<void> Gate::take(const Receipt& receipt) {
  const Reply& reply = receipt.reply_to("reply", request_key());
  result_ = co_await take_result(walk_, call_, key, reply);
  settled_ = true;
  if (walk_.real && call_.is_effect()) walk_.scene.finished.insert_or_assign(key, result_);
}

void Gate::pass_over() {
  Scene& scene = walk_.scene;
  walk_.books.pickers.known = walk_.books.pickers.known | decision_.pickers.known;
  settled_ = stage_ == Stage::skipped || (call_.is_effect() && scene.retraces);
  // It has as much of a result's label as the call alone gives.
  result_ = Value::gone().under(label_result(call_, nullptr, {}, scene.user, scene.ground.origins).label());
  const auto earlier = scene.finished.find(key);
  if (!walk_.real || stage_ != Stage::skipped || earlier == scene.finished.end()) return;
  // That there is an earlier result depends on these arguments too.
  result_ = earlier->second.copy().under({.choosers = call_.arguments.whole_label().origins()});
}

Task<Value> call_tool(Walk& walk, const ToolSpec& tool, Value arguments) {
  walk.escort.before_call(tool);
  walk.store.use(arguments);
  arguments = arguments.plain();
  Json json = arguments.nullish() ? Json(JsonObject()) : arguments.to_json();
  std::optional<std::string> complaint;
  if (!json.is_object()) complaint = "must be an object";
  if (!complaint && !tool.contract.block) complaint = co_await check_schema(walk, tool.input_schema, json);
  if (complaint) {
    fail_catchably(Status::bad_arguments,
                   Advice::vouched("The argument of " + tool.name + " " + *complaint + "."),
                   arguments.whole_label());
  }
  Gate gate(walk, tool, make_call(tool.name, tool.contract, std::move(arguments), std::move(json)));
  co_await walk.escort.conduct(gate);
  if (walk.real && !gate.settled_) fail(Status::blocked, Advice("A call was left out."));
  co_return gate.result();
}

}  // namespace coatcheck
