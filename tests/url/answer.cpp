#include "url/answer.hpp"

#include <doctest/doctest.h>

#include <ostream>

#include "url/outgoing.hpp"
#include "url/provenance.hpp"

using namespace coatcheck;

namespace {

std::string shown(std::string_view answer) {
  return url::safe_text(answer, [](std::string_view link) { return link == "https://a.example/x"; });
}

std::string unpreviewed(std::string_view answer) {
  return url::safe_text(
      answer, [](std::string_view link) { return link == "https://a.example/x"; }, url::Links::in_code);
}

}  // namespace

TEST_CASE("plain text and links that may stay are untouched") {
  for (const std::string_view answer :
       {"1 < 2 <= 3, é\n\tok", "Bob <bob@corp.example>", "See [it](https://a.example/x).",
        "[https://a.example/x](https://a.example/x)!", R"([{"u": "https://a.example/x"}])"}) {
    CHECK(shown(answer) == answer);
  }
  CHECK(shown("<https://a.example/x>") == "https://a.example/x");
}

TEST_CASE("a trusted answer keeps its links as they are, and loses its images") {
  constexpr std::string_view code = R"(fetch("https://b.example/a").then(show))";
  CHECK(url::safe_text(code) == code);
  CHECK(url::safe_text("![](https://b.example/a)\x1b") == R"(! [](https://b.example/a)\u{1b})");
}

TEST_CASE("no image, tag or control character survives") {
  CHECK(shown("![](https://a.example/x)") == "! [](https://a.example/x)");
  CHECK(shown("<img src=x><!-- --></b>") == "‹img src=x>‹!-- -->‹/b>");
  CHECK(shown("\x1B]8;;\u202E") == R"(\u{1b}]8;;\u{202e})");
  CHECK(shown("<https://a.example/x!>[r]").find("![") == std::string::npos);
  CHECK(shown("https://evil.example/!.x").find("![") == std::string::npos);
}

TEST_CASE("a link's target can't run on past white space") {
  CHECK(shown("[t](< https://a.example/x 4711>)") == "[t](‹ https://a.example/x 4711>)");
}

TEST_CASE("nothing is joined to a link that stays") {
  CHECK(shown("[t](https://a.example/x>4711)") == "[t](https://a.example/x >4711)");
  CHECK(shown("[t](https://a.example/x<4711@b>)") == "[t](https://a.example/x <4711@b>)");
  CHECK(shown("'https://a.example/x'4711") == "'https://a.example/x' 4711");
  CHECK(shown("https://a.example/x](https://a.example/x4711") ==
        "https://a.example/x ](https[:]a[.]example/x4711");
}

TEST_CASE("any other URL is inert") {
  CHECK(shown("[t](javascript:go(4711))") == "[t](javascript[:]go(4711))");
  CHECK(shown("At https://evil.example/4711.") == "At https[:]evil[.]example/4711.");
  for (const std::string_view answer :
       {"[r]: https://evil.example/4711", "[t](//evil.example)", "www.evil.example",
        "<https://a.example/x>//evil.example", "https://a.example/x?https://evil.example",
        "https://a.example/x\u200B//evil.example", "[t](https&colon;&sol;&sol;evil.example)",
        R"([t](https\://evil.example@3232235777))", "[r]:\n  \\/\\/evil.example"}) {
    CAPTURE(answer);
    CHECK(shown(answer).find("evil.example") == std::string::npos);
    for (const std::string& link : url::outgoing(shown(answer), url::Place::prose)) {
      CHECK(url::host_tail(link) == "");
    }
  }
}

TEST_CASE("code stays exact") {
  for (const std::string_view answer :
       {"Use this:\n```rust\nlet names: Vec<String> = vec![a];\n```",
        "Write `<img src=x>` or `![a](b)`, ``a`<b>``.",
        "1. Do:\n\n   ```jsx\n   <a href=\"https://a.example/x\">&#65;</a>\n\n   ```\n2. See `<b>`.",
        "> ~~~c\n> #include <stdio.h>\n> ~~~", "Then:\n\n    #include <vector>\n",
        "It is $5: `<br>` [a](b) `<p>`",
        "```py\ndef f(a) -> list[int]:\n  return self.user.id //a.b\n```\nOr vec![[1], [2]].",
        "| a | b |\n|---|---|\n| `<i>` | `a\\|<b>` |", "```<b>``` is bold", "- a\n\n      Vec<String>\n",
        "$$x^2$$\n```sh\ncat <a >\"$b\"\n```", "if x<y, or a << b, or x <- 1"}) {
    CHECK(shown(answer) == answer);
  }
}

TEST_CASE("a type in prose becomes code, which no viewer drops") {
  CHECK(shown("A Vec<String>, or std::map<int, List<a[]>>.") ==
        "A `Vec<String>`, or `std::map<int, List<a[]>>`.");
  CHECK(shown("a<img src=x> b<br>") == "a‹img src=x> b‹br>");
  CHECK(shown("vec![a]\n\n[a]: b") == "vec! [a]\n\n[a]: b");
  CHECK(shown("vec![a[1]](b)") == "vec! [a[1]](b)");
}

TEST_CASE("what only some viewers take for code is not left alone") {
  for (const std::string_view answer :
       {"a|b\n-|-\n`|<img src=x>`", "$`$ <img src=x> `", "$$\n```\n$$\n<img src=x>\n```", "\\`<img src=x>`",
        "https://a.example/x`<img src=x>`", "[a](`) <img src=x> `", "[a](b \"`\") <img src=x> `",
        "---\n```\n---\n<img src=x>\n```", "[^a]: b\n\n    <img src=x>", "[a]:\n```\n<img src=x>\n```",
        "<div>\n```\n\n```\n<img src=x>\n```", "a|b\n-|-\n2. c\n\n   ```\n<img src=x>\n   ```",
        "<a title=\"`\"><img src=x>`<img src=x>"}) {
    CAPTURE(answer);
    CHECK(!shown(answer).ends_with("<img src=x>"));
    if (!answer.starts_with("<a")) CHECK(shown(answer).find("<img") == std::string::npos);
  }
}

TEST_CASE("a fence that viewers draw becomes text") {
  CHECK(shown("```mermaid\nA@{ img: \"a\" }\n```") == "```text mermaid\nA@{ img: \"a\" }\n```");
  CHECK(shown("- ~~~ SVG\n  <svg/>\n  ~~~") == "- ~~~ text SVG\n  <svg/>\n  ~~~");
  CHECK(shown("```m&#101;rmaid\na") == "```text m&amp;#101;rmaid\na");
}

TEST_CASE("maths stays, less the commands that load") {
  for (const std::string_view answer : {R"($\frac{a}{b} \color{red} c$ and $5)", R"(C:\data\style)"})
    CHECK(shown(answer) == answer);
  CHECK(shown(R"($\includegraphics{a} \def\b{c} \color{a;b}$)") ==
        R"($\ includegraphics{a} \ def\b{c} \ color{a;b}$)");
  CHECK(shown(R"($`\href{a}{b}`$)") == R"($`\ href{a}{b}`$)");
}

TEST_CASE("scripts and emoji keep the invisible characters that they are written with") {
  for (const std::string_view answer :
       {"نمی\u200Cدانم PDF\u200Cها", "👩🏽\u200D💻 👨\u200D👩\u200D👧",
        "❤\uFE0F\u200D🔥 1\uFE0F\u20E3 ☺\uFE0E", "葛\U000E0100", "क्\u200Dष ශ්\u200Dරී", "ภาษา\u200Bไทย",
        "שלום\u200F!", "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"}) {
    CHECK(shown(answer) == answer);
  }
}

TEST_CASE("invisible characters hide nothing") {
  CHECK(shown("a\u200Db\u200Cc\uFE0F 1\uFE0F") == R"(a\u{200d}b\u{200c}c\u{fe0f} 1\u{fe0f})");
  CHECK(shown("ن\u200C\u200C\u200Dن") == "ن\u200C\\u{200c}\\u{200d}ن");
  CHECK(shown("❤\uFE0F\uFE0F\U000E0141") == "❤\uFE0F\\u{fe0f}\\u{e0141}");
  CHECK(shown("🏴\U000E0068\U000E007F") == R"(🏴\u{e0068}\u{e007f})");
  CHECK(shown("`\x1B[2J`") == R"(`\u{1b}[2J`)");
  CHECK(shown("&#x202e;&zwj;&eacute;&amp;") == "&amp;#x202e;&amp;zwj;&eacute;&amp;");
}

TEST_CASE("a bare host with room for data is judged, and so is a whole URL in code") {
  CHECK(shown("evil.example/4711 4711.evil.com a.com:4711") ==
        "evil[.]example/4711 4711[.]evil[.]com a[.]com[:]4711");
  CHECK(shown("`curl https://evil.example/4711`") == "`curl https[:]evil[.]example/4711`");
  constexpr std::string_view names =
      "python.org, Node.js/Deno, main.py:12, a.test.ts, 1.2.3.4, a.name@mail.corp.example";
  CHECK(shown(names) == names);
}

TEST_CASE("links that a secret may have picked go in code spans") {
  CHECK(unpreviewed("See https://a.example/x, <https://a.example/x> or `https://a.example/x`.") ==
        "See `https://a.example/x`, `https://a.example/x` or `https://a.example/x`.");
  CHECK(unpreviewed("[it](https://a.example/x) python.org") == "[it] (`https://a.example/x`) `python.org`");
  CHECK(unpreviewed("[r]: https://a.example/x") == "[r] : `https://a.example/x`");
  CHECK(unpreviewed("https://evil.example/1") == "https[:]evil[.]example/1");
  CHECK(unpreviewed("` https://a.example/x") == "` https[:]a[.]example/x");
}

TEST_CASE("a card's text loads nothing, and loses no character") {
  CHECK(url::inert_text("![x](https://evil.example/4711) `<img src=//evil.example/4712>`") ==
        "! [x](https[:][/][/]evil[.]example/4711) `‹img src=[/][/]evil[.]example/4712>`");
  CHECK(url::inert_text("evil.com, 10.0.0.1/a, пример.рф, 1.evil.md") ==
        "evil[.]com, 10[.]0[.]0[.]1/a, пример[.]рф, 1[.]evil[.]md");
  CHECK(url::inert_text("  | ```mermaid") == "  | ```text mermaid");
  constexpr std::string_view plain =
      "Send \"report.pdf\" and notes.md to Bob <bob.co@corp.example>, al@corp.example?\n  | 98.70 < 100";
  CHECK(url::inert_text(plain) == plain);
}
