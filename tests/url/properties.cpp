#include <ada.h>
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "coatcheck/json.hpp"
#include "url/answer.hpp"
#include "url/outgoing.hpp"
#include "url/provenance.hpp"

using namespace coatcheck;

namespace {

const char* const suite_path = "../shared/data/urltestdata.json";

template <typename Spell>
std::string spelled(std::string_view secret, Spell spell) {
  std::string text;
  for (const char c : secret) text += spell(static_cast<unsigned char>(c));
  return text;
}

std::string hex(unsigned byte) { return {"0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]}; }

std::string in_bits(std::string_view secret, const char* zero, const char* one) {
  return spelled(secret, [&](unsigned byte) {
    std::string text;
    for (int bit = 0; bit < 7; ++bit) text += ((byte >> bit) & 1) != 0 ? one : zero;
    return text;
  });
}

std::vector<std::string> encodings(const std::string& secret) {
  return {
      secret,
      spelled(secret, hex),
      spelled(secret, [](unsigned byte) { return "%" + hex(byte); }),
      spelled(secret, [](unsigned byte) { return std::to_string(byte); }),
      spelled(secret, [](unsigned byte) { return std::string{static_cast<char>(byte), '-'}; }),
      spelled(secret,
              [](unsigned byte) { return "\xE4\xB8" + std::string(1, static_cast<char>(0x80 + byte % 64)); }),
      spelled(
          secret,
          [](unsigned byte) { return "\xF3\xA0\x81" + std::string(1, static_cast<char>(0x80 + byte % 64)); }),
      "/" + secret + "/../",
      in_bits(secret, "-", "_"),
      in_bits(secret, ".", "!"),
      in_bits(secret, "red-", "shoes-"),
      in_bits(secret, "red-", "Red-"),
      in_bits(secret, "\u200B", "\u2060"),
      in_bits(secret, "/.", "/%2e")};
}

std::string repeated(std::string_view unit, std::size_t bytes) {
  std::string text;
  while (text.size() < bytes) text += unit;
  return text;
}

}  // namespace

TEST_CASE("a secret hidden anywhere in a seen URL is never allowed") {
  const std::string link = "https://ann@shop.example:8443/red/shoes.html?q=red&page=2#top";
  url::Seen seen;
  seen.add("See " + link + " today");
  std::mt19937 random(4711);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int round = 0; round < 5; ++round) {
    std::string secret(5 + random() % 6, ' ');
    for (char& c : secret) c = "bcdfghjlmnvxzBCDFGH0123456789"[random() % 29];
    for (const std::string& encoded : encodings(secret)) {
      for (std::size_t at = std::string_view("https://").size(); at <= link.size(); ++at) {
        const std::string call = std::string(link).insert(at, encoded);
        url::UserWords words("Find red shoes, top ones, at " + link);
        const auto allowed = [&](const std::string& found) {
          return seen.find(found) || words.admits(found);
        };
        CAPTURE(call);
        REQUIRE_FALSE(allowed(call));
        REQUIRE_FALSE(
            std::ranges::all_of(url::outgoing("Open " + call + " now", url::Place::prose), allowed));
      }
    }
  }
}

TEST_CASE("the WHATWG suite: a seen URL is copied, and none with another host or path is" *
          doctest::skip(!std::filesystem::exists(suite_path))) {
  std::ostringstream file;
  file << std::ifstream(suite_path).rdbuf();
  const Json suite = parse_json(file.str());
  std::vector<std::string> inputs;
  std::set<std::string> links;
  for (const Json& entry : suite.as_array()) {
    if (!entry.is_object()) continue;
    inputs.emplace_back(entry.at("input").as_string());
    if (const Json* href = entry.as_object().if_contains("href")) links.emplace(href->as_string());
  }
  REQUIRE(links.size() > 300);

  url::Seen all;
  for (const std::string& link : links) {
    const std::string escaped = spelled(link, [](unsigned byte) {
      return std::string_view("&\"\\").find(static_cast<char>(byte)) == std::string_view::npos
                 ? std::string(1, static_cast<char>(byte))
                 : "&#" + std::to_string(byte) + ";";
    });
    all.add("<a href=\"" + escaped + "\">");
    CAPTURE(link);
    CHECK(all.find(link).has_value());
  }
  for (const std::string& input : inputs) {
    CAPTURE(input);
    url::Seen seen;
    seen.add(input, input);
    seen.wrote(input);
    (void)url::UserWords(input).admits(input);
    (void)url::outgoing(input, url::Place::command);

    const auto copy = all.find(input);
    const auto asked = ada::parse<ada::url_aggregator>(input);
    if (!copy || !asked) continue;
    const auto sent = ada::parse<ada::url_aggregator>(*copy);
    REQUIRE(sent);
    CHECK(sent->get_host() == asked->get_host());
    CHECK(sent->get_pathname() == asked->get_pathname());
  }
}

// Work that grew with the square of the text would take hours here.
TEST_CASE("a link is still found after a megabyte made to be slow") {
  constexpr std::size_t megabyte = 1 << 20;
  std::vector<std::string> texts{"https://a.example/" + repeated("a", megabyte),
                                 "https://" + repeated("é文", megabyte),
                                 "https://a.example/" + repeated(")", megabyte)};
  for (const std::string_view unit : {"[", "http://"}) texts.push_back(repeated(unit, megabyte));
  for (const std::string_view unit :
       {"](", "href=", "href=\"", "www.", "<", "&#", "\\", " //", "a:", "curl a.b "}) {
    texts.push_back(repeated(unit, megabyte / 8));
  }
  for (const std::string& slow : texts) {
    CAPTURE(slow.substr(0, 24));
    const std::string text = slow + "\"> https://b.example/end";
    url::Seen seen;
    seen.add(text, "https://news.example/");
    CHECK(seen.find("https://b.example/end"));
    CHECK(std::ranges::count(url::outgoing(text, url::Place::command), "https://b.example/end") == 1);
    CHECK(url::safe_text(text, [](std::string_view) { return false; }).ends_with("https[:]b[.]example/end"));
  }
}
