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
