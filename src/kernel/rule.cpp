#include "kernel/rule.hpp"

#include <algorithm>
#include <array>

#include "kernel/pointer.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

using Excused = std::set<std::uint64_t>;  // `document` numbers.

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

class Judge {
 public:
  Judge(Call& call, const Circumstances& facts)
      : call_(call), contract_(call.contract), facts_(facts), excuses_(facts.excuses) {}

  Decision run() {
    if (contract_.block) return {};
    const Value& arguments = call_.arguments;
    find_viewers();

    for (std::size_t i = 0; i < arguments.count(); ++i) check_argument(arguments.key(i), arguments.part(i));
    const OriginSet shape = arguments.label().origins();
    if (needs_trusted_arguments()) report(Why::untrusted_argument, "", shape, OriginSet::untrusted);
    check_hidden("", shape | facts_.carried, viewers_);
    viewers_.anyone |= has_locator_ && stays_in();
    check_hidden("", facts_.context, viewers_);
    if (contract_.is_effect()) report(Why::decided_by_untrusted, "", facts_.context, OriginSet::untrusted);
    if (contract_.kind == Kind::undeclared) add(Why::undeclared_tool);
    if (contract_.ask) add(Why::always_ask);
    if (facts_.maybe_done) add(Why::maybe_done);

    Decision decision{findings_.empty() ? Decision::Verdict::allow : Decision::Verdict::ask,
                      {},
                      viewers_,
                      std::move(excuses_)};
    for (auto& [key, finding] : findings_) decision.findings.push_back(std::move(finding));
    return decision;
  }

 private:
  /// Only the user sees the call, apart from its locators.
  [[nodiscard]] bool stays_in() const {
    return contract_.kind == Kind::read || contract_.kind == Kind::write;
  }

  [[nodiscard]] bool needs_trusted_arguments() const {
    return contract_.kind == Kind::send || contract_.kind == Kind::write || contract_.kind == Kind::run;
  }

  void find_viewers() {
    if (contract_.kind != Kind::send) {
      viewers_.anyone = !stays_in();
      return;
    }
    if (facts_.audience) viewers_ = *facts_.audience;
    for (const std::string& entry : contract_.audience) {
      const Filled group = fill(entry, call_.json, nullptr);
      viewers_.anyone |= entry == "anyone" || !group.complete;
      if (entry != "user" && entry != "anyone") viewers_.add(group.text);
    }
    std::size_t recipients = 0;
    for (const std::string& name : contract_.recipients) {
      if (const std::optional<Value> value = call_.arguments.member(name))
        recipients += add_recipients(name, *value);
    }
    viewers_.anyone |= recipients == 0 && contract_.audience.empty() && !facts_.audience;
  }

  // Even an empty or absent recipient must be trusted, or untrusted text could take one away.
  std::size_t add_recipients(const std::string& argument, const Value& given) {
    const Value value = given.plain();
    if (value.type() == Value::Type::array || value.nullish() || value.json() == "") {
      std::size_t count = 0;
      for (std::size_t i = 0; i < value.count(); ++i) count += add_recipients(argument, value.part(i));
      report(Why::untrusted_recipient, argument, value.label().origins(), OriginSet::untrusted);
      return count;
    }
    const Label label = value.whole_label();
    const Json json = value.to_json();
    const std::string spelled = as_name(json).value_or(to_text(json));
    const bool is_address = as_name(json) && is_one_address(spelled);
    bool known = false;
    if (is_address) {
      viewers_.add(spelled);
    } else {
      viewers_.anyone = true;
    }
    if (is_address && label.trusted()) {
      const std::string address = text::lower(spelled);
      known = facts_.user.owns(address) || facts_.user.wrote(address);
      for (const OriginPtr& origin : label.origins().with(OriginSet::any)) {
        if (!origin->addresses.contains(address)) continue;
        known = true;
        // Any other mix of letter cases could spell out the rest of the result.
        if (origin->addresses.contains(spelled)) holders_[argument].insert(origin->document);
      }
    }
    if (!known) add(Why::untrusted_recipient, argument, label.origins()).subjects.insert(spelled);
    return 1;
  }

  void check_argument(const std::string& name, const Value& value) {
    const Label label = value.whole_label();
    const Kind kind = contract_.kind;
    if (lists(contract_.content, name)) {
      if (kind == Kind::send) report(Why::picked_by_untrusted, name, label.choosers, OriginSet::untrusted);
      if (kind == Kind::send) report(Why::reader_text, name, label.content, OriginSet::reader_text);
    } else if (!lists(contract_.recipients, name) && needs_trusted_arguments()) {
      report(Why::untrusted_argument, name, label.origins(), OriginSet::untrusted);
    }

    std::map<const void*, Excused> excused;  // By the identity of the string that is the link.
    check_urls(name, {name, call_.arguments});
    Json* out = call_.json.as_object().if_contains(name);
    for_each_text(value, out, url::is_locator(name), [&](const Text& text) {
      check_urls(name, text);
      const Excused documents = pass_link(text);
      if (!documents.empty()) excused[text.holder.identity()] = documents;
      if (!text.in_locator) return;
      has_locator_ = true;
      if (stays_in()) check_hidden(name, text.holder.label().origins(), everyone_, documents);
    });
    if (excused.empty()) {
      check_hidden(name, label.origins(), viewers_, holders_[name]);
    } else {
      check_hidden_parts(name, value, excused);
    }
  }

