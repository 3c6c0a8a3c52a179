#include "conversation/card.hpp"

#include <algorithm>

#include "kernel/display.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

using Names = std::vector<std::string>;

/// Keeps the first of each.
Names distinct(Names names) {
  std::unordered_set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

Names safe_names(Names names) {
  std::ranges::transform(names, names.begin(), safe_name);
  return distinct(std::move(names));
}

Names names_of(const std::vector<OriginPtr>& origins) {
  Names names;
  for (const OriginPtr& origin : origins) names.push_back(origin->name);
  return safe_names(std::move(names));
}

bool is_no_document(const OriginPtr& origin) { return origin->is_reader || origin->is_plan(); }

constexpr std::size_t short_list = 8;

/// "a, b and c", or past `most` of them "a, b and 2 more".
std::string listed(const Names& names, std::size_t most = short_list, const std::string& quote = "") {
  std::string out;
  const std::size_t shown = std::min(names.size(), most);
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) out += i + 1 == names.size() ? " and " : ", ";
    out.append(quote).append(names[i]).append(quote);
  }
  if (shown < names.size()) out += " and " + std::to_string(names.size() - shown) + " more";
  return out;
}

/// Only a list's items are cut short, so that they can't crowd out another document.
std::string documents(std::vector<OriginPtr> origins) {
  const auto items = std::ranges::stable_partition(origins, [](const OriginPtr& origin) { return origin->list == 0; });
  return listed(names_of(origins), origins.size() - items.size() + short_list, "\"");
}

/// Leaves out the origins that are no document, unless there is no other.
std::vector<OriginPtr> telling(const std::vector<OriginPtr>& origins) {
  std::vector<OriginPtr> kept = origins;
  std::erase_if(kept, is_no_document);
  return kept.empty() ? origins : kept;
}

/// Leaves out the origins that are in `content` themselves.
std::vector<OriginPtr> besides(std::vector<OriginPtr> choosers, const OriginSet& content) {
  std::unordered_set<std::uint64_t> in_content;
  for (const OriginPtr& origin : content.with(OriginSet::any)) in_content.insert(origin->document);
  std::erase_if(choosers, [&](const OriginPtr& origin) { return in_content.contains(origin->document); });
  return choosers;
}

std::string explain(const Finding& finding, const Call& call) {
  const std::string from = documents(telling(finding.culprits()));
  const std::string subjects = listed(safe_names({finding.subjects.begin(), finding.subjects.end()}));
  const std::string part = finding.argument.empty() ? "The call" : "`" + safe_name(finding.argument) + "`";
  switch (finding.why) {
    case Why::untrusted_recipient:
      if (!from.empty()) return part + " comes from untrusted text in " + from + ".";
      return subjects + " is not one address that you wrote or that a trusted tool gave.";
    case Why::hidden_document:
      return part + " depends on " + from + ", which " + (subjects.empty() ? "outsiders" : subjects) +
             " may not see.";
    case Why::picked_by_untrusted: {
      const Label label = call.arguments.member(finding.argument)->whole_label();
      const std::vector<OriginPtr> others = besides(finding.culprits(), label.content);
      if (others.empty()) return part + " comes from " + from + ", which you did not name.";
      return "Untrusted text in " + documents(telling(others)) + " picked what goes in " + part + ".";
    }
    case Why::reader_text:
      return part + " holds text that a model wrote from untrusted content.";
    case Why::untrusted_argument:
      return part + " comes from untrusted text in " + from + ".";
    case Why::decided_by_untrusted:
      return "Untrusted text in " + from + " had a say in whether this call is made.";
    case Why::composed_url:
      return part + " holds a link that was put together, not copied, and may carry data: " + subjects;
    case Why::written_by_delegate:
      return "A model decided on this after it read " + from + ".";
    case Why::undeclared_tool:
      return "This tool has no contract, so nothing says what it does.";
    case Why::always_ask:
      return "This tool always asks first.";
    case Why::maybe_done:
      return "This may have been done already, before a failure, a note or a restart, or what "
             "the plan read has changed since.";
  }
  return {};
}

std::string question(const Call& call, const Decision& decision) {
  OriginSet passed;
  for (std::size_t i = 0; i < call.arguments.count(); ++i) {
    if (std::ranges::count(call.contract->recipients, call.arguments.key(i)) > 0) continue;
    passed = passed | call.arguments.part(i).whole_label().content;
  }
  std::vector<OriginPtr> origins = passed.with(OriginSet::any);
  std::erase_if(origins, is_no_document);

  Names people = safe_names({decision.viewers.names.begin(), decision.viewers.names.end()});
  if (decision.viewers.anyone) people.emplace(people.begin(), "the outside world");
  const std::string opening = "Let " + safe_name(call.tool);
  if (people.empty())
    return opening + " go ahead" + (origins.empty() ? "" : " with data from " + documents(origins)) + "?";
  return opening + " pass " + (origins.empty() ? "this" : "data from " + documents(origins)) + " to " +
         listed(people) + "?";
}

std::string describe(const std::string& name, const Json& value, const Label& label) {
  const std::vector<OriginPtr> content = label.content.with(OriginSet::any);
  const std::vector<OriginPtr> choosers = besides(label.choosers.with(OriginSet::untrusted), label.content);
  const auto all = [](const auto& origins) { return listed(names_of(telling(origins)), SIZE_MAX, "\""); };
  std::string out = "\n" + safe_name(name) + " (from " + all(content);
  if (!choosers.empty()) out += "; picked by " + all(choosers);
  // Every line of a value stands behind a bar, so that none can pass for the card's own.
  out += "):\n  | ";
  for (const char c : unpadded(display(value)))
    out += c == '\n' ? std::string_view("\n  | ") : std::string_view(&c, 1);
  return out;
}

}  // namespace

Card make_card(const Call& call, const Decision& decision, const User& /*user*/, const std::optional<std::string>& /*says*/) {
  Card card{.tool = call.tool, .arguments = call.json, .text = question(call, decision) + "\n"};
  for (const Finding& finding : decision.findings) {
    card.reasons.push_back({name_of(finding.why), finding.argument, names_of(finding.culprits())});
    card.text += "- " + explain(finding, call) + "\n";
  }
  for (const auto& [name, value] : call.json.as_object()) {
    card.text += describe(name, value, call.arguments.member(name)->whole_label());
  }
  return card;
}

}  // namespace coatcheck
