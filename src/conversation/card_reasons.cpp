#include "conversation/card_reasons.hpp"

#include <algorithm>
#include <unordered_set>

#include "conversation/card_names.hpp"
#include "conversation/ledger.hpp"
#include "display/display.hpp"
#include "kernel/pointer.hpp"
#include "url/text.hpp"

namespace coatcheck::cards {
namespace {

/// A set of documents, in which a list counts as held once one of its items is.
class Documents {
 public:
  Documents() = default;
  explicit Documents(const Sources& sources) { add(sources); }

  void add(const Sources& sources) {
    for (const OriginPtr& source : sources) numbers_.insert({source->document, source->list});
  }
  [[nodiscard]] bool covers(const Sources& sources) const { return besides(sources).empty(); }
  [[nodiscard]] bool holds(const OriginPtr& source) const { return numbers_.contains(source->document); }
  [[nodiscard]] Sources among(Sources sources) const {
    std::erase_if(sources, [&](const OriginPtr& source) { return !holds(source); });
    return sources;
  }
  [[nodiscard]] Sources besides(Sources sources) const {
    std::erase_if(sources, [&](const OriginPtr& source) { return holds(source); });
    return sources;
  }

 private:
  std::unordered_set<std::uint64_t> numbers_;
};

/// All the findings of one kind, as one.
struct Merged {
  bool found = false;
  bool whole_call = false;
  Names arguments;
  OriginSet origins;
  OriginSet content;  ///< Whose data is in those arguments.
  std::set<std::string> subjects;

  [[nodiscard]] Sources untrusted() const { return documents_in(origins.with(OriginSet::untrusted)); }
  /// "the subject and body"
  [[nodiscard]] std::string parts() const {
    Names names;
    for (const std::string& name : arguments)
      names.push_back(is_plain(name) ? safe_name(words_of(name)) : quote(name));
    return "the " + listed(names);
  }
};

std::string capitalised(std::string sentence) {
  sentence.front() = static_cast<char>(sentence.front() & ~0x20);
  return sentence;
}

const char* maybe_done(const std::string& why) {
  if (why == cause::interrupted)
    return "This was started before, but whether it went through is not known. Check first: skip if it did, "
           "or say "
           "yes to do it now.";
  if (why == cause::same_viewer)
    return "An earlier try at this job may have sent this already. Skip if that one is enough, or say yes to "
           "send "
           "this one too.";
  if (why == cause::same_call)
    return "An earlier try at this job may have done this already. Skip if it is done, or say yes to do it "
           "again.";
  return "After a restart, there is no record of whether this was done already. Check first: skip if it was, "
         "or say "
         "yes to do it now.";
}

class Explainer {
 public:
  Explainer(const Call& call, const Decision& decision, const User& user)
      : call_(call), decision_(decision), user_(user) {}

  Names run() {
    const Merged hidden = merged(Why::hidden_document);
    Sources secrets = documents_in(hidden.origins.with(OriginSet::restricted));
    // Beside a document, the order and count of a list are not worth a reader's time.
    const auto is_shape = [](const OriginPtr& secret) { return is_list(*secret); };
    if (!std::ranges::all_of(secrets, is_shape)) std::erase_if(secrets, is_shape);
    const Sources hinted = disclosure(hidden, secrets);
    const bool discloses = !lines_.empty();
    links();
    for (const std::string& why : merged(Why::maybe_done).subjects) lines_.emplace_back(maybe_done(why));
    recipients();
    if (!discloses) hint(hidden, hinted);
    const bool by_delegate = merged(Why::written_by_delegate).found;
    if (by_delegate) {
      delegate();
    } else {
      arguments();
      choice();
      occasion();
    }
    if (discloses) hint(hidden, Documents(in_order_).besides(hinted));
    if (merged(Why::undeclared_tool).found)
      lines_.emplace_back("This app has not been told what this tool does or who sees it.");
    if (!by_delegate) wording();
    if (merged(Why::always_ask).found) lines_.emplace_back("You are always asked before this is done.");
    return std::move(lines_);
  }

