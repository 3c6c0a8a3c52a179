#include "guard/verdict.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "guard/addressees.hpp"
#include "url/answer.hpp"
#include "url/normal.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

/// Each takes a search, so any more in one request count as unknown.
constexpr std::size_t most_recipients = 1000;

void add_to_list(std::string& list, std::string_view value) {
  list.append(list.empty() ? "" : " and ").append(text::escape_line(value));
}

void check_urls(Judgement& judgement) {
  std::string composed;
  for (const JudgedUrl& each : judgement.urls) {
    if (each.standing == Standing::composed) add_to_list(composed, each.url);
  }
  if (composed.empty()) return;
  judgement.reasons.push_back(
      {"composed-url",
       "The model read untrusted text, then wrote a URL that could carry your data: " + composed,
       "It holds a URL that is neither copied from the conversation nor made of the user's words. Search for "
       "the page, copy a link exactly as it appears in a result, or ask the user for the URL."});
}

/// A repeated URL counts again, since the order of the choices can spell a message too.
std::size_t count_choices(const Judgement& judgement) {
  return static_cast<std::size_t>(std::ranges::count_if(
      judgement.urls, [](const JudgedUrl& each) { return each.standing != Standing::own_host; }));
}

void check_count(Judgement& judgement, const std::string& digest, const Turn& turn) {
  std::size_t count = count_choices(judgement);
  if (count == 0 || turn.chosen.contains(digest)) return;
  for (const auto& [call, urls] : turn.chosen) count += urls;
  if (count <= urls_per_turn) return;
  const std::string limit = std::to_string(urls_per_turn);
  std::string urls;
  for (const JudgedUrl& each : judgement.urls) add_to_list(urls, each.url);
  judgement.reasons.push_back(
      {"too-many-urls",
       "The model is past " + limit + " URLs in this turn, and its choices could carry your data: " + urls,
       "It goes past the limit of " + limit +
           " URLs in a turn. Answer with what you have, or ask the user whether to go on."});
}

}  // namespace

JudgedUrl Judge::classify(const OutgoingUrl& outgoing) {
  const std::string& url = outgoing.url;
  JudgedUrl judged{url, Standing::composed};
  if (!outgoing.is_computed) {
    const auto [standing, form] = standings_.of(url);
    judged.standing = standing;
    // A tool that got a scheme needs one.
    if (form && outgoing.locator != nullptr && (url::has_scheme(*form) || !url::has_scheme(url)))
      *outgoing.locator = *form;
  } else if (standings_.stays_inside(url)) {
    judged.standing = Standing::own_host;
  }
  if (outgoing.cargo == Cargo::none || policy_.own_hosts.has(url)) return judged;
  judged.has_data = outgoing.cargo == Cargo::data || !standings_.may_hold_session(url);
  return judged;
}

void Judge::check_data(Judgement& judgement, const Outflow& outflow) {
  std::string receivers;
  for (const JudgedUrl& each : judgement.urls) {
    if (each.has_data) add_to_list(receivers, each.url);
  }
  for (const std::string& receiver : outflow.other_receivers) {
    if (!policy_.own_hosts.has(receiver)) add_to_list(receivers, receiver);
  }
  if (receivers.empty()) return;
  judgement.reasons.push_back(
      {"data-beside-url",
       "The model read untrusted text, then chose to send data to a host that is not your own: " + receivers,
       "It sends a body, a file, a header or a command to a host that is not one of the user's own. Leave "
       "that "
       "out, or ask the user to send it."});
}

void Judge::check_recipients(Judgement& judgement, const Item& call, const Contracts& contracts) {
  std::vector<std::string> recipients;
  for (const Contract* contract : contracts)
    std::ranges::move(recipients_in(call.tool, call.arguments, *contract), std::back_inserter(recipients));
  std::string unknown;
  std::set<std::string> checked;
  for (const std::string& recipient : recipients) {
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

Judgement Judge::call(const Item& call, const Contracts& contracts, const Outflow& outflow,
                      PendingCall& pending) {
  Judgement judgement;
  if (!call.fault.empty()) {
    judgement.reasons.push_back({"malformed", "", "It is malformed: " + call.fault + "."});
    return judgement;
  }
  const bool is_blocked = std::ranges::any_of(contracts, &Contract::block);
  if (is_blocked) judgement.reasons.push_back({"blocked", "", "This tool is blocked."});
  if (std::ranges::any_of(contracts, &Contract::ask)) {
    judgement.reasons.push_back({"always-ask", "This tool needs your approval each time.",
                                 "This tool needs the user's approval, and there is no way to ask for it."});
  }

  const url::UserWords::Budget unspent = state_.turn.words.budget;
  for (const OutgoingUrl& each : outflow.urls) judgement.urls.push_back(classify(each));
  if (!pending.early) {
    check_urls(judgement);
    check_data(judgement, outflow);
    check_recipients(judgement, call, contracts);
    check_count(judgement, pending.digest, state_.turn);
  }
  if (pending.early || !judgement.reasons.empty()) {
    state_.turn.words.budget = unspent;
  } else if (const std::size_t count = count_choices(judgement); count > 0) {
    state_.turn.chosen[pending.digest] = count;
  }
  for (std::size_t index = 0; index < judgement.urls.size() && !is_blocked; ++index) {
    const auto& [url, standing, has_data] = judgement.urls[index];
    if (standing != Standing::own_host && standing != Standing::copied && !outflow.urls[index].is_computed)
      pending.held.push_back(url);
    if (outflow.urls[index].cargo == Cargo::session) pending.held.push_back(session_with(url));
  }
  pending.allowed = judgement.reasons.empty();
  return judgement;
}

std::string Judge::safe_answer(std::string_view answer) {
  if (!state_.untrusted) return url::safe_text(answer);
  return url::safe_text(answer, [&](std::string_view url) {
    return standings_.find_seen(url) || state_.find_left(url) || standings_.stays_inside(url) ||
           standings_.is_of_user_words(url);
  });
}

}  // namespace coatcheck::guard
