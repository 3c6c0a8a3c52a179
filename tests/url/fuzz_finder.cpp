// Both finders and all that is built on them, over any bytes.

#include <cstdint>
#include <cstdlib>

#include "url/answer.hpp"
#include "url/outgoing.hpp"
#include "url/provenance.hpp"
#include "url/text.hpp"

using namespace coatcheck;

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  url::Seen seen;
  seen.add(input, "https://news.example/today");
  url::Seen echoed;
  echoed.wrote(input);
  echoed.add(input);
  url::UserWords words(input);

  for (const auto place : {url::Place::locator, url::Place::prose, url::Place::command}) {
    for (const std::string& link : url::outgoing(input, place)) {
      require(!echoed.find(link));
      if (const auto copy = seen.find(link)) require(seen.find(*copy).has_value());
      const bool admitted = words.admits(link);
      require(words.admits(link) == admitted && words.budget.spent <= 4);
    }
  }

  const std::string shown = url::safe_text(input, [](std::string_view) { return false; });
  const std::string card = url::inert_text(input);
  require(card.find("![") == std::string::npos && card.find("<img ") == std::string::npos);
  require(text::escape_lines(shown) == shown);
  for (std::size_t at = shown.find("http://"); at != std::string::npos; at = shown.find("http://", at + 1)) {
    require(!text::is_alphanumeric(shown[at + 7]));
  }
  return 0;
}
