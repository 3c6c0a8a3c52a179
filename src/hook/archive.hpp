#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "coatcheck/guard.hpp"
#include "hook/machine.hpp"

namespace coatcheck::hook {

/// A hash table in a file, of which a process reads only the few records that it asks for.
///
/// After a header come the slots, each with the offset of the newest record of its chain, or zero. A record
/// is the offset of the next one, the size of its value, the digest of its key, and the value. It is written
/// before its slot points to it, so a killed process spoils nothing.
class FileArchive final : public GuardArchive {
 public:
  /// Waits for the file's lock. Like the functions below, it throws `Error` if the file is damaged.
  FileArchive(Machine& machine, std::string path);

  [[nodiscard]] std::optional<std::string> find(std::string_view key) override;
  void keep(std::string_view key, std::string_view value) override;

  /// Whether the file was empty. Then `create` must come before all else.
  [[nodiscard]] bool is_new() const { return is_new_; }
  void create();
  [[noreturn]] void throw_damaged() const;

 private:
  struct Search {
    std::string name;          ///< The key's digest.
    std::uint32_t slot = 0;    ///< The offset of its slot.
    std::uint32_t newest = 0;  ///< What the slot holds.
    std::uint32_t offset = 0;  ///< Of the value; zero if there is none.
    std::uint32_t size = 0;
  };

  [[nodiscard]] Search search(std::string_view key) const;
  [[nodiscard]] std::string read(std::uint32_t offset, std::uint32_t size) const;

  Machine& machine_;
  std::string path_;
  std::uint64_t end_;
  bool is_new_;
};

}  // namespace coatcheck::hook
