#pragma once

#include <cstdint>

#include "cli/frontend.hpp"

namespace coatcheck::cli {

/// JSON Lines in both directions, for a program: docs/cli.md.
class JsonFrontend final : public Frontend {
 public:
  /// A turn that is parked needs a state file to wait in, and a journal for its earlier answers.
  enum class Parking : std::uint8_t { refused, allowed };

  explicit JsonFrontend(Parking parking) : parking_(parking) {}

 private:
  void show_event(const JsonObject& event) override;
  void show_card(const Card& card, Console& console) override;
  void show_result(const Result& result) override;
  void show_problem(std::string_view text) override;
  void listen_between_cards(Console& console, Conversation& conversation) override {
    react(console.read(), conversation);
  }
  void take_line(const std::string& line, Conversation& conversation) override;

  Parking parking_;
};

}  // namespace coatcheck::cli
