#include "conversation/asking.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "conversation/audit.hpp"
#include "conversation/card.hpp"
#include "conversation/suggestion.hpp"
#include "schema/schema.hpp"

namespace coatcheck {
namespace {

class Asker {
 public:
  Asker(Walker& walker, Gate& gate)
      : walker_(walker), run_(walker.run), session_(run_.session), gate_(gate), binding_(gate.binding()) {}

  Task<void> ask() {
    Journal& journal = run_.journal;
    const Receipt* shown = journal.expect("card", binding_);
    if (shown == nullptr) {
      Json composed = co_await compose();
      shown = &journal.add({"card", binding_, std::move(composed)});
    }
    const Json& entry = std::get<Json>(shown->reply);
    const Card card = read_card(entry.at("card"));
    run_.early.restore(entry.at("answers").as_array());
    if (journal.passed_stop()) co_return gate_.lapse();
    run_.heed_notes();

    const Receipt* said = journal.expect("answer", card.id);
    if (said == nullptr) {
      Receipt given = co_await show(card);
      said = &journal.add(std::move(given));
    }
    // A kill can leave the answer in the journal and the card open in the state. No later card may get its
    // id.
    if (session_.record.card == card.id) session_.close_card();
    const CardAnswer answer = read_answer(std::get<Json>(said->reply));
    if (answer.approve == Answer::no) audit("ask", "no");
    gate_.hear(*shown, *said);
    if (!card.also.empty()) run_.also_ignored = answer.also.empty() ? run_.also_ignored + 1 : 0;
  }

 private:
  /// What the journal keeps of a card: itself, what its later calls are bound to, and the reader's answers
  /// for them.
  Task<Json> compose() {
    Card card = co_await word_card(walker_, gate_);
    const Record& record = session_.record;
    // With no journal, the state still knows a card that was open.
    const bool was_open = !record.card.empty() && record.card_digest == card_digest();
    if (run_.monitor.turn().unattended ||
        !(run_.setup.can_ask || !record.card.empty() || !session_.visit.given.card.empty())) {
      audit("block");
      session_.visit.result.permits = narrowest_permits(gate_.call(), gate_.decision());
      fail(Status::blocked, Advice("A call needs the user's approval, and there is nobody to ask."),
           card.text);
    }
    card.id =
        was_open
            ? record.card
            : 'c' + digest(run_.setup.nonce, std::to_string(++session_.cards_made) + binding_).substr(0, 24);

    constexpr std::size_t most_ignored = 10;  // A handler that never answers them should not pay for them.
    std::vector<Walker::Foreseen> foreseen;
    if (run_.also_ignored < most_ignored && !run_.course.retracing())
      foreseen = co_await walker_.look(gate_.ahead());
    run_.early.keep_answers();
    JsonArray later;
    for (std::size_t i = 1; i < foreseen.size(); ++i) {
      card.also.emplace_back(std::move(foreseen[i].card)).id =
          card.id + '-' + std::to_string(i) + '-' +
          digest(run_.setup.key, card.id + foreseen[i].binding).substr(0, 16);
      later.push_back(JsonArray{foreseen[i].key, foreseen[i].binding});
    }
    JsonObject entry;
    entry["card"] = to_json(card);
    entry["later"] = std::move(later);
    entry["answers"] = run_.early.answers();
    co_return entry;
  }

  [[nodiscard]] std::string card_digest() const {
    return digest(run_.setup.key, run_.monitor.turn().salt + binding_);
  }

  /// Returns the answer. The state names the card from before it is shown until it is answered or withdrawn.
  Task<Receipt> show(const Card& card) {
    Record& record = session_.record;
    record.card = card.id;
    record.last.asked = gate_.call().tool;
    record.card_digest = card_digest();
    Receipt said{"answer", card.id, Json(to_json(CardAnswer(Answer::park)))};
    try {
      co_await run_.save();
      run_.heed_notes();
      if (std::optional<Json> given = answer_given(card)) {
        said.reply = std::move(*given);
      } else if (run_.setup.can_ask) {
        ShowCard request{session_.visit.card.emplace(card)};
        said = co_await run_.channel.ask(std::move(request), Phase::at_card);
      }
    } catch (...) {
      if (!session_.visit.cut_short) withdraw(card);
      throw;
    }
    session_.visit.card.reset();
    if (read_answer(std::get<Json>(said.reply)).approve == Answer::park) {
      session_.visit.result.card = card;
      fail(Status::waiting, Advice("Waiting for your answer."), card.text.substr(0, card.text.find('\n')));
    }
    session_.close_card();
    co_return said;
  }