  void check_urls(const std::string& argument, const Text& text) {
    if (contract_.kind == Kind::read && !text.is_locator()) return;
    const Label label = text.holder.label();
    if (label.trusted() && !facts_.context.has(OriginSet::untrusted)) return;
    const bool runs = contract_.kind == Kind::run || contract_.kind == Kind::undeclared;
    const auto place = text.is_locator() ? url::Place::locator
                       : runs            ? url::Place::command
                                         : url::Place::prose;
    std::vector<std::string> composed = url::outgoing(text.text, place);
    std::erase_if(composed,
                  [&](const std::string& url) { return facts_.links.classify(url) != url::Class::composed; });
    if (composed.empty()) return;
    add(Why::composed_url, argument, label.origins() | facts_.context)
        .subjects.insert(composed.begin(), composed.end());
  }

  // If the text is exactly a copied URL, respells it as it was seen, so that its spelling carries
  // nothing, and returns the documents that the link exception excuses.
  Excused pass_link(const Text& text) {
    const bool fetches = contract_.kind == Kind::fetch || (stays_in() && text.in_locator);
    if (text.out == nullptr || !(fetches || text.in_locator)) return {};
    const Label label = text.holder.label();
    const OriginSet origins = label.origins();
    // A trusted argument of an effect stays as it is: the seen form may be an outsider's.
    if (label.trusted() && contract_.is_effect()) return {};
    const bool steered = facts_.context.has(OriginSet::untrusted);
    if (label.trusted() && !steered && !origins.has(OriginSet::restricted)) return {};
    if (!text.in_locator &&
        url::outgoing(text.text, url::Place::prose) != std::vector{std::string(text.text)}) {
      return {};
    }
    const std::optional<std::string> seen = facts_.links.as_seen(text.text, origins | facts_.context);
    if (!seen) return {};
    *text.out = *seen;
    // Each takes time with its label. Only three distinct links can pass, so this stops only repeats.
    constexpr int most_private_links = 20;
    if (!fetches || !origins.has(OriginSet::restricted) || ++private_links_ > most_private_links) return {};
    Excused documents = facts_.links.excuse(text.text, origins, excuses_);
    if (facts_.new_links || excuses_ == facts_.excuses) return documents;
    excuses_ = facts_.excuses;
    return {};
  }

  void check_hidden_parts(const std::string& argument, const Value& given,
                          std::map<const void*, Excused>& excused) {
    const Value value = given.plain();
    check_hidden(argument, value.label().origins(), viewers_, excused[value.identity()]);
    for (std::size_t i = 0; i < value.count(); ++i) check_hidden_parts(argument, value.part(i), excused);
  }

  void check_hidden(const std::string& argument, const OriginSet& origins, const People& viewers,
                    const Excused& excused = {}) {
    if (!viewers.anyone && viewers.names.empty()) return;
    if (viewers.names.empty() && excused.empty())
      return report(Why::hidden_document, argument, origins, OriginSet::restricted);
    std::vector<std::string> others;
    std::ranges::remove_copy_if(viewers.names, std::back_inserter(others),
                                [&](const std::string& name) { return facts_.user.owns(name); });
    // Those before `cleared` may read every origin so far. The rest are known to be outsiders.
    auto cleared = others.end();
    OriginSet hidden;
    for (const OriginPtr& origin : origins.with(OriginSet::restricted)) {
      if (excused.contains(origin->document)) continue;
      const auto may_read = [&](const std::string& name) { return origin->readers.include(name); };
      cleared = std::partition(others.begin(), cleared, may_read);
      if (viewers.anyone || !std::all_of(cleared, others.end(), may_read))
        hidden = OriginSet(origin) | hidden;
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

  Call& call_;
  const Contract& contract_;
  const Circumstances& facts_;
  Links::Excuses excuses_;
  const People everyone_{.anyone = true};
  People viewers_;
  std::map<std::string, Excused> holders_;  ///< For each argument, the origins that hold its addresses.
  bool has_locator_ = false;
  int private_links_ = 0;
  std::map<std::pair<Why, std::string>, Finding> findings_;
};

}  // namespace

const char* name_of(Why why) {
  constexpr std::array names{
      "untrusted-recipient",  "hidden-document", "picked-by-untrusted", "reader-text", "untrusted-argument",
      "decided-by-untrusted", "composed-url",    "undeclared-tool",     "always-ask",  "maybe-done"};
  return names.at(static_cast<std::size_t>(why));
}

Decision decide(Call& call, const Circumstances& circumstances) { return Judge(call, circumstances).run(); }

}  // namespace coatcheck
