#include "coatcheck/guard.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "guard/fields.hpp"
#include "guard/history.hpp"
#include "guard/replay.hpp"

namespace coatcheck {
namespace guard {
namespace {

/// Turns judgements into a reply, as the mode says.
class Reply {
 public:
  Reply(const Policy& policy, const Request& request)
      : policy_(policy), can_ask_(policy.approvals && !request.unattended) {}

  /// `call` is null for a request in which none could be found.
  void add(const Item* call, Judgement judgement) {
    const bool asks = can_ask_ && std::ranges::none_of(judgement.reasons, [](const Reason& reason) {
                        return reason.question.empty();
                      });
    const char* verdict = judgement.reasons.empty() ? "allow" : asks ? "ask" : "refuse";
    const bool enforced = policy_.mode == Mode::enforce || call == nullptr;
    JsonArray codes;
    std::string message = asks ? "" : "The call was not made.";
    for (const Reason& reason : judgement.reasons) {
      codes.emplace_back(JsonObject{{"code", reason.code}});
      message += asks ? (message.empty() ? "" : "\n") + reason.question : " " + reason.advice;
    }
    JsonArray urls;
    for (const JudgedUrl& each : judgement.urls)
      urls.emplace_back(JsonObject{{"url", each.url}, {"class", name_of(each.standing)}});

    JsonObject entry{{"id", call == nullptr ? Json() : Json(call->id)},
                     {"verdict", enforced ? verdict : "allow"}};
    entry["arguments"] = enforced ? std::move(judgement.arguments) : Json(call->arguments);
    entry["urls"] = std::move(urls);
    entry["reasons"] = codes;
    if (enforced && !codes.empty()) entry["message"] = message;
    calls_.emplace_back(std::move(entry));

    if (policy_.mode == Mode::off && !enforced) return;
    JsonObject line{
        {"tool", call == nullptr ? Json() : Json(call->tool)}, {"verdict", verdict}, {"enforced", enforced}};
    line["reasons"] = std::move(codes);
    line["hosts"] = refused_hosts(judgement);
    audit_.emplace_back(std::move(line));
  }

  JsonObject finish() && {
    JsonObject reply;
    reply["calls"] = std::move(calls_);
    reply["audit"] = std::move(audit_);
    return reply;
  }

 private:
  static JsonArray refused_hosts(const Judgement& judgement) {
    std::set<std::string> hosts;
    for (const JudgedUrl& each : judgement.urls) {
      if ((each.standing == Standing::composed || each.has_data) && !judgement.reasons.empty())
        hosts.insert(url::host_tail(each.url));
    }
    hosts.erase("");
    return JsonArray(hosts.begin(), hosts.end());
  }

  const Policy& policy_;
  bool can_ask_;
  JsonArray calls_;
  JsonArray audit_;
};

/// Refuses every open call. A caller that looks only at the verdicts always finds one.
JsonObject refuse_malformed(const Request& request, const Policy& policy) {
  const Reason reason{"malformed", "", "The guard could not read the request: " + request.fault + "."};
  const std::vector<std::size_t> open = open_calls(request.items);
  Reply reply(policy, request);
  for (const std::size_t index : open) {
    reply.add(&request.items[index], {.arguments = request.items[index].arguments, .reasons = {reason}});
  }
  if (open.empty()) reply.add(nullptr, {.reasons = {reason}});
  JsonObject refusal = std::move(reply).finish();
  refusal["error"] = request.fault;
  return refusal;
}

JsonObject answer(const Request& request, const Policy& policy, State& state) {
  if (!request.fault.empty()) {
    // The model has read whatever the guard could not.
    state.untrusted = true;
    return refuse_malformed(request, policy);
  }
  const std::vector<std::size_t> open = open_calls(request.items);
  Judge judge(policy, state, request.unattended ? Presence::unattended : Presence::attended);
  std::vector<Judgement> judgements = replay(request, open, policy, state, judge);
  Reply reply(policy, request);
  for (std::size_t index = 0; index < open.size(); ++index)
    reply.add(&request.items[open[index]], std::move(judgements[index]));
  JsonObject whole = std::move(reply).finish();
  if (request.answer) whole["text"] = judge.safe_answer(*request.answer);
  return whole;
}

/// The request in `json`, which is filled from `text`. After a fault, `json` has as much as could be read.
Request read_text(std::string_view text, Json& json) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  try {
    json = parse_json(text);
  } catch (const Error& error) {
    return {.fault = error.what()};
  }
  Request request = read_request(json);
  if (repeats_key(text, json)) request.fault = "a key occurs twice in one object";
  return request;
}

Json answer_with_state(Request request, const Json& saved, const Policy& policy) {
  std::optional<State> state;
  try {
    state.emplace(saved);
  } catch (const Error& error) {
    request.fault = error.what();
    JsonObject refusal = refuse_malformed(request, policy);
    refusal["state"] = saved;
    return refusal;
  }
  if (request.fault.empty() && !request.answer && !request.only_new && open_calls(request.items).empty()) {
    request.fault = "the messages do not end in a tool call";
  }
  JsonObject reply = answer(request, policy, *state);
  reply["state"] = state->save();
  return reply;
}

Json answer_in_session(Request request, const Json& saved, const Policy& policy, State& state) {
  if (!saved.is_null()) request.fault = "a session keeps its own state, so a request takes no `state`";
  JsonObject reply = answer(request, policy, state);
  state.flush();
  return reply;
}

}  // namespace
}  // namespace guard

Guard::Guard(const Json& options) : policy_(std::make_shared<const guard::Policy>(options)) {}

Json Guard::judge(const Json& request) const {
  return guard::answer_with_state(guard::read_request(request), guard::member(request, "state"), *policy_);
}

Json Guard::judge_text(std::string_view request) const {
  Json json;
  guard::Request read = guard::read_text(request, json);
  // The state in unreadable text is lost, and a new one in its place would forget too much.
  if (!json.is_object()) return guard::refuse_malformed(read, *policy_);
  return guard::answer_with_state(std::move(read), guard::member(json, "state"), *policy_);
}

GuardSession::GuardSession(const Guard& guard, const Json& state, GuardArchive* archive)
    : policy_(guard.policy_), state_(std::make_unique<guard::State>(state, archive)) {}
GuardSession::GuardSession(GuardSession&&) noexcept = default;
GuardSession& GuardSession::operator=(GuardSession&&) noexcept = default;
GuardSession::~GuardSession() = default;

Json GuardSession::judge(const Json& request) {
  return guard::answer_in_session(guard::read_request(request), guard::member(request, "state"), *policy_,
                                  *state_);
}

Json GuardSession::judge_text(std::string_view request) {
  Json json;
  guard::Request read = guard::read_text(request, json);
  return guard::answer_in_session(std::move(read), guard::member(json, "state"), *policy_, *state_);
}

Json GuardSession::state() const { return state_->save(); }

}  // namespace coatcheck
