#pragma once

// The labels of all that comes in from outside: results, the reader's answers and inputs.

#include <unordered_map>
#include <vector>

#include "coatcheck/turn.hpp"
#include "kernel/call.hpp"
#include "kernel/user.hpp"

namespace coatcheck {

/// What the app's `readers` function said, for each of `parts_with_readers`.
using ReadersByApp = std::unordered_map<const Json*, People>;

/// The parts of `result` that get readers of their own: its items under `each`, else itself.
[[nodiscard]] std::vector<const Json*> parts_with_readers(const Contract& contract, const Json& result);

[[nodiscard]] Value label_result(const Call& call, const Json& result, const ReadersByApp& by_app,
                                 const User& user, Origins& origins);

[[nodiscard]] Label label_tool_error(const Call& call, Origins& origins);

/// For what a model wrote. `asked` is the join of all that it was shown.
[[nodiscard]] Label label_reader_answer(const Label& asked, Origins& origins);

/// Whether an input's label is an earlier answer's, and not one that the app wrote.
[[nodiscard]] inline bool is_saved_label(const Json& label) {
  return label.is_object() && label.get_object().contains("version");
}

/// Throws `Error` if the input's label is malformed or of a newer version.
[[nodiscard]] Value label_input(const std::string& identifier, const Input& input, Origins& origins);

/// The form in which apps store a label.
[[nodiscard]] Json save_label(const Label& label);

}  // namespace coatcheck
