#include "guard/replay.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "guard/arguments.hpp"
#include "guard/fields.hpp"
#include "guard/history.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using Type = Item::Type;

/// Starts the key of each pending call that is not a sub-agent's.
constexpr std::string_view own = "own:";

/// The object or list that `text` is the JSON of, if any.
std::optional<Json> json_in(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return std::nullopt;
  try {
    return parse_json(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// A result's content, with JSON in text read as JSON, since that is how most tools answer.
class Content {
 public:
  explicit Content(const Json& content) {
    if (!content.is_array()) {
      add(content);
      return;
    }
    for (const Json& block : content.get_array())
      add(member(block, "text").is_string() ? member(block, "text") : block);
  }

  void for_each_text(const std::function<void(std::string_view)>& visit) const {
    for (const Json* part : plain_) guard::for_each_text(*part, visit);
    for (const Json& part : parsed_) guard::for_each_text(part, visit);
  }

  /// OpenAI's formats have no flag for a failure, so this goes by how frameworks report one.
  [[nodiscard]] bool reports_error() const {
    const auto says_error = [](const Json& part) {
      if (!part.is_string())
        return member(part, "isError") == true ||
               (!member(part, "error").is_null() && member(part, "error") != false);
      const std::string start = text::lower(std::string_view(part.get_string()).substr(0, 40));
      return start.starts_with("error") || start.starts_with("an error") || start.starts_with("traceback");
    };
    return std::ranges::any_of(parsed_, says_error) ||
           std::ranges::any_of(plain_, [&](const Json* part) { return says_error(*part); });
  }

 private:
  void add(const Json& part) {
    if (auto inner = part.is_string() ? json_in(part.get_string()) : std::nullopt) {
      parsed_.push_back(std::move(*inner));
    } else {
      plain_.push_back(&part);
    }
  }

  std::vector<const Json*> plain_;
  std::vector<Json> parsed_;
};

class Replay {
 public:
  Replay(const Request& request, const Policy& policy, State& state, Judge& judge)
      : request_(request),
        policy_(policy),
        state_(state),
        judge_(judge),
        position_(locate(request, state.bookmark)) {
    for (std::size_t index = 0; index < request.items.size(); ++index) {
      if (request.items[index].type == Type::user) turn_start_ = index;
    }
  }

  std::vector<Judgement> run(const std::vector<std::size_t>& open) && {
    if (request_.untrusted) state_.untrusted = true;
    if (!request_.only_new && !request_.subagent) account_for_lost_calls();
    take_user_words();
    // A history that only went on need not be read again, unless it could still prove untrusted.
    std::size_t first = position_.continues && state_.untrusted ? position_.unread : 0;
    if (!open.empty()) first = std::min(first, open.front());
    for (std::size_t index = 0; index < request_.items.size(); ++index) {
      if (index >= first || request_.items[index].type == Type::system)
        take(index, std::ranges::binary_search(open, index));
    }
    state_.bookmark = advance(state_.bookmark, request_, open);
    return std::move(judgements_);
  }

 private:
  /// A call that left the history before the guard saw its result may live on in a summary.
  void account_for_lost_calls() {
    std::set<std::string> traces;
    for (const Item& item : request_.items) {
      if (!state_.pending.contains(key_of(item))) continue;
      if (item.type == Type::call) traces.insert(digest_of(item));
      if (item.type == Type::result) traces.insert(key_of(item));
    }
    const auto is_lost = [&](const auto& call) {
      return call.first.starts_with(own) && !traces.contains(call.first) &&
             !traces.contains(call.second.digest);
    };
    if (std::erase_if(state_.pending, is_lost) == 0) return;
    state_.untrusted = true;
    position_.continues = false;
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
        // Earlier calls of this turn are judged too, for what they spent.
        return take_call(item, is_open, is_unread && index >= turn_start_);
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
    state_.seen.vouch(message);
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
    const Contract& contract = policy_.contract(call.tool);
    const PendingCall& pending = remember(call, contract);
    if (is_open) {
      judgements_.push_back(judge_.call(call, pending));
    } else if (Json arguments = call.arguments; spends && !urls_in(arguments, contract).empty()) {
      (void)judge_.call(call, pending);
    }
    // A refused recipient reached no tool, so a trusted one may still give it later.
    const bool sends = contract.kind == Kind::send || !recipients_in(call.arguments, contract).empty();
    model_wrote(call.arguments, [&](std::string_view text) {
      if (!sends) state_.recipients.wrote(text);
    });
  }

  const PendingCall& remember(const Item& call, const Contract& contract) {
    PendingCall& pending = state_.pending[key_of(call)];
    std::string digest = digest_of(call);
    // Judging a call again, after a result of the same step came back, must not change its verdict.
    const bool early =
        !state_.untrusted || (pending.early && pending.digest == digest && !request_.untrusted);
    // With two calls of one id, nobody knows whose a result is.
    const bool ambiguous = !step_.insert(call.id).second;
    pending = {.digest = std::move(digest),
               .early = early,
               .trusted = contract.trusted && !ambiguous,
               .gives_links = !runs_program(call.arguments, contract) && (!ambiguous || pending.gives_links)};
    if (pending.trusted)
      for_each_text(call.arguments, [&](std::string_view text) { pending.arguments.append(text) += '\n'; });
    Json arguments = call.arguments;
    std::vector<OutgoingUrl> locators = urls_in(arguments, Contract{.kind = Kind::read});
    if (locators.size() == 1 && !ambiguous)
      pending.page = state_.seen.find(locators[0].url).value_or(locators[0].url);
    return pending;
  }

  void take_result(const Item& result, bool is_unread) {
    step_.clear();
    // A result whose call is unknown might be a program's output, so it is a source of nothing.
    PendingCall call;
    if (auto found = state_.pending.extract(key_of(result))) call = std::move(found.mapped());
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
    content.for_each_text([&](std::string_view text) { state_.seen.add(text, page); });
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
  [[nodiscard]] std::string key_of(const Item& item) const {
    return std::string(request_.subagent ? "sub:" : own) + item.id;
  }

  const Request& request_;
  const Policy& policy_;
  State& state_;
  Judge& judge_;
  Position position_;
  std::size_t turn_start_ = 0;       ///< The index of the last user message.
  std::set<std::string_view> step_;  ///< The ids of the calls since the last result.
  std::vector<Judgement> judgements_;
};

}  // namespace

std::vector<Judgement> replay(const Request& request, const std::vector<std::size_t>& open,
                              const Policy& policy, State& state, Judge& judge) {
  return Replay(request, policy, state, judge).run(open);
}

}  // namespace coatcheck::guard
