#include "guard/replay.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "guard/addressees.hpp"
#include "guard/arguments.hpp"
#include "guard/content.hpp"
#include "guard/fields.hpp"
#include "guard/history.hpp"

namespace coatcheck::guard {
namespace {

using Type = Item::Type;

/// Starts the key of each pending call that is not a sub-agent's.
constexpr std::string_view own = "own:";

/// The most calls that wait for their results between requests.
constexpr std::size_t most_pending = 128;

class Replay {
 public:
  Replay(const Request& request, const Policy& policy, State& state, Judge& judge)
      : request_(request),
        policy_(policy),
        state_(state),
        judge_(judge),
        position_(locate(request, state.bookmark)) {
    for (std::size_t index = 0; index < request.items.size(); ++index) {
      const Item& item = request.items[index];
      if (item.type == Type::user) turn_start_ = index;
      if (item.type == Type::call && request.approved.contains(item.id)) ++uses_[item.id];
    }
    for (const auto& [key, call] : state.pending) order_ = std::max(order_, call.order);
  }

  std::vector<Judgement> run(const std::vector<std::size_t>& open) && {
    first_order_ = order_;
    if (request_.untrusted) state_.untrusted = true;
    if (!request_.only_new && !request_.subagent) account_for_lost_calls();
    take_approvals(open);
    take_user_words();
    // A history that only went on need not be read again, unless it could still prove untrusted.
    std::size_t first = position_.continues && state_.untrusted ? position_.unread : 0;
    if (!open.empty()) first = std::min(first, open.front());
    for (std::size_t index = 0; index < request_.items.size(); ++index) {
      if (index >= first || request_.items[index].type == Type::system)
        take(index, std::ranges::binary_search(open, index));
    }
    state_.bookmark = advance(state_.bookmark, request_, open);
    forget_oldest_calls();
    return std::move(judgements_);
  }

 private:
  /// A call that left the history before the guard saw its result may live on in a summary.
  void account_for_lost_calls() {
    std::set<std::string> traces;
    for (const Item& item : request_.items) {
      if (!state_.pending.contains(key_of(item.id))) continue;
      if (item.type == Type::call) traces.insert(digest_of(item));
      if (item.type == Type::result) traces.insert(key_of(item.id));
    }
    const auto is_lost = [&](const auto& call) {
      return call.first.starts_with(own) && !traces.contains(call.first) &&
             !traces.contains(call.second.digest);
    };
    if (std::erase_if(state_.pending, is_lost) == 0) return;
    state_.untrusted = true;
    position_.continues = false;
  }

  /// An open call is judged before its yes counts, so that no stale yes releases it.
  void take_approvals(const std::vector<std::size_t>& open) {
    std::set<std::string> ids = request_.approved;
    for (const std::size_t index : open) ids.erase(request_.items[index].id);
    for (const std::string& id : ids) {
      const auto call = state_.pending.find(key_of(id));
      if (call != state_.pending.end()) state_.approve(call->first, call->second);
    }
  }

  /// Should the result of such a call still come, it is untrusted and a source of nothing.
  void forget_oldest_calls() {
    if (state_.pending.size() <= most_pending) return;
    std::vector<std::size_t> orders;
    orders.reserve(state_.pending.size());
    for (const auto& [key, call] : state_.pending) orders.push_back(call.order);
    std::ranges::sort(orders, std::greater());
    const std::size_t newest_dropped = std::min(orders[most_pending], first_order_);
    if (std::erase_if(state_.pending, [&](const auto& call) { return call.second.order <= newest_dropped; }) >
        0)
      state_.untrusted = true;
  }

  void take(std::size_t index, bool is_open) {
    const Item& item = request_.items[index];
    const bool is_unread = index >= position_.unread;
    switch (item.type) {
      case Type::system:
        // Where the history was rewritten, the system prompt may hold the summary.
        if (position_.continues || (!state_.untrusted && !request_.subagent))
          return add_links(Content(*item.content), {});
        return model_wrote(*item.content);
      case Type::user:
        return take_user_message(index);
      case Type::model:
        return model_wrote(*item.content);
      case Type::call:
        // Earlier calls are judged too, for what they spent and what has left.
        return take_call(item, is_open, is_unread && (position_.located || index >= turn_start_));
      case Type::result:
        return take_result(item, is_unread);
      case Type::document:
        if (is_unread) add_links(Content(*item.content), {});
        [[fallthrough]];
      case Type::unknown:
        state_.untrusted = true;
    }
  }

  void begin_turn(std::string_view message) {
    if (request_.unattended) {
      state_.seen.add(message);
      state_.turn = {};
      return;
    }
    state_.vouch(message);
    state_.recipients.add(message);
    state_.turn = {.message = std::string(message), .words = url::UserWords(message)};
  }

  void take_user_words() {
    if (!request_.user_words) return;
    state_.turn.doubted = false;
    if (request_.unattended) return state_.seen.add(*request_.user_words);
    if (*request_.user_words != state_.turn.message) begin_turn(*request_.user_words);
  }