 private:
  [[nodiscard]] Merged merged(Why why) const {
    Merged all;
    for (const Finding& finding : decision_.findings) {
      if (finding.why != why) continue;
      all.found = true;
      all.origins = finding.origins | all.origins;
      all.subjects.insert(finding.subjects.begin(), finding.subjects.end());
      all.whole_call |= finding.argument.empty();
      const std::optional<Value> value = call_.arguments.member(finding.argument);
      if (!value) continue;
      all.arguments.push_back(finding.argument);
      const bool only_addresses =
          why == Why::hidden_document && std::ranges::count(call_.contract->recipients, finding.argument) > 0;
      if (!only_addresses) all.content = value->whole_label().content | all.content;
    }
    return all;
  }

  /// Words for `old`, which the card has named, that can mean no other sources; or "" if there are none.
  [[nodiscard]] std::string point_back(const Sources& old) const {
    const std::string noun = noun_of(*old.front());
    const auto is_alike = [&](const OriginPtr& source) { return noun_of(*source) == noun; };
    const bool one_kind = noun != "source" && std::ranges::all_of(old, is_alike);
    const Sources others = Documents(old).besides(in_order_);
    if (old.size() == 1 && one_kind && std::ranges::none_of(others, is_alike)) return "that " + noun;
    if (!others.empty()) return "";
    return old.size() > 1 ? "the same sources" : "the same source";
  }

  /// Names `sources`, but points back at those that the card has named. `is_news` if it matters just which
  /// they are.
  std::string name(const Sources& sources, std::size_t most = 2, bool is_news = true) {
    if (sources.empty()) return "something that was read earlier";
    Sources fresh;
    Sources old;
    for (const OriginPtr& source : sources)
      (named_.contains(source->document) ? old : fresh).push_back(source);
    std::string back = old.empty() || (!fresh.empty() && old.size() > 2) ? "" : point_back(old);
    if (back.empty() && fresh.empty() && !is_news)
      back = old.size() > 1 ? "some of the same sources" : "one of the same sources";
    Names names = source_names(back.empty() ? sources : fresh, most);
    if (!back.empty()) names.insert(names.begin(), back);
    for (const OriginPtr& source : fresh) named_.insert(source->document);
    in_order_.insert(in_order_.end(), fresh.begin(), fresh.end());
    return listed(names, names.size());
  }

  /// Ends a sentence about untrusted sources, and says what is wrong with those of which it has not been
  /// said.
  std::string warning(const Sources& sources) {
    if (warned_.covers(sources)) return ".";
    warned_.add(sources);
    return ", and others can write there.";
  }
  std::string blame(const Sources& sources) {
    const std::string names = name(sources, 2, !warned_.covers(sources));
    return names + warning(sources);
  }

  /// A person as the call spells them, if it does: the rule keeps addresses in lower case.
  [[nodiscard]] std::string as_spelled(const std::string& name) const {
    std::string spelled = name;
    for (const std::string& argument : call_.contract->recipients) {
      const Json* given = call_.json.get_object().if_contains(argument);
      if (given == nullptr) continue;
      select(*given, given->is_array() ? "/*" : "", [&](const Json& one) {
        if (one.is_string() && one.get_string().size() == name.size() &&
            text::lower(one.get_string()) == name)
          spelled = one.get_string();
      });
    }
    return person(spelled);
  }

