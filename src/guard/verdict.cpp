#include "guard/verdict.hpp"

#include <algorithm>
#include <set>

#include "guard/arguments.hpp"
#include "url/answer.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using url::Class;

/// Each takes a search, so any more in one request count as unknown.
constexpr std::size_t most_recipients = 1000;

void add_to_list(std::string& list, std::string_view value) {
  list.append(list.empty() ? "" : " and ").append(text::escape_line(value));
}

void check_urls(Judgement& judgement) {
  std::string composed;
  for (const auto& [url, found] : judgement.urls) {
    if (found == Class::composed) add_to_list(composed, url);
  }
  if (composed.empty()) return;
  judgement.reasons.push_back(
      {"composed-url",
       "The model read untrusted text, then wrote a URL that could carry your data: " + composed,
       "It holds a URL that is neither copied from the conversation nor made of the user's words. Search for "
       "the page, copy a link exactly as it appears in a result, or ask the user for the URL."});
}

/// A repeated URL counts again, since the order of the choices can spell a message too.
void check_count(Judgement& judgement, const std::string& digest, const Turn& turn) {
  if (judgement.urls.empty() || turn.chosen.contains(digest)) return;
  std::size_t count = judgement.urls.size();
  for (const auto& [call, urls] : turn.chosen) count += urls;
  if (count <= urls_per_turn) return;
  const std::string limit = std::to_string(urls_per_turn);
  std::string urls;
  for (const auto& [url, found] : judgement.urls) add_to_list(urls, url);
  judgement.reasons.push_back(
      {"too-many-urls",
       "The model is past " + limit + " URLs in this turn, and its choices could carry your data: " + urls,
       "It goes past the limit of " + limit +
           " URLs in a turn. Answer with what you have, or ask the user whether to go on."});
}

}  // namespace

bool Judge::is_of_user_words(std::string_view url) {
  return presence_ == Presence::attended && !state_.turn.doubted && state_.turn.words.admits(url);
}

void Judge::classify_urls(Judgement& judgement, const Contract& contract) {
  for (auto& [url, locator] : urls_in(judgement.arguments, contract)) {
    const auto seen = state_.seen.find(url);
    if (seen && locator != nullptr) *locator = *seen;
    const Class found = seen ? Class::copied : is_of_user_words(url) ? Class::user_words : Class::composed;
    judgement.urls.emplace_back(std::move(url), found);
  }
}

void Judge::check_recipients(Judgement& judgement, const Contract& contract) {
  std::string unknown;
  std::set<std::string> checked;
  for (const std::string& recipient : recipients_in(judgement.arguments, contract)) {
    if (!checked.insert(recipient).second) continue;
    if (policy_.addresses.contains(recipient)) continue;
    if (++searches_ > most_recipients || !state_.recipients.knows(recipient)) add_to_list(unknown, recipient);
  }
  if (unknown.empty()) return;
  judgement.reasons.push_back(
      {"untrusted-recipient",
       "The model read untrusted text, then chose a recipient that you did not give: " + unknown,
       "It has a recipient that the user did not write and no trusted tool gave. Ask the user for the "
       "address."});
}

Judgement Judge::call(const Item& call, const PendingCall& pending) {
  Judgement judgement{.arguments = call.arguments};
  if (!call.fault.empty()) {
    judgement.reasons.push_back({"malformed", "", "It is malformed: " + call.fault + "."});
    return judgement;
  }
  const Contract& contract = policy_.contract(call.tool);
  if (contract.block) judgement.reasons.push_back({"blocked", "", "This tool is blocked."});
  if (contract.ask) {
    judgement.reasons.push_back({"always-ask", "This tool needs your approval each time.",
                                 "This tool needs the user's approval, and there is no way to ask for it."});
  }

  const url::UserWords::Budget unspent = state_.turn.words.budget;
  classify_urls(judgement, contract);
  if (!pending.early) {
    check_urls(judgement);
    check_recipients(judgement, contract);
    check_count(judgement, pending.digest, state_.turn);
  }
  if (pending.early || !judgement.reasons.empty()) {
    state_.turn.words.budget = unspent;
  } else if (!judgement.urls.empty()) {
    state_.turn.chosen[pending.digest] = judgement.urls.size();
  }
  return judgement;
}

std::string Judge::safe_answer(std::string_view answer) {
  if (!state_.untrusted) return url::safe_text(answer);
  return url::safe_text(answer,
                        [&](std::string_view url) { return state_.seen.find(url) || is_of_user_words(url); });
}

}  // namespace coatcheck::guard
