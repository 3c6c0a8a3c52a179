#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "plan/scopes.hpp"
#include "plan/syntax.hpp"

namespace coatcheck::plan {

/// An object that exists before a unit runs, and how a value of the unit holds it.
struct Alias {
  const Binding* root;
  /// Keys from the root to the object, as JavaScript literals; `null` is any key.
  std::vector<std::string> path;
  /// Keys of the new containers around the object, innermost first. None if the value is the object.
  std::vector<std::string> wrappers;

  auto operator<=>(const Alias&) const = default;
};

using Aliases = std::set<Alias>;

/// Guesses from syntax which outside objects a unit's code reaches. Each question takes bounded time.
/// A miss is safe: the core refuses the ticket of an object that changed and was not an output.
class AliasFinder {
 public:
  /// Without `stateful_regexes`, `test` and `exec` are taken to change nothing.
  explicit AliasFinder(bool stateful_regexes) : stateful_regexes_(stateful_regexes) {}

  /// What the value of an expression may be or hold.
  [[nodiscard]] Aliases of(const Node& expression, Extent extent);
  /// What an identifier that is assigned to may get.
  [[nodiscard]] Aliases assigned_to(const Node& target, Extent extent);
  /// What the node by itself may change.
  [[nodiscard]] Aliases changed_by(const Node& node, Extent extent);

 private:
  class Search;
  bool stateful_regexes_;
  /// For each helper function, what it changes of its parameters.
  std::unordered_map<const Node*, Aliases> summaries_;
};

}  // namespace coatcheck::plan
