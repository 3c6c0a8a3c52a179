#include "clients/contract_files.hpp"

#include <array>

#include "host/files.hpp"
#include "kernel/contract.hpp"

namespace coatcheck::clients {
namespace {

struct ReadyMade {
  std::string_view name;
  std::string_view text;
};

constexpr auto ready_made = std::to_array<ReadyMade>({
#include "ready_made_contracts.inc"
});

Section open_include(const Section& section, const std::string& name, const std::filesystem::path& folder) {
  if (name.ends_with(".toml")) {
    std::string text;
    try {
      text = read_text(folder / name);
    } catch (const Error& error) {
      section.fail("include", error.what());
    }
    return Section::parse(text, (folder / name).string());
  }
  std::string names;
  for (const ReadyMade& contracts : ready_made) {
    if (contracts.name == name) return Section::parse(contracts.text, name);
    names.append(contracts.name).append(", ");
  }
  section.fail("include",
               "cannot include \"" + name + "\": give one of " + names + "or a file that ends in .toml");
}

}  // namespace

JsonObject contracts_in(const Section& file) {
  const Section tools = file.section("tools");
  JsonObject contracts;
  for (const std::string& name : tools.keys()) {
    const Section keys = tools.section(name);
    const Json& contract = contracts[name] = keys.to_json();
    try {
      static_cast<void>(parse_contract(name, contract));
    } catch (const ContractError& error) {
      keys.fail(error.key, error.what());
    }
  }
  return contracts;
}

JsonObject included_contracts(const Section& section, const std::filesystem::path& folder,
                              const std::string& prefix) {
  JsonObject contracts;
  for (const std::string& name : section.strings("include")) {
    const Section file = open_include(section, name, folder);
    file.allow({"tools"});
    for (const auto& [tool, contract] : contracts_in(file)) {
      if (contracts.emplace(prefix + std::string(tool), contract).second) continue;
      section.fail("include", "two included files have a contract for " + std::string(tool));
    }
  }
  return contracts;
}

}  // namespace coatcheck::clients