  /// The answer that the turn was resumed with, once, if it is for this card and fits it.
  std::optional<Json> answer_given(const Card& card) {
    Resumption& given = session_.visit.given;
    if (given.card != card.id) run_.heed_no();
    if (given.card != card.id || given.answer.approve == Answer::later) return std::nullopt;
    const CardAnswer answer = std::exchange(given.answer, Answer::later);
    try {
      check_answer(run_.setup, card, answer);
    } catch (const Error&) {
      return std::nullopt;
    }
    return to_json(answer);
  }

  void withdraw(const Card& card) {
    session_.close_card();
    run_.report({{"event", "withdrawn"}, {"id", card.id}});
    audit("ask", "withdrawn");
  }

  void audit(const char* verdict, const char* answer = "") const {
    audit_decision(run_, gate_, gate_.decision().findings, verdict, answer);
  }

  Walker& walker_;
  Run& run_;
  Session& session_;
  Gate& gate_;
  const std::string binding_;
};

Task<void> ask_what_it_says(Walker& walker, const Call& call, std::optional<std::string>& says) {
  const Question question{"says"};
  const Json said = co_await walker.ask_function(call, question);
  says = display(said);
}

}  // namespace

Task<void> ask_user(Walker& walker, Gate& gate) {
  Asker asker(walker, gate);
  co_await asker.ask();
}

Task<Card> word_card(Walker& walker, const Gate& gate) {
  const Call& call = gate.call();
  std::optional<std::string> says;
  if (call.contract->computed.says)
    co_await audit_if_blocked(walker, gate, ask_what_it_says(walker, call, says));
  Card card = make_card(call, gate.decision(), walker.run.monitor.user(), says);
  for (const std::string& name : call.contract->content) {
    const auto is_content = [&](const Contract* other) {
      return std::ranges::count(other->content, name) > 0;
    };
    if (call.json.as_object().contains(name) && std::ranges::all_of(call.others, is_content))
      card.editable.push_back(name);
  }
  co_return card;
}

void check_answer(const Setup& setup, const Card& card, const CardAnswer& answer) {
  for (const auto& [id, said] : answer.also) {
    if (std::ranges::count(card.also, id, &Card::id) == 0)
      throw Error("the card lists no later call " + safe_name(id));
    if (said != Answer::yes && said != Answer::skip) throw Error("a later call takes a yes or a skip");
  }
  if (answer.arguments.is_null()) return;
  if (answer.approve != Answer::yes || !answer.arguments.is_object())
    throw Error("`arguments` must be an object, and goes with a yes");
  const ToolSpec& tool = *std::ranges::find(setup.tools, card.tool, &ToolSpec::name);
  Json reworded = card.arguments;
  for (const auto& [name, value] : answer.arguments.get_object()) {
    Json& now = reworded.as_object()[name];
    if (now != value && std::ranges::count(card.editable, name) == 0)
      throw Error("`" + safe_name(name) + "` can't be changed on the card: only the call's content can");
    now = value;
  }
  const Extent extent = measure(reworded);
  if (extent.bytes > setup.limits.value_bytes || extent.depth > setup.limits.value_depth)
    throw Error("the reworded call goes past value_bytes or value_depth");
  // The user's words must not bring the call under another contract than the one that it was judged by.
  for (const When& when : tool.contract.when) {
    if (when.applies(reworded.as_object()) != when.applies(card.arguments.as_object()))
      throw Error("that would make it another kind of call: answer with a note instead");
  }
  Matches unchecked;
  std::optional<std::string> complaint;
  try {
    complaint = misfit(tool.input_schema, reworded, unchecked);
  } catch (const Fault& fault) {
    throw Error(fault.advice.text());
  }
  if (complaint && unchecked.empty()) throw Error("the reworded argument of " + card.tool + " " + *complaint);
}

}  // namespace coatcheck
