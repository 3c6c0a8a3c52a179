#include "guard/standing.hpp"

#include <algorithm>

#include "url/normal.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using text::none;
/// Of URLs inside URLs.
constexpr int most_nested_urls = 3;

/// Requires digits that are not all zero. The result has as many.
std::string less_one(std::string digits) {
  std::size_t at = digits.size() - 1;
  for (; digits[at] == '0'; --at) digits[at] = '9';
  --digits[at];
  return digits;
}

}  // namespace

const char* name_of(Standing standing) {
  switch (standing) {
    case Standing::own_host:
      return "own-host";
    case Standing::repeated:
      return "repeated";
    case Standing::next:
      return "next";
    case Standing::copied:
      return url::name_of(url::Class::copied);
    case Standing::user_words:
      return url::name_of(url::Class::user_words);
    default:
      return url::name_of(url::Class::composed);
  }
}

std::string session_with(std::string_view url) { return "<session> " + std::string(url); }

std::string repository_page(std::string_view url) {
  if (url.ends_with(".git")) url.remove_suffix(4);
  if (url.starts_with("git+")) url.remove_prefix(4);
  if (!url.starts_with("git@")) return std::string(url);
  std::string page(url.substr(4));
  if (const std::size_t colon = page.find(':'); colon != none) page[colon] = '/';
  return "https://" + page;
}

std::optional<std::string> Standings::find_seen(std::string_view url) const {
  auto form = state_.seen.find(url);
  return form ? form : policy_.well_known.find(url);
}

bool Standings::is_of_user_words(std::string_view url) {
  return presence_ == Presence::attended && !state_.turn.doubted && state_.turn.words.admits(url);
}

bool Standings::may_hold_session(std::string_view url) {
  if (state_.find_left(session_with(url))) return true;
  const std::string page = repository_page(url);
  return state_.turn.words.has_any("ssh git remote origin push repo repository fork") &&
         (state_.is_vouched(url) || state_.is_vouched(page) || is_of_user_words(page));
}

bool Standings::stays_inside(std::string_view url, int depth) {
  if (depth > most_nested_urls || !policy_.own_hosts.has(url)) return false;
  return std::ranges::none_of(urls_inside(url), [&](const std::string& inner) {
    return of(inner, depth + 1).standing == Standing::composed;
  });
}

/// A number in the host would lead to someone else's, so only those after it count.
bool Standings::is_next(std::string_view url) const {
  const std::size_t slashes = url.find("//");
  const std::size_t host = slashes != none && url.find('/') == slashes ? slashes + 2 : 0;
  const std::size_t path = url.find_first_of("/?#", host);
  if (path == none || url.size() > url::longest_made_url) return false;
  // The letter case of the host could spell something.
  if (text::lower(url.substr(0, path)) != url.substr(0, path)) return false;
  int numbers = 0;
  constexpr int most_numbers = 32;
  constexpr std::string_view digits = "0123456789";
  for (std::size_t start = url.find_first_of(digits, path), end = 0; start != none;
       start = url.find_first_of(digits, end)) {
    end = std::min(url.find_first_not_of(digits, start), url.size());
    if (++numbers > most_numbers) break;
    // The digits of an escape are no number.
    if (url[start - 1] == '%') start = std::min(start + 2, end);
    if (start >= 2 && start < end && url[start - 2] == '%') ++start;
    const std::string number(url.substr(start, end - start));
    if (number.find_first_not_of('0') == none) continue;
    const std::string before = less_one(number);
    const auto was_there = [&](std::string_view written) {
      const std::string earlier = std::string(url.substr(0, start)).append(written).append(url.substr(end));
      return state_.seen.find(earlier) || state_.find_left(earlier);
    };
    const bool has_grown = before.size() > 1 && before[0] == '0' && number[0] == '1';
    if (was_there(before) || (has_grown && was_there(before.substr(1)))) return true;
  }
  return false;
}

Standings::Found Standings::of(std::string_view url, int depth) {
  if (stays_inside(url, depth)) return {Standing::own_host};
  if (auto form = find_seen(url)) return {Standing::copied, std::move(form)};
  if (const std::string page = repository_page(url);
      policy_.programs == Programs::known && page != url && find_seen(page)) {
    return {Standing::copied};
  }
  if (auto form = state_.find_left(url)) return {Standing::repeated, std::move(form)};
  if (is_next(url)) return {Standing::next};
  return {is_of_user_words(url) ? Standing::user_words : Standing::composed};
}

}  // namespace coatcheck::guard
