#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// A table of a TOML file, read key by key. Every fault is an `Error` of one line: "FILE:LINE: cause".
class Section {
 public:
  /// The file's top-level table. `file` is its name in messages.
  [[nodiscard]] static Section parse(std::string_view text, const std::string& file);

  /// Fails if the table has a key that is not one of these.
  void allow(const std::vector<std::string_view>& known) const;

  [[nodiscard]] bool has(std::string_view key) const;
  /// In the order of the file.
  [[nodiscard]] std::vector<std::string> keys() const;

  // An absent key gives an empty table, nothing or an empty list. A key of another type fails.
  [[nodiscard]] Section section(std::string_view key) const;
  /// A list of tables, such as `[[key]]`.
  [[nodiscard]] std::vector<Section> sections(std::string_view key) const;
  [[nodiscard]] std::optional<bool> boolean(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> string(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key) const;
  /// A positive whole number.
  [[nodiscard]] std::optional<std::size_t> count(std::string_view key) const;
  /// A positive number of seconds.
  [[nodiscard]] std::optional<std::chrono::milliseconds> seconds(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> strings(std::string_view key) const;
  [[nodiscard]] std::map<std::string, std::string> string_table(std::string_view key) const;

  [[nodiscard]] JsonObject to_json() const;
  /// "FILE:LINE" of the table, safe to print.
  [[nodiscard]] std::string place() const;

  /// Fails at the key's line, or at the table's if the key is absent.
  [[noreturn]] void fail(std::string_view key, std::string_view cause) const;
  /// Fails with "`table.key` must be " and `wanted`.
  [[noreturn]] void demand(std::string_view key, std::string_view wanted) const;

 private:
  struct Table;
  explicit Section(std::shared_ptr<const Table> table) : table_(std::move(table)) {}

  std::shared_ptr<const Table> table_;
};

}  // namespace coatcheck
