#include "host/core_setup.hpp"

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

ToolSpec spec_of(const Tool& tool) {
  if (!is_utf8(tool.name)) throw Error("the name of the tool " + in_utf8(tool.name) + " is not UTF-8");
  const ComputedKeys computed{.readers = static_cast<bool>(tool.readers),
                              .audience = static_cast<bool>(tool.audience),
                              .carries = static_cast<bool>(tool.carries)};
  return {.name = tool.name,
          .description = in_utf8(tool.description),
          .input_schema = in_utf8(tool.input_schema),
          .output_schema = in_utf8(tool.output_schema),
          .contract = parse_contract(tool.name, in_utf8(tool.contract), computed)};
}

}  // namespace

Setup core_setup(const Options& options, std::string time_zone, std::string key) {
  Setup setup{.instructions = in_utf8(options.instructions),
              .reader_instructions = in_utf8(options.reader_instructions),
              .time_zone = std::move(time_zone),
              .limits = options.limits,
              .key = std::move(key),
              .nonce = new_secret(),
              .can_ask = static_cast<bool>(options.on_card),
              .saves = options.save || !options.state_file.empty(),
              .progress = static_cast<bool>(options.on_event),
              .audits = options.on_audit || !options.audit_file.empty()};
  for (const Tool& tool : options.tools) setup.tools.push_back(spec_of(tool));
  for (const std::string& address : options.addresses) setup.addresses.push_back(in_utf8(address));
  return setup;
}

}  // namespace coatcheck
