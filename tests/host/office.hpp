#pragma once

// What the host's tests share: a made-up office, a scripted planner and a scratch folder.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "coatcheck/conversation.hpp"

namespace coatcheck::testing {

inline constexpr const char* key = "sixteen bytes or more, for tests";
/// Every stored text starts with this.
inline constexpr const char* marker = "zqx-";

/// Gives the plans in order, and then the last one again.
[[nodiscard]] Model planning(std::vector<std::string> plans);
/// A reader with one answer to every question.
[[nodiscard]] Model reading(const std::string& answer);
[[nodiscard]] CardHandler answering(Answer answer);

/// The tools `readFile({name})`, where only report.pdf is shared with bob@corp.example, `sendEmail({to,
/// body})`, `saveNote({body})` and `publish({body})`, which always asks. `on_effect` gets each `body`.
[[nodiscard]] std::vector<Tool> office(const std::function<void(const std::string&)>& on_effect);

/// The reasons' codes, each once, in alphabetical order with spaces between.
[[nodiscard]] std::string codes_of(const Card& card);
[[nodiscard]] inline std::string status_of(const Result& result) { return name_of(result.status); }
[[nodiscard]] inline bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// Waits for a card that was left waiting.
[[nodiscard]] Card next_card(const Conversation& conversation);

/// A new folder, which is removed with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch() { std::filesystem::remove_all(path_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace coatcheck::testing
