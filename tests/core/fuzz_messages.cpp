// Each line of the input is the next message of whichever worker is asked.

#include <cstdlib>
#include <sstream>

#include "core/office.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace coatcheck;
  const std::string input(reinterpret_cast<const char*>(data), size);
  std::istringstream lines(input);
  test::Parties parties = test::scripted({"plan"});
  parties.guest = parties.realm = [&](const std::string&) -> Reply {
    std::string line;
    std::getline(lines, line);
    return Json(line);
  };
  parties.card = [](Core& core, const Card& card) { core.answer(card.id, Answer::yes); };
  Setup setup = test::office_setup();
  setup.progress = true;
  setup.saves = setup.journals = false;
  setup.limits.value_bytes = 100'000;
  const test::Trace trace = test::play(parties, test::Office().turn(), std::move(setup));

  // A worker may send the marker itself, also in escapes.
  const bool marker_is_ours =
      input.find("zqx") == std::string::npos && input.find("\\u") == std::string::npos;
  if (marker_is_ours && (trace.to_planner + trace.to_guest).find("zqx") != std::string::npos) std::abort();
  if (trace.result.text.find('\x1b') != std::string::npos) std::abort();
  return 0;
}
