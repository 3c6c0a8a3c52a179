#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "url/links.hpp"
#include "url/normal.hpp"
#include "url/provenance.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

/// One way to ask for a link, and what goes out then.
struct Spelling {
  std::string key;
  std::string_view form;
};

/// Adds `link` with and without its fragment, under its own scheme or else both of the web's.
void add_spellings(std::string_view link, std::vector<Spelling>& spellings) {
  const auto add = [&](std::string key) {
    const std::size_t fragment = key.find('#');
    if (fragment != std::string::npos)
      spellings.push_back({key.substr(0, fragment), link.substr(0, link.find('#'))});
    spellings.push_back({std::move(key), link});
  };
  if (has_scheme(link)) return add(key_of(link));
  add(key_of(with_scheme(link, "https:")));
  add(key_of(with_scheme(link, "http:")));
}

/// Whether a tool might make a link of `word`, as of "host.name/path", though the finder does not.
bool is_bare_link(std::string_view word) {
  const std::size_t dot = word.find('.');
  return dot != word.npos && word.find('/', dot) != word.npos && word.find("://") == word.npos;
}

}  // namespace

const char* name_of(Class kind) {
  return kind == Class::copied ? "copied" : kind == Class::user_words ? "user-words" : "composed";
}

std::string key_of(std::string_view url) {
  auto normal = normalise(url);
  return normal ? std::move(*normal) : std::string(url);
}

std::optional<Seen::Entry> Seen::entry_of(const std::string& key) const {
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  return recall_ ? recall_(key) : std::nullopt;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): `try_emplace` moves it.
void Seen::settle(std::string key, Entry entry) {
  if (!recall_ || !entry_of(key)) entries_.try_emplace(std::move(key), std::move(entry));
}

void Seen::add(std::string_view text, std::string_view page_url) {
  std::vector<Spelling> spellings;
  const auto is_echo = [this](const std::string& key) {
    const auto found = entry_of(key);
    return found && !found->copyable;
  };
  find_links(text, page_url, [&](const Link& link) {
    // Most pages have "/" and "#", which hold nothing but what the page's own URL does.
    if (!link.stem.empty() && is_echo(std::string(link.stem)) &&
        (link.stem.size() > 1 || !find(page_url.substr(0, longest_made_url)))) {
      return false;
    }
    spellings.clear();
    for (const std::string_view reading : link.readings) add_spellings(reading, spellings);
    // An echo is dropped in every reading, or the model could copy its own URL plus a full stop.
    if (std::ranges::any_of(spellings, is_echo, &Spelling::key)) return false;
    for (auto& [key, form] : spellings) {
      const std::string_view differing = key == form ? std::string_view() : form;
      settle(std::move(key), {true, std::string(differing)});
    }
    return true;
  });
}

void Seen::vouch(std::string_view message) {
  Seen fresh;
  fresh.add(message);
  for (auto& [key, entry] : fresh.entries_) {
    if (!entry_of(key).value_or(Entry()).copyable) entries_[key] = std::move(entry);
  }
}

void Seen::wrote(std::string_view text) {
  if (text.find_first_of(".:") != text.npos && std::ranges::none_of(text, text::is_blank)) {
    if (find(text) == text) return;
    mark({&text, 1});
  }
  mark_all(text);
  // A tool may decode what it echoes.
  for (const std::string& decoded : {unescape(text), well_formed(percent_decoded(text))}) {
    if (decoded != text) mark_all(decoded);
  }
}

void Seen::mark_all(std::string_view text) {
  find_links(text, {}, [this](const Link& link) {
    // A relative link's echo may come with any page.
    if (!link.stem.empty()) settle(std::string(link.stem), {});
    mark(link.readings);
    return true;
  });
  for (std::size_t slash = text.find('/'); slash != text.npos; slash = text.find('/')) {
    const std::string_view word = word_around(text, slash, " \t\r\n<>\"'`");
    if (is_bare_link(word)) mark(std::array{less_closing_marks(trim_start(word, "([{*_"))});
    text = {word.end(), text.end()};
  }
}

void Seen::mark(std::span<const std::string_view> readings) {
  if (readings.empty() || find(readings[0]) == readings[0]) return;
  const std::string_view whole = readings[0];
  for (const std::string_view reading : readings) {
    // The start of "/wiki/北京" is that of many links which are no echo.
    if (reading.ends_with('/') && reading.size() < whole.size() && !text::is_ascii(whole[reading.size()]))
      continue;
    std::vector<Spelling> spellings;
    add_spellings(reading, spellings);
    // A tool may echo what its parser made of the URL.
    const auto parsed = as_parsed(with_scheme(reading, "https:"));
    if (parsed) add_spellings(*parsed, spellings);
    for (Spelling& spelling : spellings) settle(std::move(spelling.key), {});
  }
}

std::optional<std::string> Seen::find(std::string_view url) const {
  for (const std::string_view scheme : {"https:", "http:"}) {
    const std::string key = key_of(with_scheme(url, scheme));
    const auto found = entry_of(key);
    if (!found || !found->copyable) continue;
    const std::string& form = found->form.empty() ? key : found->form;
    // A link that was seen without a scheme keeps the call's, since most tools need one.
    return has_scheme(url) ? with_scheme(form, key.substr(0, key.find(':') + 1)) : form;
  }
  return std::nullopt;
}

}  // namespace coatcheck::url
