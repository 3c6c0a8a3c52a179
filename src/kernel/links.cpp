#include "kernel/links.hpp"

#include <algorithm>
#include <span>

#include "base/digest.hpp"
#include "url/normal.hpp"

namespace coatcheck {
namespace {

constexpr std::size_t excused_per_turn = 3;

void search(url::Seen& seen, const Value& value, std::string_view page) {
  if (value.json().is_string()) seen.add(value.json().get_string(), page);
  for (std::size_t i = 0; i < value.count(); ++i) {
    if (value.type() == Value::Type::object) seen.add(value.key(i));
    search(seen, value.bare_part(i), page);
  }
}

/// The URL that a result's relative links are relative to.
std::string page_of(const Value& arguments) {
  std::string page;
  for_each_text(arguments, nullptr, false, [&](const Text& text) {
    if (text.is_locator() && page.empty()) page = text.text;
  });
  return page;
}

}  // namespace

void for_each_text(const Value& value, Json* out, bool in_locator,
                   const std::function<void(const Text&)>& visit) {
  const Value plain = value.plain();
  const Json& json = plain.json();
  if (json.is_string() && json != "") visit({json.get_string(), plain, in_locator, out});
  if (in_locator && (json.is_number() || json.is_bool())) visit({to_text(plain.to_json()), plain, true});
  for (std::size_t i = 0; i < plain.count(); ++i) {
    if (plain.type() == Value::Type::array) {
      for_each_text(plain.part(i), out != nullptr ? &out->at(i) : nullptr, in_locator, visit);
      continue;
    }
    const std::string& key = plain.key(i);
    visit({key, plain, in_locator});
    Json* member = out != nullptr ? out->as_object().if_contains(key) : nullptr;
    for_each_text(plain.part(i), member, in_locator || url::is_locator(key), visit);
  }
}

void Links::add_copyable(std::string_view text) {
  seen_.vouch(text);
  by_user_.add(text);
}

void Links::add_words(std::string_view words) {
  add_copyable(words);
  words_.add(words);
}

void Links::add(Source source) { sources_.push_back(std::make_shared<Source>(std::move(source))); }

void Links::inherit(const Sources& earlier) {
  sources_ = earlier;
  inherited_ = earlier.size();
}

Links::Sources Links::sources_of(const OriginSet& origins) const {
  std::unordered_set<std::uint64_t> wanted;
  for (const OriginPtr& origin : origins.with(OriginSet::any)) wanted.insert(origin->document);
  Sources kept;
  for (const auto& source : std::span(sources_).subspan(inherited_)) {
    if (!source->documents.empty() && wanted.contains(source->documents.back().origin->document)) {
      kept.push_back(source);
    }
  }
  return kept;
}

// In order, so that a URL which a call carried is known as the model's before any result echoes it.
void Links::catch_up() {
  for (; searched_ < sources_.size(); ++searched_) {
    const Source& source = *sources_[searched_];
    for_each_text(source.arguments, nullptr, false, [&](const Text& text) { seen_.wrote(text.text); });
    if (source.documents.empty()) continue;
    search(seen_, source.documents.back().value, page_of(source.arguments));
  }
}

url::Class Links::classify(std::string_view url) {
  catch_up();
  if (seen_.find(url)) return url::Class::copied;
  return words_.admits(url) ? url::Class::user_words : url::Class::composed;
}

void Links::index() {
  for (; indexed_ < sources_.size(); ++indexed_) {
    const Source& source = *sources_[indexed_];
    const std::string page = page_of(source.arguments);
    for (const Document& document : source.documents) {
      // A list's links are its items', and an item that is not in the label must not be asked.
      if (source.documents.size() > 1 && document.list == 0) continue;
      Held& held = held_.emplace_back(Held{&document, {}});
      search(held.links, document.value, page);
      for (const auto& [key, entry] : held.links.entries()) holders_[key][document.origin->document] = &held;
    }
  }
}

// Either side may have thousands of documents, so each in turn skips ahead to the other's next.
std::vector<const Links::Held*> Links::holders(std::string_view url, const OriginSet& origins,
                                               std::size_t most) {
  index();
  std::vector<const Held*> found;
  for (const std::string_view scheme : {"https:", "http:"}) {
    const auto& all = holders_[url::key_of(url::with_scheme(url, scheme))];
    for (auto holder = all.begin(); holder != all.end() && found.size() < most;) {
      const std::vector<OriginPtr> next = origins.with(OriginSet::any, 1, holder->first);
      if (next.empty()) break;
      if (next[0]->document == holder->first) found.push_back(holder->second);
      holder = all.lower_bound(std::max(next[0]->document, holder->first + 1));
    }
  }
  return found;
}

std::optional<std::string> Links::as_seen(std::string_view url, const OriginSet& origins) {
  if (std::optional<std::string> form = by_user_.find(url)) return form;
  const std::vector<const Held*> first = holders(url, origins, 1);
  return first.empty() ? std::nullopt : first[0]->links.find(url);
}

std::set<std::uint64_t> Links::excuse(std::string_view url, const OriginSet& origins, Excuses& spent) {
  catch_up();
  std::set<std::uint64_t> documents;
  const std::optional<std::string> seen = as_seen(url, origins);
  if (!seen || !seen_.find(url)) return documents;
  const std::string link = digest(key_, *seen);
  std::set<std::string_view> links{link};
  for (const auto& [name, earlier] : spent) links.insert(earlier);
  if (links.size() > excused_per_turn) return documents;
  for (const Held* held : holders(url, origins, SIZE_MAX)) {
    const Document& document = *held->document;
    const OriginPtr& origin = document.origin;
    // A public item may still sit in a private list.
    if (!document.lends_links || (origin->readers.anyone && document.list == 0)) continue;
    if (spent.try_emplace(digest(key_, origin->name), link).first->second != link) continue;
    documents.insert({origin->document, document.list});
  }
  return documents;
}

}  // namespace coatcheck
