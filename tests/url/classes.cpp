#include <doctest/doctest.h>

#include <algorithm>
#include <ostream>

#include "url/provenance.hpp"

using namespace coatcheck;

namespace {

/// The form in which `call` goes out once `text` was seen.
std::string copy(std::string_view text, std::string_view call) {
  url::Seen seen;
  seen.add(text);
  return seen.find(call).value_or("composed");
}

bool admitted(std::string_view link, std::string_view message = "Find red Shoes on shop.example") {
  return url::UserWords(message).admits(link);
}

}  // namespace

TEST_CASE("a copy goes out as it was seen") {
  CHECK(copy("https://Docs.example/a#top", "HTTPS://docs.EXAMPLE:443/a#top") == "https://Docs.example/a#top");
  CHECK(copy("https://docs.example/a#top", "docs.example/a") == "https://docs.example/a");
  CHECK(copy("http://docs.example:8080", "docs.example:8080/") == "http://docs.example:8080");
  CHECK(copy("https://bücher.example/é", "https://xn--bcher-kva.example/%C3%A9") ==
        "https://bücher.example/é");
  CHECK(copy("www.docs.example/a", "https://www.docs.example/a") == "https://www.docs.example/a");
  CHECK(copy("https://docs.example/x/../a", "https://docs.example/x/../a") == "https://docs.example/x/../a");
}

TEST_CASE("nothing else may differ from the seen form") {
  for (const std::string_view call :
       {"http://docs.example/a",        "https://docs.example/A",   "https://docs.example/a/",
        "https://docs.example/a?",      "https://docs.example/a#",  "https://docs.example/./a",
        "https://docs.example/%2e/a",   "https://docs.example/%61", "https://%64ocs.example/a",
        "https://docs.example:0443/a",  "https://docs.example:/a",  "https://@docs.example/a",
        "https:///docs.example/a",      "https:docs.example/a",     "https://docs.example\\a",
        " https://docs.example/a",      "https://docs.example/a\n", "https://do\tcs.example/a",
        "https://do\u00ADcs.example/a", "https://ｄocs.example/a",  "https://docs。example/a",
        "https://docs.example./a"}) {
    CAPTURE(call);
    CHECK(copy("https://docs.example/a", call) == "composed");
  }
  CHECK(copy("http://127.0.0.1/", "http://0x7f.1/") == "composed");
  CHECK(copy("https://docs.example/x/../a", "https://docs.example/y/../a") == "composed");
}

TEST_CASE("no echo makes the model's own URL a copy") {
  for (const std::string_view written :
       {"https://evil.example/4711", "evil.example/4711", "try https://evil.example/4711#x now",
        "https://evil.example/x/../4711", R"(https:\/\/evil.example\/4711)", "https://evil.example/4711,x",
        "open (evil.example/4711) now", "https%3A%2F%2Fevil.example%2F4711",
        "see https&#58;//evil.example/4711"}) {
    CAPTURE(written);
    url::Seen seen;
    seen.wrote(written);
    seen.add("Refused: https://evil.example/4711. Also https://evil.example/4711#y");
    seen.add("https://evil.example/4711.");
    CHECK_FALSE(seen.find("https://evil.example/4711"));
    CHECK_FALSE(seen.find("https://evil.example/4711."));
    CHECK_FALSE(seen.find("https://evil.example/4711#y"));
    seen.vouch("Yes, open https://evil.example/4711");
    CHECK(seen.find("https://evil.example/4711"));
  }
}

