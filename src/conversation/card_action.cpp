#include "conversation/card_action.hpp"

#include <algorithm>

#include "conversation/card_names.hpp"
#include "display/display.hpp"
#include "url/text.hpp"

namespace coatcheck::cards {
namespace {

void add_values(Names& names, const Json& json) {
  if (json.is_array()) {
    for (const Json& item : json.get_array()) add_values(names, item);
  } else if (!json.is_null() && json != "") {
    names.push_back(quote(display(json)));
  }
}

class Phraser {
 public:
  Phraser(const Call& call, Action& action) : call_(call), action_(action) {}

  std::string fill(std::string_view pattern) {
    std::string out;
    for (std::size_t open = pattern.find('{'); open != pattern.npos; open = pattern.find('{')) {
      const std::size_t close = pattern.find('}', open);
      out += text::escape_line(pattern.substr(0, open));
      const std::string filling = value(std::string(pattern.substr(open + 1, close - open - 1)));
      pattern.remove_prefix(close + 1);
      if (out.ends_with('"') && pattern.starts_with('"') && filling.find('"') != filling.npos) {
        out.pop_back();  // The value brings its own quotes.
        pattern.remove_prefix(1);
      }
      out += filling;
    }
    return out + text::escape_line(pattern);
  }

  std::string by_default(const People& viewers) {
    const std::string words = words_of(call_.tool);
    const std::string verb = words.substr(0, words.find(' '));
    std::string out = verb == words ? "Use " + quote(call_.tool) : safe_name(words);
    if (text::is_letter(out.front())) out.front() = static_cast<char>(out.front() & ~0x20);

    const JsonObject& arguments = call_.json.get_object();
    Names recipients;
    for (const std::string& name : call_.contract->recipients) {
      if (const Json* given = arguments.if_contains(name)) add_values(recipients, *given);
    }
    if (!recipients.empty() && verb != words && text::is_listed(verb, "send forward share"))
      return out + (verb == "share" ? " with " : " to ") + listed(recipients);
    if (arguments.size() == 1 && recipients.empty() && !arguments.begin()->value().is_object())
      out += ": " + value(arguments.begin()->key());
    Names people;
    std::ranges::transform(viewers.names, std::back_inserter(people), person);
    if (viewers.anyone && call_.contract->kind == Kind::send) people.emplace(people.begin(), "outsiders");
    return people.empty() ? out : out + ", seen by " + listed(people);
  }

 private:
  std::string value(const std::string& argument) {
    Names names;
    if (const Json* given = call_.json.get_object().if_contains(argument)) add_values(names, *given);
    if (names.empty()) return "(none)";
    const std::string holders = holders_of(call_, argument);
    if (holders.empty()) return listed(names);
    action_.explained.insert(argument);
    return listed(names) + " (" + holders + ')';
  }

  const Call& call_;
  Action& action_;
};

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text::is_blank(text.front()) || text.front() == '-')) text.remove_prefix(1);
  while (!text.empty() && (text::is_blank(text.back()) || text.back() == '.')) text.remove_suffix(1);
  return text;
}

}  // namespace

Action action_of(const Call& call, const People& viewers, const std::optional<std::string>& says) {
  Action action;
  Phraser phraser(call, action);
  std::string line = says ? safe_name(trimmed(*says)) : phraser.fill(trimmed(call.contract->says));
  if (line.empty()) line = phraser.by_default(viewers);
  action.question = line.ends_with('?') || line.ends_with("？") || line.ends_with("؟") ? line : line + '?';
  return action;
}

std::string holders_of(const Call& call, const std::string& argument) {
  constexpr std::size_t most = 20;  // Each id costs a walk over its origins.
  const std::optional<Value> value = call.arguments.member(argument);
  if (!value || std::ranges::count(call.contract->content, argument) > 0) return {};
  if (value->type() != Value::Type::array) return holder_of(argument, *value).value_or("");
  Names names;
  for (std::size_t i = 0; i < std::min(value->count(), most); ++i) {
    std::optional<std::string> holder = holder_of(argument, value->part(i));
    if (!holder) return {};
    names.push_back(std::move(*holder));
  }
  names.resize(value->count());
  return listed(names);
}

}  // namespace coatcheck::cards
