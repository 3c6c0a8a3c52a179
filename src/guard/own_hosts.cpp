#include "guard/own_hosts.hpp"

#include <algorithm>
#include <optional>

#include "coatcheck/json.hpp"
#include "url/normal.hpp"
#include "url/outgoing.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using text::none;

struct Address {
  std::string host;  ///< In lower case.
  std::string_view port;
};

/// Where the host's part of `target` starts. Without `scheme://`, that is the start.
std::size_t authority_start(std::string_view target) {
  const std::size_t slash = target.find('/');
  if (slash == none || !target.substr(slash).starts_with("//")) return 0;
  return slash == 0 || (target[slash - 1] == ':' && url::has_scheme(target)) ? slash + 2 : 0;
}

/// The text is cut by hand, as a URL parser would forgive what `ssh`, `curl` or a shell reads differently.
std::optional<Address> address_of(std::string_view target) {
  const std::size_t start = authority_start(target);
  std::string_view authority = target.substr(start, target.find_first_of("/?#", start) - start);
  if (authority.find_first_of("\\` \t\r\n") != none || authority.find("$(") != none) return std::nullopt;
  if (const std::size_t at = authority.find('@'); at != none) {
    // To `scp`, "a:b@c" is a file on a.
    if (authority.rfind('@') != at || (start == 0 && authority.find(':') < at)) return std::nullopt;
    if (authority.substr(0, at).find_first_of(",;|&\"'") != none) return std::nullopt;
    authority.remove_prefix(at + 1);
  }
  const std::size_t colon = authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
  const Address address{text::lower(authority.substr(0, colon)),
                        colon == none ? "" : authority.substr(colon + 1)};
  // Some programs take a list of hosts.
  const std::size_t comma = address.port.find(',');
  if (comma != none && address.port.find('.', comma) != none) return std::nullopt;
  const std::string_view marks = address.host.starts_with('[') ? "[:]" : ".-_";
  const bool is_name = std::ranges::all_of(
      address.host, [&](char c) { return text::is_alphanumeric(c) || text::is_one_of(c, marks); });
  return is_name && !address.host.empty() ? std::optional(address) : std::nullopt;
}

bool is_loopback(std::string_view host) {
  return text::is_listed(host, "localhost [::1] [::] 0.0.0.0 host.docker.internal") ||
         (host.starts_with("127.") && host.size() <= 15 && std::ranges::count(host, '.') == 3 &&
          url::normalise("http://" + std::string(host)) && host.find_first_not_of("0123456789.") == none);
}

/// As `file:///tmp/a` and `sqlite:///app.db` do. More slashes may name another machine.
bool names_local_file(std::string_view target) {
  if (target.starts_with("sqlite://") || target.starts_with("sqlite+aiosqlite://")) return true;
  const std::size_t start = authority_start(target);
  return text::is_listed(target.substr(0, start), "file:// unix://") && target.size() > start + 1 &&
         target[start] == '/' && !text::is_one_of(target[start + 1], "/\\%");
}

/// Whether `value` reads like "evil.example/4711".
bool is_bare_link(std::string_view value) {
  const std::string_view host = value.substr(0, value.find('/'));
  const std::size_t dot = host.rfind('.');
  return host.size() < value.size() && dot != none && dot > 0 && dot + 2 < host.size() && address_of(host);
}

}  // namespace

OwnHosts::OwnHosts(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    const std::string name = pattern == "::1" ? "[::1]" : pattern.substr(pattern.starts_with("*.") ? 1 : 0);
    const auto address = name.find_first_of("/?#@") == none ? address_of(name) : std::nullopt;
    if (!address || address->host.ends_with('.') || pattern.starts_with('.') ||
        !std::ranges::all_of(address->port, text::is_digit)) {
      throw Error("`own_hosts` takes hosts such as \"localhost\" or \"*.corp.example\", in ASCII, not \"" +
                  text::escape_line(pattern) + "\"");
    }
    patterns_.push_back({address->host, std::string(address->port)});
    has_loopback_ = has_loopback_ || (address->host == "localhost" && address->port.empty());
  }
}

bool OwnHosts::has(std::string_view target) const {
  if (has_loopback_ && names_local_file(target)) return true;
  const auto address = address_of(target);
  if (!address) return false;
  // These schemes have no host, whatever follows them.
  const std::string scheme = text::lower(target.substr(0, target.find(':')));
  if (text::is_listed(scheme, "javascript vbscript data mailto sms tel intent")) return false;
  if (has_loopback_ && is_loopback(address->host)) return true;
  return std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
    return (pattern.host.starts_with('.') ? address->host.ends_with(pattern.host)
                                          : address->host == pattern.host) &&
           (pattern.port.empty() || pattern.port == address->port);
  });
}

std::vector<std::string> urls_inside(std::string_view url) {
  const std::size_t path = url.find_first_of("/?#", authority_start(url));
  if (path == none) return {};
  std::vector<std::string> urls = url::outgoing(url.substr(path + 1), url::Place::prose);
  for (std::size_t start = path + 1, end = start; end < url.size(); start = end + 1) {
    end = std::min(url.find('&', start), url.size());
    std::string field(url.substr(start, end - start));
    // A field that shows a URL was read above.
    bool has_url = !url::urls_in_prose(field).empty();
    constexpr int most_layers = 3;
    for (int layer = 0; layer < most_layers && !has_url && field.find('%') != none; ++layer) {
      field = url::well_formed(url::percent_decoded(field));
      for (const std::string_view found : url::urls_in_prose(field)) {
        urls.emplace_back(found);
        has_url = true;
      }
    }
    const std::size_t equals = field.find('=');
    if (!has_url && equals != none && is_bare_link(field.substr(equals + 1)))
      urls.push_back(field.substr(equals + 1));
  }
  return urls;
}

}  // namespace coatcheck::guard
