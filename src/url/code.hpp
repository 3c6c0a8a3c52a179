#pragma once

// Where the code is in Markdown. Viewers extend CommonMark with tables, maths and bare links, and then
// disagree on what is code. So text counts as code here only if none of those can change its reading.

#include <cstdint>
#include <string_view>
#include <vector>

namespace coatcheck::url {

struct Piece {
  enum class Kind : std::uint8_t {
    prose,
    code,      ///< The inside of a span or a block, without its backticks or fences.
    disputed,  ///< Code to some viewers and prose to others.
  };
  Kind kind;
  std::string_view text;
  bool closes_span = false;  ///< It starts with the backticks that end a code span.
};

/// All of `markdown` in order, read as if no `<` opened a tag: the caller must see to that outside code.
/// Requires text from `text::escape_lines`.
[[nodiscard]] std::vector<Piece> pieces_of(std::string_view markdown);

}  // namespace coatcheck::url
