#include "conversation/links.hpp"

#include <algorithm>
#include <utility>

#include "url/outgoing.hpp"

namespace coatcheck {
namespace {

void search(url::Seen& seen, const Value& value, std::string_view page) {
  if (value.json().is_string()) seen.add(value.json().get_string(), page);
  for (std::size_t i = 0; i < value.count(); ++i) {
    if (value.type() == Value::Type::object) seen.add(value.key(i));
    search(seen, value.bare_part(i), page);
  }
}

/// Under the strictest of the contracts that the call is judged by.
std::optional<url::Place> place_of(const Call& call, const Text& text) {
  if (text.is_locator()) return url::Place::locator;
  std::vector<const Contract*> contracts = call.others;
  contracts.push_back(call.contract);
  const auto runs = [](const Contract* one) {
    return one->kind == Kind::run || one->kind == Kind::undeclared;
  };
  if (std::ranges::any_of(contracts, runs)) return url::Place::command;
  if (std::ranges::all_of(contracts, [](const Contract* one) { return one->kind == Kind::read; }))
    return std::nullopt;
  return url::Place::prose;
}

}  // namespace

void Links::add_words(std::string_view words) {
  add_copyable(words);
  words_.add(words);
}

void Links::add(Value arguments, Value result) {
  unsearched_.emplace_back(std::move(arguments), std::move(result));
}

url::Class Links::classify(std::string_view url) {
  // In order, so that a URL which a call carried is known as the model's before any result echoes it.
  for (const auto& [arguments, result] : std::exchange(unsearched_, {})) {
    std::string page;  // What the result's relative links are relative to.
    for_each_text(arguments, false, [&](const Text& text) {
      seen_.wrote(text.text);
      if (text.is_locator() && page.empty()) page = text.text;
    });
    search(seen_, result, page);
  }
  if (seen_.find(url)) return url::Class::copied;
  return words_.admits(url) ? url::Class::user_words : url::Class::composed;
}

void Links::check(const Call& call, const OriginSet& context, std::vector<Finding>& findings) {
  const bool steered = context.has(OriginSet::untrusted);
  for (std::size_t i = 0; i < call.arguments.count(); ++i) {
    const std::string& name = call.arguments.key(i);
    Finding finding{Why::composed_url, name};
    const auto visit = [&](const Text& text) {
      const Label label = text.holder.label();
      const std::optional<url::Place> place =
          label.trusted() && !steered ? std::nullopt : place_of(call, text);
      if (!place) return;
      for (std::string& url : url::outgoing(text.text, *place)) {
        if (classify(url) != url::Class::composed) continue;
        finding.origins = label.origins() | context | finding.origins;
        finding.subjects.insert(std::move(url));
      }
    };
    visit({name, call.arguments});
    for_each_text(call.arguments.part(i), url::is_locator(name), visit);
    if (!finding.subjects.empty()) findings.push_back(std::move(finding));
  }
}

JsonArray Links::copied_in(const Value& value) {
  std::set<std::string> copied;
  for_each_text(value, false, [&](const Text& text) {
    for (std::string& url : url::outgoing(text.text, url::Place::prose)) {
      if (classify(url) == url::Class::copied) copied.insert(std::move(url));
    }
  });
  return JsonArray(copied.begin(), copied.end());
}

}  // namespace coatcheck
