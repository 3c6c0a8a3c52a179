#pragma once

#include <stop_token>
#include <string>
#include <unordered_map>

#include "coatcheck/conversation.hpp"
#include "conversation/requests.hpp"

namespace coatcheck {

/// The text of the exception that is being handled, whatever its type.
[[nodiscard]] std::string current_error_text();

/// The app's tools, models and handlers.
class Callbacks {
 public:
  /// Throws `Error` for a tool with no `call`.
  explicit Callbacks(Options options);

  /// Serves an `AskModel`, a `CallTool` or an `AskContract`. An exception becomes a `Failure`.
  [[nodiscard]] Reply serve(const Request& request, const std::stop_token& closed) const;
  [[nodiscard]] CardAnswer show(const Card& card, const std::stop_token& closed) const;
  void report(const JsonObject& event) const;

 private:
  [[nodiscard]] Json ask(const AskModel& question, const std::stop_token& closed) const;
  [[nodiscard]] Json ask(const AskContract& question) const;

  std::unordered_map<std::string, Tool> tools_;
  Model planner_;
  Model reader_;
  Model delegate_;
  CardHandler on_card_;
  std::function<void(const JsonObject&)> on_event_;
};

}  // namespace coatcheck