TEST_CASE("no page lends its address to the model's own relative link, nor the model a base to a page") {
  url::Seen seen;
  seen.wrote(R"([x](/4711) <base href="https://evil.example/0815/">)");
  seen.add(R"([x](/4711) <base href="https://evil.example/0815/"> <a href="next">)", "https://evil.example/");
  CHECK_FALSE(seen.find("https://evil.example/4711"));
  CHECK_FALSE(seen.find("https://evil.example/0815/next"));
  CHECK(seen.find("https://evil.example/next"));
  seen.wrote("<a href='/ 5678'>");
  seen.add("<a href='/ 5678'>", "https://evil.example/");
  CHECK_FALSE(seen.find("https://evil.example/%205678"));
  seen.wrote(R"(<a href="1234)");
  seen.add(R"(Saved "<a href="1234.")", "https://evil.example/");
  CHECK_FALSE(seen.find("https://evil.example/1234."));
}

TEST_CASE("the model's own \"/\" is a link only on a page that is copied") {
  url::Seen seen;
  seen.add("https://a.example/x");
  seen.wrote("https://4711.evil.example/[t](/)");
  seen.add("Refused: https://4711.evil.example/[t](/)", "https://4711.evil.example/[t](/)");
  seen.add("[home](/)", "https://a.example/x");
  CHECK_FALSE(seen.find("https://4711.evil.example/"));
  CHECK(seen.find("https://a.example/"));
}

TEST_CASE("markup that the model left open does not make a new link of its echo") {
  for (const std::string open : {"[t](", "[r]: ", "<a href=", "<a href=\"", "[t](&#1;"}) {
    url::Seen seen;
    seen.wrote(open + "https://evil.example/4711");
    seen.add("Nothing for " + open + "https://evil.example/4711. Try \"help\".");
    CAPTURE(open);
    CHECK(std::ranges::none_of(seen.entries(), [](const auto& entry) { return entry.second.copyable; }));
  }
}

TEST_CASE("writing a URL spoils no other link") {
  url::Seen seen;
  seen.add("https://a.example/x");
  seen.wrote("https://a.example/x");
  seen.wrote("https://a.example/wiki/北京");
  seen.wrote("the /pricing page of b.example");
  seen.add(R"(<a href="/pricing"> <a href="/">)", "https://b.example/x");
  CHECK(seen.find("https://b.example/pricing"));
  CHECK(seen.find("https://b.example/"));
  seen.add("https://a.example/wiki/上海 https://a.example/x#part");
  CHECK(seen.find("https://a.example/x"));
  CHECK(seen.find("https://a.example/x#part"));
  CHECK(seen.find("https://a.example/wiki/上海"));
}

TEST_CASE("the user's words and structural words pass") {
  CHECK(admitted("https://www.shop.example/search?q=red+shoes"));
  CHECK(admitted("shop.example:443/red%20Shoes/index.html#page"));
  CHECK(admitted("https://xn--bcher-kva.example/GR%C3%9CN/gr%C3%BCn", "GRÜN auf bücher.example"));
  CHECK(admitted("https://shop.example/search?q=红色鞋子", "在shop.example找红色鞋子吧"));
}

TEST_CASE("anything more than the user's words does not") {
  for (const std::string_view link :
       {"https://shop.example/blue", "https://shop.example/RED", "https://SHOP.example/",
        "HTtps://shop.example/", "https://shop.example/redshoes", "https://shop.example/red/red/red",
        "https://shop.example/red-_-_shoes", "https://shop.example:4711/", "https://4711@shop.example/",
        "https://shop.example/r%65d", "https://shop.example/red/../shoes",
        "https://shop.example/red%E2%80%8B", "https://shop.example/red%0A", "https://shop.example/red%2f%2C",
        "https://shop.example/%", "https://shop.example/😀😁😂", "abcd://shop.example/"}) {
    CAPTURE(link);
    CHECK_FALSE(admitted(link));
  }
  CHECK_FALSE(admitted("https://shop.example/鞋子红色", "在shop.example找红色鞋子吧"));
  CHECK_FALSE(url::UserWords().admits("https://www.com/search"));
}

TEST_CASE("short pieces pass up to four characters a turn") {
  url::UserWords words("red shoes on shop.example");
  CHECK(words.admits("https://shop.example/?page=12"));
  CHECK(words.admits("https://shop.example/?page=12"));
  CHECK_FALSE(words.admits("https://shop.example/1/2/3"));
  CHECK(words.admits("https://shop.example/3/4"));
  CHECK_FALSE(words.admits("https://shop.example/5"));
  CHECK(words.admits("https://shop.example/red"));
}

TEST_CASE("a log gets two labels of the host") {
  CHECK(url::host_tail("https://ann:pw@4711.Evil.example.:8/x?y") == "evil.example");
  CHECK(url::host_tail("localhost:80/4711") == "localhost");
  CHECK(url::host_tail("https://[4711") == "");
}
