#pragma once

// What is new in a history. A summary or a sub-agent's task looks just like a message of the user's, so
// position decides: a message counts only if it comes after what the guard read last time.

#include <cstddef>
#include <string>
#include <vector>

#include "guard/request.hpp"
#include "guard/state.hpp"

namespace coatcheck::guard {

/// Where a request stands against the bookmark. All numbers are indexes of items.
struct Position {
  bool continues = false;  ///< Nothing that was read before has been dropped or changed.
  std::size_t unread = 0;  ///< The items before this one were taken in before, or replace some that were.
  bool located = false;    ///< The items from `unread` on are known to be new.
};

[[nodiscard]] Position locate(const Request& request, const Bookmark& bookmark);

/// The bookmark for the next request, given the `open` calls of this one.
[[nodiscard]] Bookmark advance(const Bookmark& bookmark, const Request& request,
                               const std::vector<std::size_t>& open);

/// The calls to judge: those since the user's last message that have no result yet.
[[nodiscard]] std::vector<std::size_t> open_calls(const std::vector<Item>& items);

/// Tells one user message, call or result from another.
[[nodiscard]] std::string digest_of(const Item& item);

}  // namespace coatcheck::guard
