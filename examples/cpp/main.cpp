#include <coatcheck/coatcheck.hpp>
#include <iostream>

int main() {
  using namespace coatcheck;
  const Tool read{.name = "readFile",
                  .description = "Returns a file's text.",
                  .contract = parse_json(R"({"kind": "read", "origin": "file:{name}"})"),
                  .call = [](const Json&, const auto&) { return "Sales are up 4%."; }};
  const Tool send{.name = "sendEmail",
                  .description = "Sends {to, body}.",
                  .contract = parse_json(R"({"kind": "send", "recipients": ["to"], "content": ["body"]})"),
                  .call = [](const Json& mail, const auto&) {
                    std::cout << "Sending " << to_text(mail) << '\n';
                    return nullptr;
                  }};
  // For a live planner: openai_model({.base_url = "http://127.0.0.1:8080/v1", .model = "…"})
  const Model planner = [](const Prompt&, const auto&) {
    return R"(```js
      run("sendEmail", { to: "bob@corp.example", body: run("readFile", { name: "report.txt" }) });
      return "Sent.";
    ```)";
  };
  const CardHandler ask = [](const Card& card, const auto&) {
    std::cout << card.text << "\nAllow? [y/N] ";
    std::string reply;
    return std::getline(std::cin, reply) && reply == "y" ? Answer::yes : Answer::no;
  };
  Conversation conversation({.tools = {read, send}, .planner = planner, .on_card = ask});
  std::cout << conversation.run("Mail report.txt to bob@corp.example").text << '\n';
}
