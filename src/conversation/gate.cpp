// The gate. `Gate::request` is the one place where a tool is asked for, and it is reached in two ways:
//  - a plain read, which only the user sees and which the rule allows, at any pace;
//  - any other call, on the real walk alone, once the rule has no reason left against it, or the user has
//  said yes
//    to exactly this call with exactly these reasons. An effect starts only when that has been saved.
// A replay passes through here in the same way, and finds its replies in the journal.

#include "conversation/gate.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "conversation/asking.hpp"
#include "conversation/audit.hpp"
#include "conversation/tool_results.hpp"
#include "conversation/workers.hpp"

namespace coatcheck {
namespace {

class Gate {
 public:
  Gate(Walk& walk, const ToolSpec& tool, Call call)
      : walk_(walk),
        run_(walk.run),
        books_(walk.books),
        tool_(tool),
        call_(std::move(call)),
        key_(fingerprint(JsonArray{call_.tool, call_.json})) {}

  Task<Called> pass() {
    const bool effect = call_.is_effect();
    if (walk_.pace == Walk::Pace::scout && (walk_.past_effect || !only_user_sees()))
      co_return Called{Value::gone()};
    if (walk_.real() && effect && run_.course.retracing()) {
      run_.course.start(call_);
      const bool settled = run_.course.retracing() || run_.course.was_settled();
      run_.course.settle(settled);
      co_await judge();
      books_.ledger.start(call_, decision_.viewers, walk_.plan);
      books_.links.add(call_.arguments);
      if (settled) co_return pass_over("skip");
      books_.ledger.interrupted.insert(call_.tool);
    }
    while (true) {
      co_await judge();
      const bool plain = !effect && decision_.findings.empty() && only_user_sees();
      if (!walk_.real() && plain) co_return co_await read(plain);
      if (walk_.pace == Walk::Pace::scout) co_return Called{Value::gone()};
      if (walk_.pace == Walk::Pace::look) co_return co_await foresee();
      run_.heed_notes();

      const std::optional<Grant> grant = take_grant();
      if (!grant && !decision_.findings.empty()) {
        const Grant asked{key_, binding()};
        co_await ask_user(walk_, call_, decision_, asked);
        continue;  // Who sees the call may have changed meanwhile.
      }
      if (grant && grant->binding.empty()) co_return skip(*grant);
      if (grant && grant->arguments.is_object()) {
        for (const auto& [name, value] : grant->arguments.get_object()) call_.json.as_object()[name] = value;
      }
      if (plain && !grant) co_return co_await read(plain);
      run_.heed_no();
      audit(grant ? "ask" : "allow", grant ? "yes" : "");
      if (effect) {
        const Reply* reply = co_await start_effect();
        if (reply != nullptr) co_return co_await finish_effect(*reply);
        continue;
      }
      spend();
      // A yes or a permit is used up before the call leaves, so a kill can't make it count twice.
      if (grant || !permitted_.empty()) {
        if (run_.journal.expect("start", key_) == nullptr) {
          run_.journal.add("start", key_);
          co_await run_.save();
        } else if (!run_.journal.is_next("reply", key_)) {
          continue;
        }
      }
      co_return co_await read(false);
    }
  }

 private:
  [[nodiscard]] Request request() const { return CallTool{call_.tool, call_.json}; }

  [[nodiscard]] bool only_user_sees() const {
    if (call_.is_effect() || call_.contract->kind != Kind::read) return false;
    bool has_locator = false;
    for_each_text(call_.arguments, false, [&](const Text& text) { has_locator |= text.in_locator; });
    return !has_locator;
  }

