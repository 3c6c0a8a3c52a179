#include "conversation/card.hpp"

#include <algorithm>
#include <unordered_set>

#include "conversation/card_action.hpp"
#include "conversation/card_names.hpp"
#include "conversation/card_reasons.hpp"
#include "display/display.hpp"
#include "url/answer.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

cards::Names names_of(const std::vector<OriginPtr>& origins) {
  cards::Names names;
  std::unordered_set<std::string_view> seen;
  for (const OriginPtr& origin : origins) {
    if (seen.insert(origin->name).second) names.push_back(safe_name(origin->name));
  }
  return names;
}

/// An argument's name in full, since it goes out too, and with no bar in it.
std::string heading(std::string_view name) {
  if (cards::is_plain(name)) return std::string(name);
  std::string out = "\"";
  for (const char c : unpadded(text::escape_line(name)))
    out += c == '|' ? std::string_view("\\u{7c}") : std::string_view(&c, 1);
  return out + '"';
}

/// A list of plain words needs no brackets and quotes.
std::string value_text(const Json& value) {
  const auto is_plain = [](const Json& item) {
    return item.is_string() && cards::is_plain(item.get_string());
  };
  if (!value.is_array() || value.get_array().empty() || !std::ranges::all_of(value.get_array(), is_plain))
    return unpadded(display(value));
  std::string out;
  for (const Json& item : value.get_array()) out.append(out.empty() ? "" : ", ").append(item.get_string());
  return out;
}

/// Every line of a value stands behind a bar, so that none can pass for the card's own.
std::string rows(const Call& call, const cards::Action& action) {
  constexpr std::size_t widest = 16;
  std::size_t width = 0;
  for (const auto& argument : call.json.get_object())
    width = std::max(width, std::min(heading(argument.key()).size(), widest));
  const std::string margin = '\n' + std::string(width + 3, ' ');
  std::string out;
  for (const auto& [name, value] : call.json.get_object()) {
    std::string start = heading(name);
    start.resize(std::max(width, start.size()), ' ');
    out += "\n  " + start + " | ";
    for (const char c : value_text(value)) {
      if (c == '\n') {
        out.append(margin).append("| ");
      } else {
        out += c;
      }
    }
    std::string holders = action.explained.contains(name) ? "" : cards::holders_of(call, name);
    std::ranges::replace(holders, '|', '/');
    if (!holders.empty()) out.append(margin).append("  (").append(holders).append(")");
  }
  return out;
}

}  // namespace

Card make_card(const Call& call, const Decision& decision, const User& user,
               const std::optional<std::string>& says) {
  Card card{.tool = call.tool, .arguments = call.json};
  for (const Finding& finding : decision.findings)
    card.reasons.push_back({name_of(finding.why), finding.argument, names_of(finding.culprits())});
  const cards::Action action = cards::action_of(call, decision.viewers, says);
  std::string text = action.question + rows(call, action);
  for (const std::string& reason : cards::reasons_of(call, decision, user)) text += "\n- " + reason;
  card.text = url::inert_text(text);
  return card;
}

}  // namespace coatcheck
