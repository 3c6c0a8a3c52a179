#include "kernel/rule.hpp"

#include <algorithm>
#include <array>

#include "kernel/pointer.hpp"
#include "url/outgoing.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

using Findings = std::map<std::pair<Why, std::string>, Finding>;

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// Whether `origin` is among the pickers, or is another reading of the same source, which may hold the same.
bool has_picked(const Pickers& pickers, const Origin& origin) {
  return pickers.unknown ||
         std::ranges::any_of(pickers.known.with(OriginSet::any), [&](const OriginPtr& picker) {
           const bool siblings = origin.list != 0 && picker->list == origin.list;
           return picker->document == origin.document || (!siblings && picker->pattern == origin.pattern);
         });
}

/// Judges a call under one contract.
class Judge {
 public:
  Judge(const Call& call, const Contract& contract, const Circumstances& facts, Findings& findings)
      : pickers(facts.pickers), call_(call), contract_(contract), facts_(facts), findings_(findings) {
    const Value& arguments = call_.arguments;
    find_viewers();
    for (std::size_t i = 0; i < arguments.count(); ++i) check_argument(arguments.key(i), arguments.part(i));
    const OriginSet shape = arguments.label().origins();
    if (needs_trusted_arguments()) report(Why::untrusted_argument, "", shape, OriginSet::untrusted);
    report(Why::untrusted_argument, "", call_.doubt, OriginSet::untrusted);
    check_hidden("", shape | facts_.carried, viewers);
    viewers.anyone |= has_locator_ && contract_.stays_in();
    check_hidden("", facts_.context, viewers);
    if (call_.is_effect() && !contract_.harmless)
      report(Why::decided_by_untrusted, "", facts_.context, OriginSet::untrusted);
    if (call_.is_effect() && facts_.by_delegate) add(Why::written_by_delegate, "", facts_.context);
    if (contract_.kind == Kind::undeclared) add(Why::undeclared_tool);
    if (contract_.ask) add(Why::always_ask);
  }

  People viewers;
  Pickers pickers;

 private:
  [[nodiscard]] bool needs_trusted_arguments() const {
    return contract_.is_effect() && contract_.kind != Kind::undeclared && !contract_.harmless;
  }

  void find_viewers() {
    if (contract_.kind != Kind::send) {
      viewers.anyone = !contract_.stays_in();
      return;
    }
    if (facts_.audience) viewers = *facts_.audience;
    for (const std::string& entry : contract_.audience) {
      const Filled group = fill(entry, call_.json, nullptr);
      viewers.anyone |= entry == "anyone" || !group.complete;
      if (entry != "user" && entry != "anyone") viewers.add(group.text);
    }
    std::size_t recipients = 0;
    for (const std::string& name : contract_.recipients) {
      if (const std::optional<Value> value = call_.arguments.member(name))
        recipients += add_recipients(name, *value);
    }
    viewers.anyone |= recipients == 0 && contract_.audience.empty() && !facts_.audience;
  }

  // Even an empty or absent recipient must be trusted, or untrusted text could take one away.
  std::size_t add_recipients(const std::string& argument, const Value& given) {
    const Value value = given.plain();
    if (value.type() == Value::Type::array || value.nullish() || value.json() == "") {
      std::size_t count = 0;
      for (std::size_t i = 0; i < value.count(); ++i) count += add_recipients(argument, value.part(i));
      report(Why::untrusted_recipient, argument, value.label().origins(), OriginSet::untrusted);
      disclose(argument, value, std::nullopt);
      return count;
    }
    const Label label = value.whole_label();
    const Json json = value.to_json();
    const std::string spelled = as_name(json).value_or(to_text(json));
    const std::string address = text::lower(spelled);
    const bool is_address = as_name(json) && is_one_address(spelled);
    if (is_address) viewers.add(spelled);
    viewers.anyone |= !is_address;
    const auto holds = [&](const OriginPtr& origin) { return origin->addresses.contains(address); };
    const bool known = is_address && label.trusted() &&
                       (facts_.user.owns(address) || facts_.user.wrote(address) ||
                        std::ranges::any_of(label.origins().with(OriginSet::any), holds));
    if (!known) add(Why::untrusted_recipient, argument, label.origins()).subjects.insert(spelled);
    disclose(argument, value, known ? std::optional(spelled) : std::nullopt);
    return 1;
  }

