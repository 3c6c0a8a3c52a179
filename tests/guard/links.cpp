#include "kernel/links.hpp"

#include <doctest/doctest.h>

#include <ostream>

using namespace coatcheck;

TEST_CASE("among thousands of documents, only those in a link's label are asked for it") {
  constexpr std::size_t count = 5000;
  const auto link = [](std::size_t index) { return "https://a.example/" + std::to_string(index); };
  JsonArray mails;
  for (std::size_t index = 0; index < count; ++index)
    mails.push_back(JsonObject{{"link", link(index)}, {"body", "From https://all.example/"}});
  const std::string tool = "mail";
  const Contract contract{.kind = Kind::read, .each = "", .trusted_fields = {"/link"}};
  Origins origins;
  const LabelledResult result =
      label_result({tool, contract, {}, JsonObject()}, mails, {}, User(std::vector<std::string>()), origins);
  Links links("key");
  links.add({{}, result.documents});

  OriginSet even;  // As their trusted twins.
  for (std::size_t index = 0; index < count; index += 2)
    even = even | result.value.part(index).part(0).label().content;
  for (std::size_t index = 0; index < count; ++index) {
    REQUIRE(links.as_seen(link(index), even).has_value() == (index % 2 == 0));
    REQUIRE(links.as_seen("all.example", even) == "https://all.example/");
    REQUIRE(links.as_seen("all.example", result.value.part(index).label().origins()) ==
            "https://all.example/");
  }
  CHECK_FALSE(links.as_seen("all.example", result.value.label().origins()));
}
