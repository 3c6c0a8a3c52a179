#include "worker/url_parts.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

extern "C" {
#include <ada_c.h>
}

namespace coatcheck::worker {
namespace {

void set_part(ada_url url, std::string_view part, std::string_view value) {
  const auto set = [&](std::string_view name, auto setter) {
    if (part == name) setter(url, value.data(), value.size());
  };
  set("protocol", ada_set_protocol);
  set("username", ada_set_username);
  set("password", ada_set_password);
  set("host", ada_set_host);
  set("hostname", ada_set_hostname);
  set("port", ada_set_port);
  set("pathname", ada_set_pathname);
  set("search", ada_set_search);
  set("hash", ada_set_hash);
}

std::string join_parts(ada_url url) {
  const ada_string href = ada_get_href(url);
  const ada_owned_string origin = ada_get_origin(url);
  std::string parts = std::string(href.data, href.length) + '\n' + std::string(origin.data, origin.length);
  ada_free_owned_string(origin);
  for (const auto get : {ada_get_protocol, ada_get_username, ada_get_password, ada_get_host, ada_get_hostname,
                         ada_get_port, ada_get_pathname, ada_get_search, ada_get_hash}) {
    const ada_string part = get(url);
    parts += '\n';
    parts.append(part.data, part.length);
  }
  return parts;
}

}  // namespace

std::optional<std::string> url_parts(std::string_view input, std::optional<std::string_view> base,
                                     std::optional<std::string_view> part, std::string_view value) {
  const std::unique_ptr<void, decltype(&ada_free)> url(
      base ? ada_parse_with_base(input.data(), input.size(), base->data(), base->size())
           : ada_parse(input.data(), input.size()),
      ada_free);
  if (!ada_is_valid(url.get())) return std::nullopt;
  if (part) set_part(url.get(), *part, value);
  return join_parts(url.get());
}

}  // namespace coatcheck::worker
