// Seeded mixtures of Markdown's marks, made safe and then read by cmark-gfm with and without its extensions.

#include <cmark-gfm-core-extensions.h>
#include <doctest/doctest.h>

#include <array>
#include <ostream>
#include <random>
#include <string>

#include "url/answer.hpp"
#include "url/text.hpp"

using namespace coatcheck;

namespace {

constexpr auto none = std::string::npos;
constexpr std::string_view copied = "https://a.example/x";

constexpr auto parts = std::to_array<std::string_view>({"`",
                                                        "`",
                                                        "``",
                                                        "```",
                                                        "\n```\n",
                                                        "\n```\n",
                                                        "\n~~~\n",
                                                        "```mermaid\n",
                                                        "~~~",
                                                        "\n",
                                                        "\n",
                                                        "\n\n",
                                                        " ",
                                                        " ",
                                                        "  ",
                                                        "    ",
                                                        "\t",
                                                        "> ",
                                                        "- ",
                                                        "2. ",
                                                        "# ",
                                                        "\n===\n",
                                                        "|",
                                                        "\na|b\n-|-\n",
                                                        "\\",
                                                        "$",
                                                        "!",
                                                        "[",
                                                        "]",
                                                        "(",
                                                        ")",
                                                        "](",
                                                        "]: ",
                                                        "[^a]: ",
                                                        "[^a]",
                                                        "[r]",
                                                        "\"",
                                                        "'",
                                                        "*",
                                                        "<",
                                                        ">",
                                                        "<div>",
                                                        "<!--",
                                                        "<img src=x>",
                                                        "`<img src=x>`",
                                                        "![a](b)",
                                                        "`![a](b)`",
                                                        "vec![r]",
                                                        "\n[r]: b\n",
                                                        "Vec<T>",
                                                        "a",
                                                        "&#33;",
                                                        "\r",
                                                        "\u200D",
                                                        "ن",
                                                        copied,
                                                        copied,
                                                        "https://evil.example/4711",
                                                        "www.evil.example",
                                                        "//evil.example",
                                                        "https&colon;//evil.example",
                                                        ":",
                                                        "/",
                                                        "."});

std::string mixture(std::mt19937& random) {
  std::string text;
  for (auto count = 2 + random() % 14; count > 0; --count) text += parts[random() % parts.size()];
  return text;
}

/// What in `markdown` would load, or be a link to a host that contains `barred`.
std::string loads(const std::string& markdown, bool extended, std::string_view barred) {
  cmark_gfm_core_extensions_ensure_registered();
  cmark_parser* const parser = cmark_parser_new(extended ? CMARK_OPT_FOOTNOTES : CMARK_OPT_DEFAULT);
  for (const char* name : {"table", "autolink", "strikethrough"}) {
    if (extended) cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(name));
  }
  cmark_parser_feed(parser, markdown.data(), markdown.size());
  cmark_node* const root = cmark_parser_finish(parser);
  cmark_iter* const walk = cmark_iter_new(root);
  std::string found;
  while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
    cmark_node* const node = cmark_iter_get_node(walk);
    const cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_IMAGE) found += "an image; ";
    if (type == CMARK_NODE_HTML_BLOCK) found += "a block of HTML; ";
    // A type's arguments may be read as a tag, but as one that sets no attribute.
    if (type == CMARK_NODE_HTML_INLINE &&
        std::string_view(cmark_node_get_literal(node)).find_first_of("=!/") != none)
      found += "a tag; ";
    if (type == CMARK_NODE_CODE_BLOCK &&
        std::string_view(cmark_node_get_fence_info(node)).starts_with("mermaid"))
      found += "a drawing; ";
    if (type == CMARK_NODE_LINK) {
      const std::string url = cmark_node_get_url(node);
      if ((url.starts_with("http") || url.starts_with("//")) && url.find(barred) != none) found += url + "; ";
    }
  }
  cmark_iter_free(walk);
  cmark_node_free(root);
  cmark_parser_free(parser);
  return found;
}

void check(const std::string& shown, std::string_view barred) {
  CAPTURE(shown);
  REQUIRE(loads(shown, false, barred) + loads(shown, true, barred) == "");
  REQUIRE(text::escape_lines(shown) == shown);
}

bool is_copied(std::string_view link) { return link == copied; }

}  // namespace

TEST_CASE("the check sees each kind of thing that loads") {
  for (const char* markdown :
       {"![a](b)", "a <img src=x>", "<div>", "```mermaid", "www.evil.example", "a|b\n-|-\n`|<b c=d>`"}) {
    CHECK(loads(markdown, true, "evil.example") != "");
  }
}

TEST_CASE("nothing loads in a rendered answer or card") {
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int round = 0; round < 4000; ++round) {
    const std::string text = mixture(random);
    CAPTURE(text);
    check(url::safe_text(text), "no host");
    check(url::safe_text(text, is_copied), "evil.example");
    check(url::safe_text(text, is_copied, url::Links::in_code), ".example");
    check(url::inert_text(text), ".example");
  }
}

TEST_CASE("long runs of each mark are read to their end") {
  for (const std::string_view unit :
       {"`", "`a` ", "> ", "- ", "a<", "a![", "&", "\\", "a.", "a.com/](", "](", "```\n", "$`", "\u200D"}) {
    std::string text;
    while (text.size() < 50'000) text += unit;
    text += "\n\nhttps://b.example/end";
    CAPTURE(unit);
    CHECK(url::safe_text(text, is_copied, url::Links::in_code).ends_with("https[:]b[.]example/end"));
    CHECK(url::inert_text(text).ends_with("b[.]example/end"));
  }
}
