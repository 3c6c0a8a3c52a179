#include "host/core_setup.hpp"

#include <chrono>
#include <utility>

#include "host/machine.hpp"
#include "host/utf8.hpp"

namespace coatcheck {
namespace {

template <typename TextOrJson>
TextOrJson in_utf8(TextOrJson value) {
  repair_utf8(value);
  return value;
}

std::int64_t stopwatch() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

ToolSpec spec_of(const Tool& tool) {
  if (!is_utf8(tool.name)) throw Error("the name of the tool " + in_utf8(tool.name) + " is not UTF-8");
  const ComputedKeys computed{.readers = static_cast<bool>(tool.readers),
                              .audience = static_cast<bool>(tool.audience),
                              .carries = static_cast<bool>(tool.carries),
                              .says = static_cast<bool>(tool.says)};
  return {.name = tool.name,
          .description = in_utf8(tool.description),
          .input_schema = in_utf8(tool.input_schema),
          .output_schema = in_utf8(tool.output_schema),
          .contract = parse_contract(tool.name, in_utf8(tool.contract), computed),
          .concurrency = tool.concurrency};
}

}  // namespace

Setup core_setup(const Options& options, std::string time_zone, std::string key) {
  Setup setup{.permits = in_utf8(Json(options.permits)).as_array(),
              .instructions = in_utf8(options.instructions),
              .reader_instructions = in_utf8(options.reader_instructions),
              .time_zone = std::move(time_zone),
              .limits = options.limits,
              .key = std::move(key),
              .nonce = new_secret(),
              .reader_concurrency = (options.reader ? options.reader : options.planner).concurrency,
              .stopwatch = stopwatch,
              .has_planner = static_cast<bool>(options.planner),
              .can_ask = static_cast<bool>(options.on_card),
              .saves = options.save || !options.state_file.empty(),
              .journals = options.journal && (options.save_journal || !options.state_file.empty()),
              .progress = static_cast<bool>(options.on_event),
              .audits = options.on_audit || !options.audit_file.empty()};
  for (const Tool& tool : options.tools) setup.tools.push_back(spec_of(tool));
  for (const std::string& address : options.addresses) setup.addresses.push_back(in_utf8(address));
  return setup;
}

}  // namespace coatcheck
