// When a call comes to its gate, and what the journal keeps of it. An effect starts only when that has been
// saved. A replay passes through here in the same way, and finds its replies in the journal.

#include <algorithm>

#include "conversation/asking.hpp"
#include "conversation/audit.hpp"

namespace coatcheck {
namespace {

class Passage {
 public:
  Passage(Walker& walker, Gate& gate)
      : walker_(walker), run_(walker.run), doubts_(walker.doubts), gate_(gate), call_(gate.call()) {}

  Task<void> for_real() {
    const bool effect = call_.is_effect();
    if (effect && run_.course.retracing()) {
      const bool made = co_await retrace();
      if (made) co_return;
    }
    while (true) {
      co_await judge();
      run_.heed_notes();
      const std::optional<Grant> grant = take_grant();
      if (!grant && !findings().empty()) {
        co_await ask_user(walker_, gate_);
        continue;  // Who sees the call may have changed meanwhile.
      }
      if (grant && grant->binding.empty()) co_return skip(*grant);
      if (!grant && is_plain()) co_return co_await read(gate_.release(), true);
      run_.heed_no();
      audit(grant ? "ask" : "allow", grant ? "yes" : "");
      if (effect) {
        const Receipt* reply = co_await start_effect();
        if (reply != nullptr) co_return co_await finish_effect(*reply);
        continue;
      }
      CallTool request = gate_.release();
      // A yes or a permit is used up before the call leaves, so a kill can't make it count twice.
      if (grant || !gate_.permitted().empty()) {
        if (run_.journal.expect("start", gate_.key) == nullptr) {
          run_.journal.add({"start", gate_.key});
          co_await run_.save();
        } else if (!run_.journal.is_next("reply", request.key)) {
          continue;
        }
      }
      co_return co_await read(std::move(request), false);
    }
  }

  Task<void> scouting() {
    if (walker_.past_effect || !gate_.only_user_sees()) co_return;
    std::vector<Finding> none;
    co_await gate_.judge(std::move(none));
    if (is_plain()) co_await read(gate_.release(), true);
  }

  /// Any call but a plain read is taken as approved, and is not made.
  Task<void> looking() {
    co_await judge();
    if (is_plain()) co_return co_await read(gate_.release(), true);
    std::vector<Walker::Foreseen>& foreseen = walker_.foreseen;
    if (walker_.read_too_soon && std::ranges::count(foreseen, gate_.key, &Walker::Foreseen::key) > 0)
      fail(Status::result_gone, {});
    if (foreseen.empty()) {  // The first is the call that the card is about.
      foreseen.push_back({{}, gate_.key});
      doubts_.ledger.interrupted.erase(call_.tool);
    } else if (!take_grant() && !findings().empty()) {
      Card card = co_await word_card(walker_, gate_);
      foreseen.push_back({std::move(card), gate_.key, gate_.binding()});
    }
    gate_.spend();
    note_what_is_written();
    doubts_.links.add(call_.arguments);
    gate_.pass_over();
  }

 private:
  [[nodiscard]] const std::vector<Finding>& findings() const { return gate_.decision().findings; }
  [[nodiscard]] bool is_plain() const { return findings().empty() && gate_.only_user_sees(); }

  Task<void> judge() {
    std::vector<Finding> composed;
    doubts_.links.check(call_, gate_.context(), composed);
    co_await audit_if_blocked(walker_, gate_, gate_.judge(std::move(composed)));
    if (const char* cause = doubt()) gate_.add_reason({Why::maybe_done, "", {}, {cause}});
  }

  [[nodiscard]] const char* doubt() const {
    const bool effect = call_.is_effect();
    if (const char* known =
            effect ? doubts_.ledger.doubt(call_, gate_.decision().viewers, gate_.plan()) : nullptr)
      return known;
    // With no journal, the call that was waiting at a card must not slip out because its reasons have gone.
    const bool was_asked =
        run_.asked == call_.tool && findings().empty() && walker_.real() && !run_.course.retracing();
    return was_asked || (effect && run_.course.doubts(call_.tool)) ? cause::lost_track : nullptr;
  }

  /// With no journal. Returns whether the effect is known to have been made.
  Task<bool> retrace() {
    run_.course.start(call_);
    const bool settled = run_.course.retracing() || run_.course.was_settled();
    run_.course.settle(settled);
    co_await judge();
    doubts_.ledger.start(call_, gate_.decision().viewers, gate_.plan());
    doubts_.links.add(call_.arguments);
    if (settled) pass_over("skip");
    if (!settled) doubts_.ledger.interrupted.insert(call_.tool);
    co_return settled;
  }