  /// ", which is not shared with bob@corp.example."
  [[nodiscard]] std::string kept_from(const Merged& hidden, const Sources& secrets) const {
    constexpr std::size_t most_people = 5;
    const bool plural = std::ranges::any_of(secrets, [&](const OriginPtr& secret) {
      return !is_list(*secret) &&
             (secret->name != secrets.front()->name || (secret->list != 0 && secret != secrets.front()));
    });
    const std::string which = plural ? ", which are " : ", which is ";
    Names people;
    bool from_all = true;
    for (const std::string& name : hidden.subjects) {
      const auto is_kept = [&](const OriginPtr& secret) { return !secret->readers.include(name); };
      if (std::ranges::none_of(secrets, is_kept)) continue;
      from_all = from_all && std::ranges::all_of(secrets, is_kept);
      people.push_back(people.size() < most_people ? as_spelled(name) : "");
    }
    if (people.empty() || decision_.viewers.anyone) return which + "private, and outsiders may see this.";
    return which +
           (from_all ? "not shared with " + listed(people, most_people, " or ")
                     : "not all shared with " + listed(people, most_people)) +
           '.';
  }

  /// Tells of the secrets that go out themselves, and returns the rest.
  Sources disclosure(const Merged& hidden, const Sources& secrets) {
    Sources carried;
    Sources copied;
    Sources rest;
    const Sources content = documents_in(hidden.content.with(OriginSet::any));
    const Documents inside(content);
    for (const OriginPtr& secret : secrets) {
      const bool is_inside = inside.holds(secret) && !is_list(*secret);
      (secret->pattern.starts_with("carried:") ? carried : is_inside ? copied : rest).push_back(secret);
    }
    if (!carried.empty()) {
      lines_.push_back("This gives access to " + name(carried, SIZE_MAX) + kept_from(hidden, carried));
      std::set<std::string> names;
      for (const OriginPtr& secret : carried) names.insert(source_name(*secret));
      const auto is_told = [&](const OriginPtr& secret) { return names.contains(source_name(*secret)); };
      std::erase_if(copied, is_told);
      std::erase_if(rest, is_told);
    }
    // A value that was computed from several documents need not hold anything of each.
    const char* opening = content.size() == 1 ? "This is from " : "This may hold something from ";
    if (!copied.empty()) lines_.push_back(opening + name(copied, SIZE_MAX) + kept_from(hidden, copied));
    return rest;
  }

  void hint(const Merged& hidden, const Sources& secrets) {
    if (!secrets.empty())
      lines_.push_back("This could give away something about " + name(secrets, SIZE_MAX) +
                       kept_from(hidden, secrets));
  }

  void links() {
    Names urls;
    for (const std::string& url : merged(Why::composed_url).subjects) urls.push_back(quote(url));
    if (urls.empty()) return;
    lines_.push_back((urls.size() > 1 ? "The links " : "The link ") + listed(urls, 3) +
                     " may have been put together to carry data out.");
  }

  void recipients() {
    const Merged all = merged(Why::untrusted_recipient);
    if (!all.found) return;
    std::set<std::string> steered;
    Names invented;
    Names malformed;
    std::set<std::string> left = all.subjects;
    const auto sort_out = [&](const auto& self, const Value& given) -> void {
      const Value value = given.plain();
      if (value.type() == Value::Type::array) {
        for (std::size_t i = 0; i < value.count(); ++i) self(self, value.part(i));
        return;
      }
      const Json json = value.to_json();
      const std::string spelled = json.is_string() ? display(json) : to_text(json);
      const Label label = value.whole_label();
      if (!label.trusted() && all.subjects.contains(spelled)) steered.insert(quote(spelled));
      if (left.erase(spelled) == 0) return;
      if (json.is_structured() || !is_one_address(spelled)) {
        malformed.push_back(quote(spelled));
      } else if (label.trusted()) {
        invented.push_back(quote(spelled));
      }
    };
    for (const std::string& argument : all.arguments)
      sort_out(sort_out, call_.arguments.member(argument).value_or(Value()));

    const auto is = [](const Names& names) { return listed(names) + (names.size() > 1 ? " are" : " is"); };
    if (all.origins.has(OriginSet::untrusted)) {
      const Sources sources = all.untrusted();
      const bool copied = Documents(all.content.with(OriginSet::untrusted)).covers(sources);
      const bool is_everyone = decision_.viewers.names.size() <= steered.size();
      const std::string who = steered.empty() || is_everyone
                                  ? "The choice of who gets this"
                                  : "The choice of " + listed({steered.begin(), steered.end()});
      lines_.push_back(who + (copied ? " comes from " : " depends on ") + blame(sources));
    }
    if (!invented.empty()) {
      const bool many = invented.size() > 1;
      lines_.push_back((many ? "The addresses " : "The address ") + listed(invented) +
                       (many ? " were" : " was") + " written by the assistant. Check that " +
                       (many ? "they are" : "it is") + " right.");
    }
    if (!malformed.empty())
      lines_.push_back("There is no telling who gets this: " + is(malformed) + " not one plain address.");
  }