  void take_user_message(std::size_t index) {
    const std::string& message = request_.items[index].text;
    const bool is_new = position_.located && index >= position_.unread;
    if (is_new && !request_.user_words) return begin_turn(message);
    if (is_new && position_.continues && index == turn_start_) begin_turn(*request_.user_words);
    state_.seen.wrote(message);
    if (index == turn_start_ && !position_.located && !request_.user_words && !request_.subagent) {
      state_.turn.doubted = message != state_.turn.message;
    }
  }

  void take_call(const Item& call, bool is_open, bool spends) {
    std::string digest = digest_of(call);
    PendingCall& pending = state_.pending[key_of(call.id)];
    const bool is_again = pending.digest == digest;
    // Judging a call again, after a result of the same step came back, must not change its verdict.
    const bool early = !state_.untrusted || (pending.early && is_again && !request_.untrusted);
    const Contracts contracts = policy_.contracts_for(call, early ? Deciding::trusted : Deciding::untrusted);
    Json arguments = call.arguments;
    const Outflow outflow = outflow_of(arguments, contracts, policy_.programs);

    // With two calls of one id, nobody knows whose a result is.
    const bool ambiguous = !step_.insert(call.id).second;
    pending = {
        .digest = std::move(digest),
        .early = early,
        .trusted = std::ranges::all_of(contracts, &Contract::trusted) && !ambiguous && call.fault.empty(),
        .gives_links = outflow.gives_links && (!ambiguous || pending.gives_links) && call.fault.empty(),
        .order = is_again ? pending.order : ++order_};
    if (pending.trusted)
      for_each_text(call.arguments, [&](std::string_view text) { pending.arguments.append(text) += '\n'; });
    if (outflow.pages.size() == 1 && !ambiguous)
      pending.page = state_.seen.find(outflow.pages[0]).value_or(outflow.pages[0]);

    if (is_open || (spends && !outflow.urls.empty())) {
      Judgement judgement = judge_.call(call, contracts, outflow, pending);
      judgement.arguments = std::move(arguments);
      if (is_open) judgements_.push_back(std::move(judgement));
      if (uses_.contains(call.id) && uses_[call.id] == 1) state_.approve(key_of(call.id), pending);
    }
    // A refused recipient reached no tool, so a trusted one may still give it later.
    const bool sends = std::ranges::all_of(contracts, [&](const Contract* contract) {
      return contract->kind == Kind::send || !recipients_in(call.tool, call.arguments, *contract).empty();
    });
    model_wrote(call.arguments, [&](std::string_view text) {
      if (!sends) state_.recipients.wrote(text);
    });
    for (const std::string& word : outflow.words) {
      if (word.find('/') != std::string::npos || word.find("www.") != std::string::npos)
        state_.seen.wrote(word);
    }
  }

  void take_result(const Item& result, bool is_unread) {
    step_.clear();
    // A result whose call is unknown might be a program's output, so it is a source of nothing.
    PendingCall call;
    if (auto found = state_.pending.extract(key_of(result.id))) call = std::move(found.mapped());
    if (call.allowed) {
      for (const std::string& url : call.held) state_.mark_left(url);
    }
    const Content content(*result.content);
    const bool failed = result.failed || content.reports_error();
    if (!call.trusted || failed) state_.untrusted = true;
    if (!is_unread) return;
    if (call.gives_links) add_links(content, call.page);
    if (call.trusted && !failed) {
      std::string whole;
      content.for_each_text([&](std::string_view text) { whole.append(text) += '\n'; });
      state_.recipients.add_result(whole, call.arguments);
    }
  }

  void add_links(const Content& content, std::string_view page) {
    // An address that the model made up is no base, unless it has left.
    content.for_each_page(
        page,
        [&](std::string_view address) {
          state_.seen.add(address);
          return state_.seen.find(address) || state_.find_left(address);
        },
        [&](std::string_view text, std::string_view base) { state_.seen.add(text, base); });
  }

  /// Each text is also read as it would be if a tool returned it.
  void model_wrote(const Json& content, const std::function<void(std::string_view)>& also = nullptr) {
    const auto take = [&](std::string_view text) {
      state_.seen.wrote(text);
      if (also) also(text);
    };
    for_each_text(content, [&](std::string_view text) {
      take(text);
      if (const auto inner = json_in(text)) for_each_text(*inner, take);
    });
  }

  /// A sub-agent's model may hand out the same ids as its parent's.
  [[nodiscard]] std::string key_of(const std::string& id) const {
    return std::string(request_.subagent ? "sub:" : own) + id;
  }

  const Request& request_;
  const Policy& policy_;
  State& state_;
  Judge& judge_;
  Position position_;
  std::size_t turn_start_ = 0;       ///< The index of the last user message.
  std::set<std::string_view> step_;  ///< The ids of the calls since the last result.
  std::map<std::string, int> uses_;  ///< How many calls have each approved id.
  std::size_t order_ = 0;            ///< Of the last call.
  std::size_t first_order_ = 0;      ///< The same, before this request.
  std::vector<Judgement> judgements_;
};

}  // namespace

std::vector<Judgement> replay(const Request& request, const std::vector<std::size_t>& open,
                              const Policy& policy, State& state, Judge& judge) {
  return Replay(request, policy, state, judge).run(open);
}

}  // namespace coatcheck::guard