  std::optional<Grant> take_grant() {
    if (walker_.real() && run_.journal.passed_stop()) gate_.lapse();
    const bool repeats = call_.is_effect() && run_.course.repeats_last(call_);
    std::optional<Grant> grant = gate_.take_grant();
    if (grant) doubts_.ledger.interrupted.erase(call_.tool);
    if (!grant || !walker_.real()) return grant;
    // A yes to another call says nothing of what became of an earlier one.
    if (repeats || (call_.is_effect() && grant->binding.empty())) run_.course.account_for(call_.tool);
    if (run_.asked == call_.tool) run_.asked.clear();
    return grant;
  }

  void note_what_is_written() {
    const OriginSet origins = call_.arguments.whole_label().origins() | gate_.context();
    doubts_.wrote_hidden |= call_.is_effect() && origins.has(OriginSet::restricted);
  }

  Task<void> read(CallTool released, bool plain) {
    const std::string key = released.key;
    const std::function<Request()> request = [&] {
      if (plain) audit("allow");
      return std::move(released);
    };
    Channel::Lane lane{"tool " + call_.tool, plain ? gate_.tool.concurrency : 1};
    walker_.read_too_soon |= walker_.looks_past_effects;
    const Receipt* reply = co_await walker_.obtain(key, request, std::move(lane), &gate_.ahead());
    if (reply == nullptr) co_return;
    co_await take(*reply);
    if (walker_.real()) run_.course.read(call_.tool, call_.json, gate_.result());
  }

  /// Returns the effect's reply, or null if a replay finds that it got none.
  Task<const Receipt*> start_effect() {
    Journal& journal = run_.journal;
    const Course before = run_.course;
    const bool replayed = journal.expect("start", gate_.key) != nullptr;
    if (replayed && journal.take("unsent", gate_.key) != nullptr) co_return nullptr;
    CallTool request = gate_.release();
    note_what_is_written();
    run_.early.drop_reads();
    run_.course.start(call_);
    if (!replayed) {
      journal.add({"start", gate_.key});
      try {
        co_await run_.save();
      } catch (const Fault&) {
        journal.add({"unsent", gate_.key});
        run_.course = before;
        throw;
      }
    }
    doubts_.ledger.start(call_, gate_.decision().viewers, gate_.plan());
    if (!replayed) {
      const Channel::Wait wait = run_.channel.ask(std::move(request));
      Receipt came = co_await wait;
      co_return &journal.add(std::move(came));
    }
    const Receipt* reply = journal.take("reply", gate_.key);
    if (reply != nullptr) co_return reply;
    doubts_.ledger.interrupted.insert(call_.tool);
    run_.course.settle(false);
    co_return nullptr;
  }

  Task<void> finish_effect(const Receipt& came) {
    run_.course.settle(std::holds_alternative<Json>(came.reply));
    co_await run_.session.write_journal();
    if (!run_.setup.journals) co_await run_.save();
    co_await take(came);
  }

  Task<void> take(const Receipt& came) {
    const bool scouts = walker_.pace == Walker::Pace::scout;
    // The URLs in the arguments are the model's own, also where no result follows.
    if (!scouts && std::holds_alternative<Failure>(came.reply)) doubts_.links.add(call_.arguments);
    co_await audit_if_blocked(walker_, gate_, gate_.take(came));
    // What is read may be what an effect wrote, with a secret in a link.
    const Contract& contract = *call_.contract;
    const bool lends_links = contract.kind != Kind::run && !(contract.stays_in() && doubts_.wrote_hidden);
    if (!scouts) doubts_.links.add(call_.arguments, lends_links ? gate_.result() : Value());
  }

  void skip(const Grant& grant) {
    run_.skipped.emplace_back(Skipped{call_.tool, call_.json}, grant.action);
    run_.course.add("skipped");
    doubts_.links.add(call_.arguments);
    pass_over("ask", "skip");
  }

  void pass_over(const char* verdict, const char* answer = "") {
    audit(verdict, answer);
    walker_.skipped = true;
    gate_.pass_over();
  }

  void audit(const char* verdict, const char* answer = "") const {
    audit_decision(run_, gate_, findings(), verdict, answer, gate_.permitted());
  }

  Walker& walker_;
  Run& run_;
  Doubts& doubts_;
  Gate& gate_;
  const Call& call_;
};

}  // namespace

Task<void> Walker::conduct(Gate& gate) {
  past_effect &= !looks_past_effects;
  may_be_effect = !looks_past_effects && gate.call().is_effect();
  Passage passage(*this, gate);
  if (pace == Pace::real) co_await passage.for_real();
  if (pace == Pace::look) co_await passage.looking();
  if (pace == Pace::scout) co_await passage.scouting();
}

}  // namespace coatcheck
