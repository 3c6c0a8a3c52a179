#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::guard {

/// What goes to a URL's host beside the URL.
enum class Cargo : std::uint8_t {
  none,
  session,  ///< A remote command, or whatever is later pushed to a new remote.
  data,     ///< A body, a header or a file.
};

struct OutgoingUrl {
  std::string url;
  Json* locator = nullptr;  ///< The argument, if it is this URL and nothing else.
  Cargo cargo = Cargo::none;
  bool is_computed =
      false;  ///< A shell fills in a part of it, so it is composed unless its host is an own one.
};

/// What a call would send out.
struct Outflow {
  std::vector<OutgoingUrl> urls;
  /// Places that get data and are not judged as URLs, such as `db:5432` or `$API/users`.
  std::vector<std::string> other_receivers;
  bool gives_links = true;         ///< Its result can't hold a URL that a program put together.
  std::vector<std::string> words;  ///< Of its commands, as the programs get them and may echo them.
  std::vector<std::string> pages;  ///< The URLs that it fetches.
};

}  // namespace coatcheck::guard