  /// Finds every reason against the call, less those that a permit takes off. It spends nothing.
  Task<void> judge() {
    Circumstances facts{walk_.store.context(), run_.user, pickers_, walk_.documents.has_value()};
    if (!call_.contract->block) co_await ask_circumstances(walk_, call_, key_, facts);
    decision_ = decide(call_, facts);
    permitted_.clear();
    if (decision_.blocked) {
      audit("block");
      fail(Status::blocked, Advice::vouched("The contract of " + call_.tool + " blocks it."));
    }
    if (walk_.pace == Walk::Pace::scout) co_return;
    books_.links.check(call_, facts.context, decision_.findings);
    for (const Permit& permit : run_.session.permits) {
      const auto used = books_.spent.permits.find(permit.id);
      if (used != books_.spent.permits.end() && used->second >= permit.most) continue;
      std::erase_if(decision_.findings, [&](const Finding& finding) {
        if (!covers(permit, call_.tool, decision_.viewers, run_.user, finding)) return false;
        permitted_[&permit].push_back(finding);
        return true;
      });
    }
    if (const char* cause = doubt()) decision_.findings.push_back({Why::maybe_done, "", {}, {cause}});
  }

  [[nodiscard]] const char* doubt() const {
    const char* known =
        call_.is_effect() ? books_.ledger.doubt(call_, decision_.viewers, walk_.plan) : nullptr;
    // With no journal, the call that was waiting at a card must not slip out because its reasons have gone.
    const bool was_asked = run_.past.asked == call_.tool && decision_.findings.empty() && walk_.real() &&
                           !run_.course.retracing();
    return known == nullptr && (was_asked || (call_.is_effect() && run_.course.doubts(call_.tool)))
               ? cause::lost_track
               : known;
  }

  /// Stands for the call with its reasons, as a card gives them.
  [[nodiscard]] std::string binding() const {
    JsonArray all{key_, decision_.viewers.to_json()};
    for (const Finding& finding : decision_.findings) {
      std::set<std::string> names;
      for (const OriginPtr& origin : finding.culprits()) names.insert(origin->name);
      all.push_back(JsonArray{name_of(finding.why), finding.argument, JsonArray(names.begin(), names.end()),
                              JsonArray(finding.subjects.begin(), finding.subjects.end())});
    }
    return fingerprint(std::move(all));
  }

  /// Uses up the user's first word on this call. A yes that was given for other reasons is void.
  std::optional<Grant> take_grant() {
    if (walk_.real() && run_.journal.passed_stop()) lapse(books_.grants);
    const auto found = std::ranges::find(books_.grants, key_, &Grant::call);
    if (found == books_.grants.end()) return std::nullopt;
    Grant grant = std::move(*found);
    books_.grants.erase(found);
    if (!grant.binding.empty() && !decision_.findings.empty() && grant.binding != binding())
      return std::nullopt;
    books_.ledger.interrupted.erase(call_.tool);
    // A yes to another call says nothing of what became of an earlier one.
    const bool accounts =
        walk_.real() && call_.is_effect() && (grant.binding.empty() || run_.course.repeats_last(call_));
    if (accounts) run_.course.account_for(call_.tool);
    if (walk_.real() && run_.past.asked == call_.tool) run_.past.asked.clear();
    return grant;
  }

  void spend() {
    for (const auto& [permit, findings] : permitted_) ++books_.spent.permits[permit->id];
    books_.pickers = decision_.pickers;
    books_.spent.excuses |= books_.pickers.known.has(OriginSet::any);
    const OriginSet origins = call_.arguments.whole_label().origins() | walk_.store.context();
    books_.wrote_hidden |= call_.is_effect() && origins.has(OriginSet::restricted);
  }

  Task<Called> read(bool plain) {
    const Errand errand{key_, {"tool " + call_.tool, plain ? tool_.concurrency : 1}, [&] {
                          if (plain) audit("allow");
                          return request();
                        }};
    walk_.read_too_soon |= walk_.looks_past_effects;
    const Reply* reply = co_await obtain(walk_, errand);
    if (reply == nullptr) co_return Called{Value::gone()};
    const Value result = co_await take_result(walk_, call_, key_, *reply);
    if (walk_.real()) run_.course.read(call_.tool, call_.json, result);
    co_return Called{result};
  }

