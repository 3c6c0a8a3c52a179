#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace coatcheck::worker {

/// One of the two sides of docs/protocol.md.
class Role {
 public:
  virtual ~Role() = default;
  /// Throws if the message is malformed; the role is then of no further use.
  [[nodiscard]] virtual std::string reply(const std::string& message) = 0;
  /// Gives back the memory that the next message will not need.
  virtual void rest() = 0;
};

[[nodiscard]] std::unique_ptr<Role> make_guest(std::size_t memory_limit);
[[nodiscard]] std::unique_ptr<Role> make_realms(std::size_t memory_limit, std::string time_zone);

/// What follows the colon of the member `name` in the JSON object `message`, if it has one. This is
/// how a role picks the runtime that is to parse the message. It reads from the end, where the small
/// members are.
[[nodiscard]] std::optional<std::string_view> find_member(std::string_view message, std::string_view name);

}  // namespace coatcheck::worker
