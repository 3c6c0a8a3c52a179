#include <set>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/session.hpp"
#include "clients/catalog.hpp"
#include "clients/conflicts.hpp"
#include "clients/connect.hpp"
#include "clients/peer.hpp"
#include "clients/proposal.hpp"
#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

using clients::member;
using clients::Offer;

/// A server's text stays inside the comment, whatever it holds.
void comment(std::ostream& out, const std::string& line) { out << "# " << text::escape_line(line) << '\n'; }

/// A string, a boolean or a list of them is written in TOML as in JSON.
std::string assignment(const boost::json::key_value_pair& pair) {
  return std::string(pair.key()) + " = " + to_text(pair.value());
}

std::string toml_key(const std::string& name) {
  constexpr const char* bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  return name.find_first_not_of(bare) == std::string::npos ? name : to_text(Json(name));
}

/// Whole, since the user accepts what is shown.
void write_change(std::ostream& out, const Offer& offer) {
  const Json definition = clients::definition_of(offer.tool);
  for (const auto& [part, now] : definition.get_object()) {
    const Json& before = member(offer.earlier, part);
    if (before == now) continue;
    if (!before.is_null()) comment(out, "  - " + std::string(part) + ": " + to_text(before));
    if (!now.is_null()) comment(out, "  + " + std::string(part) + ": " + to_text(now));
  }
}

/// Contracts refer to these names.
void write_arguments(std::ostream& out, const Tool& tool) {
  const JsonObject* properties = member(tool.input_schema, "properties").if_object();
  if (properties == nullptr || properties->empty()) return;
  std::string names;
  for (const auto& property : *properties) names.append(names.empty() ? "" : ", ").append(property.key());
  comment(out, "  Arguments: " + names);
  for (const char* key : {"recipients", "content"}) {
    for (const Json& name : clients::list_in(member(tool.contract, key))) {
      if (properties->contains(clients::string_in(name))) continue;
      comment(out, "  Check `" + std::string(key) + "`: the tool has no argument " + to_text(name) + ".");
    }
  }
}

void write_contract(std::ostream& out, const Offer& offer) {
  if (offer.tool.contract.is_object()) {
    for (const auto& pair : offer.tool.contract.get_object()) comment(out, "  " + assignment(pair));
    return;
  }
  const clients::Proposal proposal = clients::propose_contract(offer.tool.input_schema, offer.hints);
  comment(out, "  No contract, so each call raises a card. A proposal follows.");
  comment(out, "  " + proposal.grounds);
  out << "[tools." << toml_key(offer.tool.name) << "]\n";
  for (const auto& pair : proposal.contract) out << assignment(pair) << '\n';
}

void write_offer(std::ostream& out, const Offer& offer) {
  out << '\n';
  const std::string title = offer.tool.name + " (" + offer.server + ")";
  switch (offer.standing) {
    case Offer::Standing::unusable:
      comment(out, title + " is left out: " + offer.problem + ".");
      return;
    case Offer::Standing::unaccepted:
      comment(out,
              title + " is left out: " + offer.problem + ". To use it as below, add --accept and its name.");
      write_change(out, offer);
      return;
    case Offer::Standing::accepted:
      comment(out, title + " is accepted with this change:");
      write_change(out, offer);
      break;
    case Offer::Standing::pinned:
      comment(out, title + ": " + offer.tool.description);
      break;
  }
  write_arguments(out, offer.tool);
  write_contract(out, offer);
}

}  // namespace

int tools_command(const Arguments& arguments) {
  const Config config = read_config(arguments, Planner::optional);
  const std::vector<Offer> offers =
      clients::list_offers(servers_of(config), {.limits = config.limits, .accept = arguments.accepted}, {});
  std::ostringstream out;
  comment(out, config.servers.empty()
                   ? config.path.string() + " has no [servers.NAME], so there are no tools."
                   : "The tools of the servers in " + config.path.string());
  std::set<std::string, std::less<>> offered;
  std::vector<Tool> tools;
  for (const Offer& offer : offers) {
    write_offer(out, offer);
    offered.insert(offer.tool.name);
    if (offer.problem.empty()) tools.push_back(offer.tool);
  }
  for (const std::string& conflict : clients::conflicts_among(tools))
    comment(out << '\n', "Warning: " + conflict);
  std::string unused;
  for (const auto& [name, contract] : config.contracts) {
    if (!offered.contains(std::string_view(name))) unused.append(unused.empty() ? "" : ", ").append(name);
  }
  if (!unused.empty()) comment(out << '\n', "Contracts for tools that no server has: " + unused);
  print(Stream::out, out.str());
  return 0;
}

}  // namespace coatcheck::cli
