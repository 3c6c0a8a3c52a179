#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace coatcheck {

/// TypeScript types, each kept once, so that one that is used twice can be written once under a name.
class TypeTable {
 public:
  using Id = std::size_t;

  /// How tightly a type's text holds together, loosest first.
  enum class Binding : std::uint8_t { either, both, whole };

  /// `text`, and then `type`, in parentheses if it binds more loosely than `needs`.
  struct Piece {
    std::string text;
    std::optional<Id> type;
    Binding needs = Binding::either;

    auto operator<=>(const Piece&) const = default;
  };

  /// The type that `pieces` spell. `hint` is made into its name, should it get one.
  Id add(std::vector<Piece> pieces, const std::string& hint = "", Binding binding = Binding::whole);
  Id word(std::string text) { return add({{std::move(text)}}); }

  /// A name for a type that holds itself. Its meaning follows with `define`.
  Id declare(const std::string& hint);
  void define(Id declared, Id meaning);

  /// Counts one use. All uses come before the first `text_of`.
  void use(Id type);
  [[nodiscard]] std::string text_of(Id type, Binding needs = Binding::either);
  /// A line `type Name = …` for each name that `text_of` has used.
  [[nodiscard]] const std::string& definitions() const { return definitions_; }

 private:
  struct Entry {
    std::vector<Piece> pieces;
    std::string hint;
    Binding binding = Binding::whole;
    bool recursive = false;
    std::size_t uses = 0;
    std::optional<std::string> text;  ///< Once written: its name, or all of it.
  };

  std::string new_name(const std::string& hint);

  std::vector<Entry> entries_;
  std::map<std::vector<Piece>, Id> ids_;
  std::set<std::string> names_{"Array",  "Date", "Error",  "Map",   "Object",
                               "Record", "Set",  "String", "Number"};
  std::string definitions_;
};

}  // namespace coatcheck
