#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/aliases.hpp"

namespace coatcheck::plan {

/// Writes a `Unit` (guest/values.ts): a stretch of the plan with no call of a tool or the reader, in
/// which each use of an outside variable is a gap for the guest to fill.
class UnitWriter {
 public:
  enum class Form : std::uint8_t { expression, statements, body };

  UnitWriter(AliasFinder& finder, Extent extent, Form form = Form::expression);

  /// Appends code that uses no variable.
  UnitWriter& text(std::string_view code);
  /// Appends the code of an expression or a statement.
  UnitWriter& code(const Node& node);
  /// Appends an array of all that an expression iterates over.
  UnitWriter& items(const Node& iterable);
  /// Appends the value of a variable.
  UnitWriter& value(const Binding& binding);
  /// Notes that the unit's result may be the value of this expression, or of this variable.
  UnitWriter& gives(const Node& expression);
  UnitWriter& gives(const Binding& binding);
  /// Notes that the unit's result is a primitive or is dropped.
  UnitWriter& keeps_nothing();

  /// Whether the guest can evaluate the unit when its variables hold literals.
  [[nodiscard]] bool foldable() const { return foldable_; }
  /// The variables to pass with the unit, in order.
  [[nodiscard]] const std::vector<const Binding*>& cells() const { return cells_; }
  /// The unit as a JavaScript object.
  [[nodiscard]] std::string finish() const;

 private:
  [[nodiscard]] bool is_plain() const;
  [[nodiscard]] bool is_outside(const Node& node) const;
  std::string cell(const Binding& binding);
  std::string path(const Alias& alias);
  std::string fixed_path(const Node& node);
  std::string path_key(const Node& access);
  void gap(const std::string& path);
  void note_aliases(const std::string& holder, const Aliases& aliases);
  void note_effects(const Node& node);

  void variable(const Node& identifier);
  bool access(const Node& node);
  bool append(const Node& node);
  void outside_declaration(const Node& declaration);
  void catch_clause(const Node& clause);
  void verbatim(const Node& node, const Node& first);

  AliasFinder& finder_;
  Extent extent_;
  Form form_;
  std::vector<std::string> pieces_ = {""};
  std::vector<std::string> uses_;
  std::vector<const Binding*> cells_;
  std::map<const Binding*, std::size_t> cell_numbers_;
  std::set<std::string> assigns_;
  std::set<std::string> stores_;
  std::set<std::string> targets_;
  std::set<std::string> aliases_;
  std::vector<std::string> appends_;
  std::vector<std::string> extends_;
  /// The array literal that is being written, if it goes through `$$.joined`.
  const Node* joining_ = nullptr;
  bool writes_ = false;
  bool writes_names_ = false;
  bool removes_ = false;
  bool adds_ = false;
  bool throws_ = false;
  bool optional_ = false;
  bool keeps_nothing_ = false;
  bool foldable_;
};

/// `a,b,…`.
template <typename Strings>
[[nodiscard]] std::string joined(const Strings& items) {
  std::string list;
  for (const std::string& item : items) list.append(list.empty() ? "" : ",").append(item);
  return list;
}

/// `[a,b,…]`.
template <typename Strings>
[[nodiscard]] std::string list_of(const Strings& items) {
  return concat("[", joined(items), "]");
}

}  // namespace coatcheck::plan
