#include "clients/catalog.hpp"

#include <exception>
#include <set>
#include <thread>
#include <utility>

#include "clients/mcp_client.hpp"
#include "clients/mcp_headers.hpp"
#include "host/files.hpp"
#include "kernel/contract.hpp"
#include "models/pins.hpp"
#include "schema/schema.hpp"

namespace coatcheck {
namespace clients {
namespace {

using models::Pins;

struct Listing {
  std::shared_ptr<McpClient> client;
  JsonArray tools;
};

/// Lists side by side. The first failure stops the others, and is thrown.
std::vector<Listing> list_all(const std::vector<McpServer>& servers, const Limits& limits,
                              const std::stop_token& stop) {
  std::vector<Listing> listings;
  std::set<std::string> names;
  for (const McpServer& server : servers) {
    if (!names.insert(server.name).second) throw Error("two MCP servers are named " + excerpt(server.name));
    listings.push_back({std::make_shared<McpClient>(server, limits)});
  }
  std::stop_source give_up;
  const std::stop_callback pass_on(stop, [&] { give_up.request_stop(); });
  std::exception_ptr failure;
  std::vector<std::jthread> threads;
  threads.reserve(listings.size());
  for (Listing& listing : listings) {
    threads.emplace_back([&] {
      try {
        listing.tools = listing.client->list_tools(give_up.get_token());
      } catch (...) {
        if (give_up.request_stop()) failure = std::current_exception();
      }
    });
  }
  threads.clear();
  if (failure) std::rethrow_exception(failure);
  if (give_up.stop_requested()) throw Stopped();
  return listings;
}

Pins::Server pinned_as(const McpServer& server) {
  Pins::Server pinned{server.name, {server.url, server.command, server.cwd.string()}};
  pinned.launch.insert(pinned.launch.end(), server.args.begin(), server.args.end());
  return pinned;
}

Offer offer_of(const std::shared_ptr<McpClient>& client, const Json& described) {
  const McpServer& server = client->server();
  const std::string own_name(string_in(member(described, "name")));
  Offer offer{.server = server.name, .hints = member(described, "annotations")};
  Tool& tool = offer.tool;
  tool.name = server.prefix + own_name;
  tool.concurrency = server.concurrency;
  tool.description = string_in(member(described, "description"));
  if (const Json* keys = server.contracts.if_contains(tool.name)) tool.contract = *keys;
  const Contract contract = parse_contract(tool.name, tool.contract);
  const bool may_act = contract.is_effect() || std::ranges::any_of(contract.when, [](const When& when) {
                         return when.contract.is_effect();
                       });
  const auto on_break = may_act ? McpClient::OnBreak::fail : McpClient::OnBreak::send_again;
  try {
    const Json definition = models::definition_in(described);
    tool.input_schema = definition.at("inputSchema");
    tool.output_schema = definition.at("outputSchema");
    const MirroredArguments mirrored(client->mirrors_arguments() ? tool.input_schema : Json());
    const auto form = models::ResultForm::of(tool.contract, tool.output_schema);
    tool.call = [=](const Json& arguments, const std::stop_token& stop) {
      return client->call(own_name, arguments, mirrored.headers_for(arguments), on_break, form, stop);
    };
  } catch (const Error& error) {
    offer.standing = Offer::Standing::unusable;
    offer.problem = excerpt(error.what());
  }
  return offer;
}

void check_pin(Offer& offer, const McpServer& server, const std::vector<std::string>& accept, Pins& pins) {
  const std::string own_name = offer.tool.name.substr(server.prefix.size());
  const Json definition = definition_of(offer.tool);
  std::optional<Json> earlier = pins.check(pinned_as(server), own_name, definition);
  if (!earlier) return;
  offer.earlier = std::move(*earlier);
  if (std::ranges::count(accept, offer.tool.name) > 0) {
    pins.pin(pinned_as(server), own_name, definition);
    offer.standing = Offer::Standing::accepted;
    return;
  }
  offer.standing = Offer::Standing::unaccepted;
  offer.problem = models::why_unpinned(offer.earlier);
}

/// Throws unless each name is one tool's, and each name to accept is a tool's.
void check_names(const std::vector<Offer>& offers, const std::vector<std::string>& accept) {
  std::map<std::string, std::string> server_of;
  for (const Offer& offer : offers) {
    // A tool that is left out clashes with none, or one server could put another out of use.
    if (!offer.problem.empty()) continue;
    const auto [first, is_first] = server_of.emplace(offer.tool.name, offer.server);
    if (is_first) continue;
    throw Error("the MCP servers " + excerpt(first->second) + " and " + excerpt(offer.server) +
                " both have a tool named " + excerpt(offer.tool.name) + "; give one of them a prefix");
  }
  for (const std::string& name : accept) {
    if (!server_of.contains(name)) throw Error("no server has a tool named " + excerpt(name) + " to accept");
  }
}

void name_unchecked_keywords(const Offer& offer, const std::function<void(const std::string&)>& on_notice) {
  std::string names;
  for (const std::string& keyword : unchecked_keywords(offer.tool.input_schema)) {
    names.append(names.empty() ? "" : ", ").append(keyword);
  }
  if (names.empty()) return;
  on_notice("the schema of the tool " + excerpt(offer.tool.name) + " of " + excerpt(offer.server) +
            " has keywords that are not checked: " + excerpt(names));
}

}  // namespace

Json definition_of(const Tool& tool) {
  return JsonObject{{"description", tool.description},
                    {"inputSchema", tool.input_schema},
                    {"outputSchema", tool.output_schema}};
}

std::vector<Offer> list_offers(const std::vector<McpServer>& servers, const McpOptions& options,
                               const std::stop_token& stop) {
  std::vector<Offer> offers;
  const std::vector<Listing> listings = list_all(servers, options.limits, stop);
  if (listings.empty()) {
    check_names(offers, options.accept);
    return offers;
  }
  const std::filesystem::path file =
      options.pins_file.empty() ? state_folder() / "pins.json" : options.pins_file;
  make_private_folder(file.parent_path());
  const Descriptor lock = wait_for_lock(file);
  Pins pins(read_if_present(file), file.string());
  for (const auto& [client, tools] : listings) {
    for (const Json& described : tools) {
      Offer& offer = offers.emplace_back(offer_of(client, described));
      if (offer.problem.empty()) check_pin(offer, client->server(), options.accept, pins);
    }
    pins.mark_used(pinned_as(client->server()));
  }
  check_names(offers, options.accept);
  if (const std::optional<std::string> text = pins.changed_text()) write_atomically(file, *text);
  return offers;
}

}  // namespace clients

std::vector<Tool> mcp_tools(const std::vector<McpServer>& servers, const McpOptions& options,
                            const std::stop_token& stop) {
  using clients::excerpt;
  std::vector<Tool> tools;
  for (clients::Offer& offer : clients::list_offers(servers, options, stop)) {
    if (offer.problem.empty()) {
      if (options.on_notice) clients::name_unchecked_keywords(offer, options.on_notice);
      tools.push_back(std::move(offer.tool));
    } else if (options.on_notice) {
      const bool can_accept = offer.standing == clients::Offer::Standing::unaccepted;
      options.on_notice("the tool " + excerpt(offer.tool.name) + " of " + excerpt(offer.server) +
                        " is left out: " + offer.problem +
                        (can_accept ? "; `coatcheck tools` shows it, and --accept NAME accepts it" : ""));
    }
  }
  return tools;
}

}  // namespace coatcheck