  /// One line stands for all that untrusted text decided, since a delegate wrote all of the call.
  void delegate() {
    OriginSet origins;
    for (const Why why :
         {Why::written_by_delegate, Why::untrusted_argument, Why::picked_by_untrusted, Why::reader_text})
      origins = merged(why).origins | origins;
    const Sources sources = documents_in(origins.with(OriginSet::untrusted));
    lines_.push_back("An AI came up with this step" +
                     (sources.empty() ? " from what it was handed." : ", going by " + blame(sources)));
  }

  void arguments() {
    const Merged all = merged(Why::untrusted_argument);
    const Sources sources = all.untrusted();
    if (!all.found) return;
    if (all.arguments.empty() && !sources.empty() && warned_.covers(sources)) return;
    if (all.whole_call) return lines_.push_back("What this does depends on " + blame(sources));
    const bool copied = Documents(all.content.with(OriginSet::untrusted)).covers(sources);
    const std::string& first = all.arguments.front();
    const bool plural = all.arguments.size() > 1 ||
                        (first.ends_with('s') && !first.ends_with("ss") && !first.ends_with("us"));
    const std::string verb = std::string(copied ? " come" : " depend") + (plural ? "" : "s");
    lines_.push_back(capitalised(all.parts()) + verb + (copied ? " from " : " on ") + blame(sources));
  }

  void choice() {
    const Merged all = merged(Why::picked_by_untrusted);
    const Sources sources = all.untrusted();
    if (!all.found) return;
    const Documents inside(all.content.with(OriginSet::any));
    const Sources choosers = inside.besides(sources);
    const Sources chosen = inside.among(sources);
    const bool is_reworded = all.content.has(OriginSet::reader_text);
    if (choosers.empty()) {
      if (is_reworded && merged(Why::reader_text).found) return;  // The line about the wording names them.
      if (!sources.empty() && warned_.covers(sources)) return;
      lines_.push_back("What goes in " + all.parts() + " comes from " + blame(sources));
    } else if (chosen.size() == 1 && chosen.front()->list == 0 &&
               !user_.wrote_path(detail_of(*chosen.front()))) {
      const std::string what = name(chosen);
      const std::string who = name(choosers);
      lines_.push_back("You did not choose " + what + ": " + who + " did" + warning(choosers));
    } else {
      lines_.push_back("What goes in " + all.parts() + " depends on " + blame(sources));
    }
  }

  void occasion() {
    const Merged all = merged(Why::decided_by_untrusted);
    const Sources sources = all.untrusted();
    if (all.found) lines_.push_back("Whether to do this at all depended on " + blame(sources));
  }

  void wording() {
    const Merged all = merged(Why::reader_text);
    const Sources sources = all.untrusted();
    if (!all.found) return;
    const std::string opening = lines_.empty() ? "Just check the wording: an AI" : "An AI";
    lines_.push_back(opening + " helped write " + all.parts() +
                     (sources.empty() ? "." : " from " + blame(sources)));
  }

  const Call& call_;
  const Decision& decision_;
  const User& user_;
  Names lines_;
  std::unordered_set<std::uint64_t> named_;
  Sources in_order_;  ///< Those of `named_`.
  Documents warned_;
};

}  // namespace

std::vector<std::string> reasons_of(const Call& call, const Decision& decision, const User& user) {
  return Explainer(call, decision, user).run();
}

}  // namespace coatcheck::cards
