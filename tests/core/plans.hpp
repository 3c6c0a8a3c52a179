#pragma once

// Pieces of scripted plans, and users who answer cards.

#include <doctest/doctest.h>

#include "core/office.hpp"

namespace coatcheck::test {

inline std::string plan(std::initializer_list<std::string> commands) {
  std::string joined;
  for (const std::string& command : commands) joined += (joined.empty() ? "" : ",") + command;
  return "[" + joined + "]";
}

inline std::string run(const std::string& tool, const std::string& arguments = "{}") {
  return R"(["run", ")" + tool + R"(", [)" + arguments + "]]";
}

/// Bob and Cy get mail silently, and anyone else after a card.
inline std::string send(const std::string& body, const std::string& to = "bob") {
  return run("send", R"({"to": ")" + to + R"(@corp.example", "body": ")" + body + "\"}");
}

inline constexpr const char* slip = R"(["compute", "throw", [], false])";

/// Gives `answer` to every card.
inline Parties answering(Parties parties, const CardAnswer& answer) {
  parties.card = [answer](Core& core, const Card& card) { core.answer(card.id, answer); };
  return parties;
}

inline CardAnswer yes_to_all(const Card& card) {
  CardAnswer answer(Answer::yes);
  for (const Card& later : card.also) answer.also[later.id] = Answer::yes;
  return answer;
}

/// The bodies of the mails that went out, joined by spaces.
inline std::string mailed(const Trace& trace) {
  std::string bodies;
  for (const CallTool& call : trace.calls) {
    if (call.tool == "send")
      bodies.append(bodies.empty() ? "" : " ").append(call.arguments.at("body").as_string());
  }
  return bodies;
}

/// The files as a kill inside the call with that number, from 1, leaves them.
inline Disk inside_call(const Trace& trace, std::size_t number) {
  return *std::prev(std::ranges::lower_bound(trace.disks, number, {}, &Disk::calls));
}

}  // namespace coatcheck::test
