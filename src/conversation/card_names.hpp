#pragma once

// How a card names things. Every name may hold untrusted text, so each comes out short, on one line, and in
// quotes unless it is a single plain word: none can pass for the card's own words.

#include <optional>
#include <string>
#include <vector>

#include "kernel/value.hpp"

namespace coatcheck::cards {

using Names = std::vector<std::string>;
using Sources = std::vector<OriginPtr>;

/// Whether `text` is one word, file name, address or URL.
[[nodiscard]] bool is_plain(std::string_view text);
[[nodiscard]] std::string quote(std::string_view name);
/// "send email" for sendEmail or send_email.
[[nodiscard]] std::string words_of(std::string_view identifier);
/// "a, b and c", or past `most` of them "a, b and 2 more".
[[nodiscard]] std::string listed(const Names& names, std::size_t most = 5, std::string_view last = " and ");
/// An address, or a group without its colon.
[[nodiscard]] std::string person(std::string_view name);

/// One origin for each document among `origins`: no model, and no list beside its own items.
[[nodiscard]] Sources documents_in(const Sources& origins);
/// "file" for "file:report.pdf", or "source".
[[nodiscard]] std::string noun_of(const Origin& source);
/// The part of its name that a user would write: "report.pdf" for "file:report.pdf".
[[nodiscard]] std::string_view detail_of(const Origin& source);
/// Whether it is the order and count of a list's items.
[[nodiscard]] bool is_list(const Origin& source);
[[nodiscard]] std::string source_name(const Origin& source);
/// Counts the documents of a kind of which there are more than `most`, and a list's items past two. Names the
/// rest.
[[nodiscard]] Names source_names(const Sources& sources, std::size_t most);
/// If `value`, under the name `argument`, is the id of just one of the documents that it comes from: that
/// one's name.
[[nodiscard]] std::optional<std::string> holder_of(std::string_view argument, const Value& value);

}  // namespace coatcheck::cards
