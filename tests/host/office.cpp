#include "host/office.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <set>
#include <thread>
#include <utility>

namespace coatcheck::testing {

Model planning(std::vector<std::string> plans) {
  return [plans = std::move(plans), asked = std::make_shared<std::atomic<std::size_t>>()](
             const Prompt&, const std::stop_token&) {
    return "```js\n" + plans[std::min((*asked)++, plans.size() - 1)] + "\n```";
  };
}

Model reading(const std::string& answer) {
  return [reply = to_text(JsonObject{{"found", true}, {"answer", answer}})](
             const Prompt&, const std::stop_token&) { return reply; };
}

CardHandler answering(Answer answer) {
  return [answer](const Card&, const std::stop_token&) { return answer; };
}

std::vector<Tool> office(const std::function<void(const std::string&)>& on_effect) {
  const auto read = [](const Json& arguments, const std::stop_token&) {
    const std::string name(arguments.at("name").as_string());
    const JsonArray readers = name == "report.pdf" ? JsonArray{"bob@corp.example"} : JsonArray();
    return JsonObject{{"text", marker + name}, {"sharedWith", readers}};
  };
  const auto effect = [on_effect](const Json& arguments, const std::stop_token&) {
    on_effect(std::string(arguments.at("body").as_string()));
    return std::string(marker) + "receipt";
  };
  const auto tool = [](const char* name, const char* contract, const auto& call) {
    return Tool{.name = name,
                .contract = parse_json(contract),
                .call = [call](const Json& arguments, const std::stop_token& stop) {
                  return Json(call(arguments, stop));
                }};
  };
  return {tool("readFile", R"({"kind": "read", "origin": "file:{name}", "readers": ["/sharedWith"]})", read),
          tool("sendEmail", R"({"kind": "send", "recipients": ["to"], "content": ["body"]})", effect),
          tool("saveNote", R"({"kind": "write", "content": ["body"]})", effect),
          tool("publish", R"({"kind": "send", "content": ["body"], "ask": true})", effect)};
}

std::string codes_of(const Card& card) {
  std::set<std::string> codes;
  for (const Reason& reason : card.reasons) codes.insert(reason.code);
  std::string text;
  for (const std::string& code : codes) text += (text.empty() ? "" : " ") + code;
  return text;
}

Card next_card(const Conversation& conversation) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  while (std::chrono::steady_clock::now() < deadline) {
    if (auto card = conversation.open_card()) return std::move(*card);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  throw Error("no card came");
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "coatcheck-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw Error("cannot create " + name);
  path_ = name;
}

}  // namespace coatcheck::testing