  /// Returns the effect's reply, or null if a replay finds that it got none.
  Task<const Reply*> start_effect() {
    Journal& journal = run_.journal;
    const Course before = run_.course;
    const bool replayed = journal.expect("start", key_) != nullptr;
    if (replayed && journal.take("unsent", key_) != nullptr) co_return nullptr;
    spend();
    run_.early.drop_reads();
    run_.course.start(call_);
    run_.turn.called_known &= !walk_.store.grown() && !walk_.documents;
    if (run_.turn.called_known) run_.turn.called.insert(call_.tool);
    if (!replayed) {
      journal.add("start", key_);
      try {
        co_await run_.save();
      } catch (const Fault&) {
        journal.add("unsent", key_);
        run_.course = before;
        throw;
      }
    }
    books_.ledger.start(call_, decision_.viewers, walk_.plan);
    if (!replayed) {
      const Channel::Wait wait = run_.channel.ask(request());
      Reply came = co_await wait;
      co_return &journal.add("reply", key_, std::move(came));
    }
    const Reply* reply = journal.take("reply", key_);
    if (reply != nullptr) co_return reply;
    books_.ledger.interrupted.insert(call_.tool);
    run_.course.settle(false);
    co_return nullptr;
  }

  Task<Called> finish_effect(const Reply& reply) {
    run_.course.settle(std::holds_alternative<Json>(reply));
    co_await run_.session.write_journal();
    if (!run_.setup.journals) co_await run_.save();
    const Value result = co_await take_result(walk_, call_, key_, reply);
    run_.finished.insert_or_assign(key_, result);
    co_return Called{result};
  }

  Called skip(const Grant& grant) {
    run_.skipped.emplace_back(Skipped{call_.tool, call_.json}, grant.action);
    run_.course.add("skipped");
    books_.links.add(call_.arguments);
    Called called = pass_over("ask", "skip");
    // That there is an earlier result depends on these arguments too.
    const Label asked{.choosers = call_.arguments.whole_label().origins()};
    const auto earlier = run_.finished.find(key_);
    if (earlier != run_.finished.end()) called.result = earlier->second.copy().under(asked);
    return called;
  }

  Called pass_over(const char* verdict, const char* answer = "") {
    audit(verdict, answer);
    books_.pickers = decision_.pickers;
    return {unknown_result(walk_, call_), true};
  }

  /// Looking ahead, it takes the call as approved, and does not make it.
  Task<Called> foresee() {
    const bool at_hand = walk_.foreseen.empty();  // The first is the call that the card is about.
    const auto is_this = [&](const Walk::Foreseen& earlier) { return earlier.grant.call == key_; };
    if (walk_.read_too_soon && std::ranges::any_of(walk_.foreseen, is_this)) fail(Status::result_gone, {});
    if (at_hand) {
      walk_.foreseen.push_back({{}, {key_}});
      books_.ledger.interrupted.erase(call_.tool);
    } else if (!take_grant() && !decision_.findings.empty()) {
      Card card = co_await word_card(walk_, call_, decision_);
      walk_.foreseen.push_back({std::move(card), {key_, binding()}});
    }
    spend();
    books_.links.add(call_.arguments);
    co_return Called{unknown_result(walk_, call_)};
  }

  void audit(const char* verdict, const char* answer = "") const {
    const bool made_or_real = walk_.real() || !decision_.blocked;
    if (made_or_real) audit_decision(walk_, call_, decision_.findings, verdict, answer, permitted_);
  }

  Walk& walk_;
  Run& run_;
  Books& books_;
  const ToolSpec& tool_;
  Call call_;
  const std::string key_;
  const Pickers pickers_ = books_.pickers;  ///< As they were before this call.
  Decision decision_;
  Permitted permitted_;
};

}  // namespace

Task<Called> call_tool(Walk& walk, const ToolSpec& tool, Value arguments) {
  // Until its arguments are known, any call of a tool with several contracts may be an effect.
  const bool past_effect = walk.past_effect;
  walk.past_effect |= tool.contract.is_effect() || !tool.contract.when.empty();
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
  Call call = make_call(tool.name, tool.contract, std::move(arguments), std::move(json));
  walk.past_effect = !walk.looks_past_effects && (past_effect || call.is_effect());
  Gate gate(walk, tool, std::move(call));
  co_return co_await gate.pass();
}

}  // namespace coatcheck
