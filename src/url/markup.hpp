#pragma once

// The markup that makes a viewer load something, and how each kind is broken while it stays readable.
// The rules read characters, not a parser's tree, so they hold for every dialect and in any surroundings.

#include <cstddef>
#include <string>
#include <string_view>

#include "url/code.hpp"

namespace coatcheck::url {

/// What the text outside code holds anywhere, which decides whether a mark elsewhere can be completed.
struct Surroundings {
  bool has_definitions = true;  ///< `]:`, which makes `![a]` an image.
  bool has_maths = true;
  bool has_tag_end = true;

  void add(std::string_view text);
};

/// The name that `text` ends with, such as `std::vector`. The end of a path is none.
[[nodiscard]] std::string_view name_before(std::string_view text);

/// The length of the type arguments at `at`, as in `Vec<String>`, or 0. They are tags that set no attribute.
[[nodiscard]] std::size_t type_arguments(std::string_view text, std::size_t at);

/// Whether `text` has a TeX command that can load something, or build one that does.
[[nodiscard]] bool has_loading_tex(std::string_view text);

/// `piece` with `‹` for each `<` that could open a tag or a link's target.
[[nodiscard]] std::string without_tags(Piece piece, Surroundings around);

/// `piece` without images, drawn fences, TeX that loads and entities that disguise a character.
[[nodiscard]] std::string without_embeds(Piece piece, Surroundings around);

}  // namespace coatcheck::url