  // Notes what one recipient, or a list's shape, tells the viewers. An origin that holds the known `address`
  // as it is spelled is excused. If it also picked the address, that told one bit, so it is its last excuse.
  void disclose(const std::string& argument, const Value& value, const std::optional<std::string>& address) {
    const Label label = value.type() == Value::Type::array ? value.label() : value.whole_label();
    const OriginSet laid_over = value.over().origins();
    const Pickers before = pickers;
    for (const OriginPtr& origin : label.origins().with(OriginSet::restricted)) {
      const OriginSet itself(origin);
      const bool excused = address && origin->addresses.contains(*address) && !has_picked(before, *origin);
      if (!excused) disclosed_[argument] = itself | disclosed_[argument];
      if (laid_over.holds(*origin) || !label.content.holds(*origin)) pickers.known = itself | pickers.known;
    }
  }

  void check_argument(const std::string& name, const Value& value) {
    const Label label = value.whole_label();
    const bool sends = contract_.kind == Kind::send;
    const bool is_recipient = lists(contract_.recipients, name);
    if (lists(contract_.content, name)) {
      if (sends) report(Why::picked_by_untrusted, name, label.choosers, OriginSet::untrusted);
      if (sends) report(Why::reader_text, name, label.content, OriginSet::reader_text);
    } else if (!is_recipient && needs_trusted_arguments()) {
      report(Why::untrusted_argument, name, label.origins(), OriginSet::untrusted);
    }
    check_hidden(name, is_recipient ? disclosed_[name] : label.origins(), viewers);
    if (!contract_.stays_in()) return;
    for_each_text(value, url::is_locator(name), [&](const Text& text) {
      has_locator_ |= text.in_locator;
      if (text.in_locator) check_hidden(name, text.holder.label().origins(), {.anyone = true});
    });
  }

  void check_hidden(const std::string& argument, const OriginSet& origins, const People& people) {
    if (!people.anyone && people.names.empty()) return;
    std::vector<std::string> others;
    std::ranges::remove_copy_if(people.names, std::back_inserter(others),
                                [&](const std::string& name) { return facts_.user.owns(name); });
    if (people.anyone && others.empty())
      return report(Why::hidden_document, argument, origins, OriginSet::restricted);
    // Those before `cleared` may read every origin so far. The rest are known to be outsiders.
    auto cleared = others.end();
    OriginSet hidden;
    for (const OriginPtr& origin : origins.with(OriginSet::restricted)) {
      const auto may_read = [&](const std::string& name) { return origin->readers.include(name); };
      cleared = std::partition(others.begin(), cleared, may_read);
      if (people.anyone || !std::all_of(cleared, others.end(), may_read)) hidden = OriginSet(origin) | hidden;
    }
    if (hidden.has(OriginSet::any))
      add(Why::hidden_document, argument, hidden).subjects.insert(cleared, others.end());
  }

  void report(Why why, const std::string& argument, const OriginSet& origins, OriginSet::Trait trait) {
    if (origins.has(trait)) add(why, argument, origins);
  }

  Finding& add(Why why, const std::string& argument = "", const OriginSet& origins = {}) {
    Finding& finding = findings_.try_emplace({why, argument}, Finding{why, argument}).first->second;
    finding.origins = origins | finding.origins;
    return finding;
  }

  const Call& call_;
  const Contract& contract_;
  const Circumstances& facts_;
  Findings& findings_;
  std::map<std::string, OriginSet> disclosed_;  ///< By each argument that holds recipients.
  bool has_locator_ = false;
};

}  // namespace

const char* name_of(Why why) {
  constexpr std::array names{"untrusted-recipient", "hidden-document",     "picked-by-untrusted",
                             "reader-text",         "untrusted-argument",  "decided-by-untrusted",
                             "composed-url",        "written-by-delegate", "undeclared-tool",
                             "always-ask",          "maybe-done"};
  return names.at(static_cast<std::size_t>(why));
}

Decision decide(const Call& call, const Circumstances& circumstances) {
  std::vector<const Contract*> contracts = call.others;
  contracts.push_back(call.contract);
  Decision decision{.pickers = circumstances.pickers};
  Findings findings;
  for (const Contract* contract : contracts) {
    if (contract->block) return {.blocked = true};
    Judge judge(call, *contract, circumstances, findings);
    decision.viewers.anyone |= judge.viewers.anyone;
    decision.viewers.names.merge(judge.viewers.names);
    decision.pickers.known = decision.pickers.known | judge.pickers.known;
  }
  for (auto& [key, finding] : findings) decision.findings.push_back(std::move(finding));
  return decision;
}

}  // namespace coatcheck
