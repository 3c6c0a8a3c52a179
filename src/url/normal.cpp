#include "url/normal.hpp"

#include <ada.h>

#include <algorithm>

#include "url/provenance.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

using text::none;

ada::result<ada::url_aggregator> parse(std::string_view url, const ada::url_aggregator* base = nullptr) {
  // IDNA takes time with the square of a host's length, and no real host comes near this one.
  constexpr std::size_t longest_host = 512;
  if (url.size() > longest_host) {
    const std::size_t start = url.find_first_not_of("/\\\t\r\n ", has_scheme(url) ? url.find(':') + 1 : 0);
    const std::string_view authority =
        start == none ? "" : url.substr(start, url.find_first_of("/?#", start) - start);
    if (authority.size() > longest_host) return tl::unexpected(ada::errors::type_error);
  }
  return ada::parse<ada::url_aggregator>(url, base);
}

/// A URL cut up as it is written, with the delimiters kept: "https:" "//ann@" "host" ":80" "/path?q#f".
struct Parts {
  std::string_view scheme, user, host, port, rest;
};

Parts cut(std::string_view url) {
  const auto take = [&url](std::size_t length) {
    const std::string_view part = url.substr(0, length);
    url.remove_prefix(part.size());
    return part;
  };
  Parts parts{.scheme = take(url.find(':') + 1)};
  if (url.starts_with("//")) {
    const std::string_view authority = url.substr(0, url.find_first_of("/?#", 2));
    const std::size_t at = authority.rfind('@');
    parts.user = take(at == none ? 2 : at + 1);
    const std::string_view address = authority.substr(parts.user.size());
    const std::size_t colon = address.ends_with(']') ? none : address.rfind(':');
    parts.host = take(std::min(colon, address.size()));
    parts.port = take(address.size() - parts.host.size());
  }
  parts.rest = url;
  return parts;
}

/// Whether `parsed` is `written` with nothing done to it but percent-encoding.
bool only_encoded(std::string_view written, std::string_view parsed) {
  for (const char c : written) {
    const auto byte = static_cast<unsigned char>(c);
    const std::string escape{'%', "0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
    if (!parsed.starts_with(c) && !parsed.starts_with(escape)) return false;
    parsed.remove_prefix(parsed.starts_with(c) ? 1 : escape.size());
  }
  return parsed.empty();
}

bool hides_something(std::string_view url) {
  for (std::size_t at = 0; at < url.size();) {
    if (url[at] >= ' ' && url[at] <= '~' && url[at] != '\\') {
      ++at;
    } else if (url[at] == '\\' || text::is_invisible(text::next(url, at))) {
      return true;
    }
  }
  return false;
}

bool differs_harmlessly(const Parts& written, const ada::url_aggregator& url) {
  const Parts parsed = cut(url.get_href());
  const std::string host = text::lower(written.host);
  const std::string default_port = ":" + std::to_string(url.scheme_default_port());
  const bool path_added = !written.rest.starts_with('/') && parsed.rest.starts_with('/');
  return text::lower(written.scheme) == parsed.scheme && only_encoded(written.user, parsed.user) &&
         (written.host == parsed.host || host == parsed.host || host == ada::idna::to_unicode(parsed.host)) &&
         (written.port == parsed.port || (parsed.port.empty() && written.port == default_port)) &&
         only_encoded(written.rest, parsed.rest.substr(path_added ? 1 : 0));
}

/// Whether an escape in `part` is malformed or needless, or the letter case of the escapes varies.
bool has_odd_escape(std::string_view part) {
  std::string digits;
  for (std::size_t at = part.find('%'); at != none; at = part.find('%', at + 1)) {
    const std::string byte = percent_decoded(part.substr(at, 3));
    if (byte.size() != 1 || at + 1 == part.size()) return true;
    if (text::is_alphanumeric(byte[0]) || text::is_one_of(byte[0], "-._~")) return true;
    digits += part.substr(at + 1, 2);
  }
  return digits.find_first_of("abcdef") != none && digits.find_first_of("ABCDEF") != none;
}

}  // namespace

bool has_scheme(std::string_view url) {
  std::size_t colon = 0;
  while (colon < url.size() && (text::is_alphanumeric(url[colon]) || text::is_one_of(url[colon], "+-.")))
    ++colon;
  if (colon == url.size() || url[colon] != ':' || !text::is_letter(url[0])) return false;
  std::size_t end = colon + 1;
  while (end < url.size() && text::is_digit(url[end])) ++end;
  const bool is_port =
      end > colon + 1 && end <= colon + 6 && (end == url.size() || text::is_one_of(url[end], "/?#"));
  return !is_port;
}

std::string with_scheme(std::string_view url, std::string_view scheme) {
  if (has_scheme(url)) return std::string(url);
  return std::string(scheme).append(url.starts_with("//") ? "" : "//").append(url);
}

std::optional<std::string> normalise(std::string_view url) {
  if (hides_something(url)) return std::nullopt;
  const auto parsed = parse(url);
  if (!parsed || (parsed->get_href() != url && !differs_harmlessly(cut(url), *parsed))) return std::nullopt;
  return std::string(parsed->get_href());
}

std::optional<std::string> as_parsed(std::string_view url) {
  const auto parsed = parse(url);
  return parsed ? std::optional(std::string(parsed->get_href())) : std::nullopt;
}

std::string percent_decoded(std::string_view text) {
  return ada::unicode::percent_decode(text, text.find('%'));
}

std::string well_formed(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size();) text::append(out, text::next(text, at));
  return out;
}

std::string form_field(std::string_view name, std::string_view value) {
  ada::url_search_params field;
  field.append(name, value);
  return field.to_string();
}

std::optional<std::string> readable(std::string_view url) {
  const auto normal = normalise(url);
  if (!normal || has_odd_escape(url)) return std::nullopt;
  const Parts written = cut(url);
  const Parts parsed = cut(*normal);
  std::string text(written.user.substr(std::min<std::size_t>(2, written.user.size())));
  text += written.host == parsed.host ? ada::idna::to_unicode(parsed.host) : std::string(written.host);
  text.append(parsed.port).append(written.rest);
  text = percent_decoded(text);
  if (hides_something(text)) return std::nullopt;
  return text;
}

Page::Page(std::string_view url) {
  // Every relative link repeats the page's URL, so a huge one would multiply the work.
  if (url.empty() || url.size() > longest_made_url) return;
  auto parsed = parse(with_scheme(url, "https:"));
  if (parsed) base_ = std::make_shared<const ada::url_aggregator>(std::move(*parsed));
}

std::optional<std::string> Page::resolve(std::string_view link) const {
  if (!base_) return std::nullopt;
  const auto parsed = parse(link, base_.get());
  if (!parsed) return std::nullopt;
  return std::string(parsed->get_href());
}

std::string host_tail(std::string_view url) {
  const auto parsed = parse(with_scheme(url, "https:"));
  if (!parsed) return {};
  std::string_view host = parsed->get_hostname();
  if (host.ends_with('.')) host.remove_suffix(1);
  const std::size_t last = host.rfind('.');
  if (last != none && last > 0) host.remove_prefix(host.rfind('.', last - 1) + 1);
  return std::string(host.substr(host.size() - std::min<std::size_t>(host.size(), 127)));
}

}  // namespace coatcheck::url
