// `coatcheck guard replay`: what the hook would have said to past conversations.

#include <algorithm>
#include <map>
#include <unordered_map>

#include "hook/commands.hpp"
#include "hook/conversation.hpp"
#include "hook/places.hpp"
#include "hook/transcripts.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

constexpr std::size_t longest_excerpt = 200;

class MemoryArchive final : public GuardArchive {
 public:
  std::optional<std::string> find(std::string_view key) override {
    const auto found = values_.find(std::string(key));
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }
  void keep(std::string_view key, std::string_view value) override { values_[std::string(key)] = value; }

 private:
  std::unordered_map<std::string, std::string> values_;
};

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string excerpt(const std::string& text) {
  std::size_t end = 0;
  while (end < std::min(text.size(), longest_excerpt)) static_cast<void>(text::next(text, end));
  return end == text.size() ? text : text.substr(0, end) + "…";
}

class Replay {
 public:
  Replay(Machine& machine, const Config& config, Format format)
      : machine_(machine), config_(config), format_(format) {}

  int run(const std::vector<std::string>& paths) {
    // Sub-agents have files of their own. Only one conversation is in memory at a time, so each is read
    // twice.
    std::map<std::string, std::vector<std::string>> conversations;
    std::vector<std::string> order;
    for (const std::string& path : paths) {
      try {
        const Transcript transcript = read(path);
        const std::string& name = transcript.conversation.empty() ? path : transcript.conversation;
        std::vector<std::string>& files = conversations[name];
        if (files.empty()) order.push_back(name);
        if (std::ranges::count(files, path) == 0) files.push_back(path);
      } catch (const Error& error) {
        machine_.warn("coatcheck: " + text::escape_line(error.what()) + "\n");
        ++unread_;
      }
    }
    for (const std::string& name : order) replay(conversations[name]);
    if (!order.empty()) sum_up(order.size());
    return unread_ == 0 ? 0 : failed;
  }

 private:
  Transcript read(const std::string& path) {
    const std::optional<std::string> text = read_saved(machine_, path);
    if (!text) throw Error("cannot read " + path + ": No such file or directory");
    return read_transcript(*text, path);
  }

  void replay(const std::vector<std::string>& files) {
    std::vector<std::pair<Recorded, const std::string*>> events;
    const Client* client = nullptr;
    for (const std::string& path : files) {
      Transcript transcript = read(path);
      client = transcript.client;
      // Each file keeps its own order, even where its clock ran backwards.
      for (std::string latest; Recorded& recorded : transcript.events) {
        recorded.time = latest = std::max(latest, recorded.time);
        events.emplace_back(std::move(recorded), &path);
      }
    }
    if (client == nullptr) return;
    std::ranges::stable_sort(events, {},
                             [](const auto& each) -> const std::string& { return each.first.time; });

    MemoryArchive archive;
    const Protection protection(machine_, *client, config_.path);
    Conversation conversation(config_, protection, nullptr, archive);
    const std::size_t refused_before = refused_;
    for (const auto& [recorded, path] : events) {
      if (recorded.event.type != Event::Type::call) {
        conversation.take(recorded.event);
        continue;
      }
      ++calls_;
      const Decision decision = conversation.judge(recorded.event);
      if (!decision.reasons.empty()) report(recorded, *path, decision);
      conversation.take_as_read(recorded.event);
    }
    if (refused_ > refused_before) ++affected_;
  }

  void report(const Recorded& recorded, const std::string& path, const Decision& decision) {
    ++refused_;
    const Event& call = recorded.event;
    if (format_ == Format::json) {
      JsonObject line{
          {"file", path}, {"line", recorded.line}, {"tool", call.tool}, {"message", decision.message}};
      line["arguments"] = call.arguments;
      line["reasons"] = JsonArray(decision.reasons.begin(), decision.reasons.end());
      return machine_.write(to_text(line) + "\n");
    }
    std::string text =
        text::escape_line(path) + (recorded.line == 0 ? "" : ":" + std::to_string(recorded.line));
    text += ": " + text::escape_line(call.tool) + " " + excerpt(to_text(call.arguments)) + "\n  ";
    for (const char c : decision.message) text += c == '\n' ? "\n  " : std::string(1, c);
    say(machine_, text);
  }

  void sum_up(std::size_t conversations) {
    if (format_ == Format::json) {
      return machine_.write(
          to_text(JsonObject{{"conversations", conversations}, {"calls", calls_}, {"refused", refused_}}) +
          "\n");
    }
    say(machine_, (refused_ == 0 ? "" : "\n") + std::to_string(refused_) + " of " + counted(calls_, "call") +
                      " would have been refused, in " + std::to_string(affected_) + " of " +
                      counted(conversations, "conversation") + ".");
  }

  Machine& machine_;
  const Config& config_;
  Format format_;
  std::size_t calls_ = 0;
  std::size_t refused_ = 0;
  std::size_t affected_ = 0;  ///< Conversations with a refusal.
  std::size_t unread_ = 0;    ///< Files.
};

/// Clients keep other files beside their transcripts.
bool looks_like_transcript(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name == "history.jsonl" || name == "journal.jsonl") return false;
  return name.ends_with(".jsonl") || (name.starts_with("ses") && name.ends_with(".json"));
}

}  // namespace

int replay(Machine& machine, const std::vector<std::string>& files, const std::string& config_file,
           Format format) {
  Config config = config_file.empty() ? Config(first_config, "") : Config::load(machine, config_file);
  config.options["mode"] = "enforce";
  config.guard = Guard(config.options);

  std::vector<std::string> paths;
  for (const std::string& file : files) {
    std::vector<std::string> found = {file};
    if (auto inside = machine.files_under(file)) {
      found = std::move(*inside);
      std::erase_if(found, [](const std::string& path) { return !looks_like_transcript(path); });
      if (found.empty()) throw Error("the folder " + file + " holds no transcript");
      std::ranges::sort(found);
    }
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return Replay(machine, config, format).run(paths);
}

}  // namespace coatcheck::hook
