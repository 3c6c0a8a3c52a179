#pragma once

#include <future>
#include <string>
#include <vector>

#include "host/office.hpp"

namespace coatcheck::testing {

using Texts = std::vector<std::string>;

/// Options for the office, which record every effect, and every card with the answer `reply`.
struct Desk {
  Texts effects;
  std::vector<Card> cards;
  Answer reply = Answer::no;
  Options options{.tools = office([this](const std::string& body) { effects.push_back(body); }),
                  .on_card = [this](const Card& card, const std::stop_token&) {
                    cards.push_back(card);
                    return reply;
                  }};

  Result run(std::vector<std::string> plans, const std::string& sentence = "Go") {
    options.planner = planning(std::move(plans));
    return Conversation(options).run(sentence);
  }
};

inline std::future<Result> in_background(Conversation& conversation, const char* plan) {
  return std::async(std::launch::async,
                    [&conversation, plan] { return conversation.run(Turn{.sentence = "Go", .plan = plan}); });
}

}  // namespace coatcheck::testing
