#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace coatcheck::worker {

/// One of the two sides of docs/protocol.md.
class Role {
 public:
  virtual ~Role() = default;
  /// Throws if the message is malformed; the role is then of no further use.
  [[nodiscard]] virtual std::string reply(const std::string& message) = 0;
  /// Called after each reply has been sent, and before the next message is read.
  virtual void prepare() {}
  /// Gives back the memory that the next message will not need.
  virtual void rest() = 0;
};

[[nodiscard]] std::unique_ptr<Role> make_guest(std::size_t memory_limit);
[[nodiscard]] std::unique_ptr<Role> make_realms(std::size_t memory_limit, std::string_view time_zone);

}  // namespace coatcheck::worker
