#pragma once

// The labels of all that comes in from outside: results, the reader's answers and inputs.

#include <unordered_map>
#include <vector>

#include "coatcheck/turn.hpp"
#include "kernel/contract.hpp"
#include "kernel/user.hpp"
#include "kernel/value.hpp"

namespace coatcheck {

/// A call as the rule and the labels see it.
struct Call {
  const std::string& tool;
  const Contract& contract;
  Value arguments;  ///< An object, or undefined.
  Json json;        ///< `arguments` as they go out; always an object.
};

/// A result or an item of one, as a source of links.
struct Document {
  OriginPtr origin;
  Value value;
  bool lends_links;        ///< A named result or an item: the link exception can apply.
  std::uint64_t list = 0;  ///< For an item, the `document` number of its list.
};

struct LabelledResult {
  Value value;
  std::vector<Document> documents;  ///< The whole result is last.
};

/// What the app's `readers` function said, for each of `parts_with_readers`.
using ReadersByApp = std::unordered_map<const Json*, People>;

/// The parts of `result` that get readers of their own: its items under `each`, else itself.
[[nodiscard]] std::vector<const Json*> parts_with_readers(const Contract& contract, const Json& result);

[[nodiscard]] LabelledResult label_result(const Call& call, const Json& result, const ReadersByApp& by_app,
                                          const User& user, Origins& origins);

[[nodiscard]] Label label_tool_error(const Call& call, Origins& origins);

/// `asked` is the join of the documents, the question and the schema.
[[nodiscard]] Label label_reader_answer(const Label& asked, Origins& origins);

/// Throws `Error` if the input's label is malformed or of a newer version.
[[nodiscard]] Value label_input(const std::string& identifier, const Input& input, Origins& origins);

/// The form in which apps store a label.
[[nodiscard]] Json save_label(const Label& label);

}  // namespace coatcheck
