#include "clients/proposal.hpp"

#include <initializer_list>

#include "clients/peer.hpp"

namespace coatcheck::clients {
namespace {

JsonArray arguments_among(const Json& input_schema, std::initializer_list<const char*> names) {
  JsonArray found;
  for (const char* name : names) {
    if (!member(member(input_schema, "properties"), name).is_null()) found.emplace_back(name);
  }
  return found;
}

}  // namespace

Proposal propose_contract(const Json& input_schema, const Json& hints) {
  const JsonArray recipients = arguments_among(input_schema, {"to", "cc", "bcc", "recipient", "recipients"});
  const JsonArray content = arguments_among(input_schema, {"subject", "body", "text", "message", "content"});
  const bool sends = !recipients.empty() && !content.empty();
  // An absent hint counts as the protocol's default: not read-only, and open to the world.
  const bool only_reads = member(hints, "readOnlyHint") == true && !sends;
  const bool stays_inside = member(hints, "openWorldHint") == false;

  if (only_reads && stays_inside) {
    return {{{"kind", "read"}}, "The server says that it only reads, and only inside. Check that."};
  }
  if (only_reads) {
    return {{{"kind", "fetch"}},
            "The server says that it only reads. Check that; it is a \"read\" if no outsider sees the call."};
  }
  Proposal proposal;
  if (!recipients.empty()) {
    proposal = {{{"kind", "send"}, {"recipients", recipients}},
                "Its arguments look like a message's. Drop `ask` if only these recipients see the call."};
  } else if (stays_inside) {
    proposal = {{{"kind", "write"}},
                "The server says that it stays inside. Drop `ask` if only you see the change."};
  } else {
    return {{{"kind", "run"}, {"ask", true}}, "Nothing says what it does, so this is the strictest kind."};
  }
  if (!content.empty()) proposal.contract["content"] = content;
  proposal.contract["ask"] = true;
  return proposal;
}

}  // namespace coatcheck::clients
