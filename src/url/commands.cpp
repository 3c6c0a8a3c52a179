#include <algorithm>
#include <array>
#include <utility>

#include "url/outgoing.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

using text::none;

/// Which of a program's operands are hosts.
enum class Hosts : std::uint8_t { all, first, before_colon };

struct Program {
  std::string_view names;
  Hosts hosts;
  std::string_view other_values;  ///< The one-letter options whose value is no host.
};

constexpr std::array<Program, 6> programs{{
    {"curl", Hosts::all, "oTKHAdFbcDuwXE"},
    {"wget aria2c", Hosts::all, "OoaiPU"},
    {"http https xh lynx w3m iwr irm invoke-webrequest invoke-restmethod", Hosts::all, "o"},
    {"dig nslookup host drill whois ping ping6 traceroute tracepath mtr nmap nc ncat netcat socat telnet ftp",
     Hosts::all, ""},
    {"ssh sftp", Hosts::first, "iFEo"},
    {"scp rsync git openssl", Hosts::before_colon, "iFom"},
}};

constexpr std::string_view other_long_values =
    "--output --output-document --output-file --output-dir --directory-prefix --upload-file --input-file "
    "--config --header --user-agent --cookie --cookie-jar --dump-header --cacert --cert --key --data "
    "--data-raw --data-binary --form --post-file --data-urlencode --json --message "
    "--trace --stderr --load-cookies --save-cookies -outfile";

/// These programs are also words of English, so they count only where a command starts.
constexpr std::string_view also_english = "host http https ping dig drill ftp git";
constexpr std::string_view wrappers =
    "sudo env time timeout nohup nice exec eval command busybox xargs watch sh bash zsh do then else if elif "
    "while until";
constexpr std::string_view wrapper_values = "-u -g -s --user --group --signal";

/// What follows these in a word is a host, whatever the program.
constexpr std::string_view host_prefixes =
    "--url= --proxy= --all-proxy= --socks5= --socks5-hostname= http_proxy= https_proxy= all_proxy= "
    "proxyjump= tcp: tcp4: tcp6: tcp-connect: udp: udp4: udp6: udp-connect: udp-sendto: ssl: openssl: "
    "/dev/tcp/ /dev/udp/";

/// Endings of file names that are no top-level domain, unlike "md", "py" and "sh".
constexpr std::string_view file_endings =
    "txt log json jsonl yaml yml toml ini conf xml csv html htm pdf png jpg gz tgz js ts cpp pem";

bool is_host(std::string_view word) {
  std::string_view host = word.substr(0, word.find_first_of("/?#"));
  host.remove_prefix(host.rfind('@') + 1);
  if (host.starts_with('[')) return host.find(':') != none;
  host = host.substr(0, host.find(':'));
  if (host.ends_with('.')) host.remove_suffix(1);
  const std::size_t dot = host.rfind('.');
  if (dot == none || dot == 0 || dot + 1 == host.size()) return false;
  if (text::is_listed(host.substr(dot + 1), file_endings)) return false;
  return !text::is_digit(host[dot + 1]) || std::ranges::count(host, '.') == 3;
}

/// The length of the entry of `host_prefixes` that `word` starts with, or 0.
std::size_t host_prefix(std::string_view word) {
  const std::size_t mark = word.starts_with("/dev/") ? word.find('/', 5) : word.find_first_of("=:");
  return mark != none && text::is_listed(text::lower(word.substr(0, mark + 1)), host_prefixes) ? mark + 1 : 0;
}

/// Follows one simple command, a word at a time.
class Command {
 public:
  /// Whether `word` is a host that the command contacts.
  bool contacts(std::string_view word) {
    const bool is_jump_host = std::exchange(jump_follows_, word == "-J");
    if (std::exchange(value_follows_, false)) return false;
    if (word == ">" || word == "<") {
      value_follows_ = true;
    } else if (program_ == nullptr) {
      look_for_program(word);
    } else if (word.starts_with('-')) {
      // In "-XPOST" the value is the rest of the word.
      value_follows_ =
          text::is_listed(text::lower(word), other_long_values) ||
          (!word.starts_with("--") && word.find_first_of(program_->other_values) == word.size() - 1);
    } else if (is_host(word) && (program_->hosts != Hosts::before_colon || word.find(':') != none)) {
      if (program_->hosts == Hosts::first && !is_jump_host) program_ = nullptr;
      return true;
    }
    return false;
  }

  /// Whether the next word is an option's value, and no host.
  [[nodiscard]] bool awaits_value() const { return value_follows_; }

 private:
  void look_for_program(std::string_view word) {
    std::string name = text::lower(word.substr(word.find_last_of("/(`") + 1));
    if (name.ends_with(".exe")) name.resize(name.size() - 4);
    const bool starts_command = at_start_ || word.find_first_of("(`") != none;
    for (const Program& program : programs) {
      if (text::is_listed(name, program.names) && (starts_command || !text::is_listed(name, also_english))) {
        program_ = &program;
      }
    }
    const bool is_value = std::exchange(wrapper_value_follows_, text::is_listed(word, wrapper_values));
    at_start_ = at_start_ && (is_value || text::is_listed(name, wrappers) || !text::is_letter(word[0]) ||
                              word.find('=') != none);
  }

  const Program* program_ = nullptr;
  bool at_start_ = true;
  bool value_follows_ = false;
  bool wrapper_value_follows_ = false;
  bool jump_follows_ = false;
};

}  // namespace

bool is_network_program(std::string_view name) {
  return std::ranges::any_of(programs,
                             [name](const Program& each) { return text::is_listed(name, each.names); });
}

std::vector<std::string> hosts_in_command(std::string_view command) {
  std::vector<std::string> hosts;
  Command current;
  std::string word;
  char quote = 0;
  bool opened_in_word = false;  // The quote was, and nothing is substituted into it so far.
  std::size_t at = 0;
  const auto end_word = [&] {
    // A word that starts with a scheme or "www." is found as prose, unless quotes break it up.
    const auto is_prose = [&] {
      const std::vector<std::string_view> urls = urls_in_prose(word);
      const std::string_view written = trim_end(command.substr(0, at), "\"'");
      return !urls.empty() && urls[0].data() == word.data() && written.ends_with(word);
    };
    const std::string_view read = command.substr(0, at);
    if (word.empty() && (read.ends_with("''") || read.ends_with("\"\"")))
      word = "''";  // A word all the same.
    bool is_contacted = !word.empty() && current.contacts(word);
    if (const std::size_t prefix = host_prefix(word); prefix > 0 && is_host(word.substr(prefix))) {
      word.erase(0, prefix);
      is_contacted = true;
    }
    if (is_contacted && !is_prose()) hosts.push_back(word.substr(word.starts_with('@') ? 1 : 0));
    word.clear();
    opened_in_word = false;
  };
  for (; at < command.size(); ++at) {
    const char c = command[at];
    // Inside quotes, as in 'host/?a=1&b=2', a mark that touches a word is part of it.
    const bool touches =
        quote != 0 && !word.empty() && at + 1 < command.size() && !text::is_blank(command[at + 1]);
    if (text::is_one_of(c, "$`")) opened_in_word = false;
    // An option's value is one word. Other quoted text is split, since it may be a command.
    if (quote != 0 && opened_in_word && current.awaits_value() && !text::is_one_of(c, "\"'\\\n")) {
      word += c;
      continue;
    }
    if (c == '"' || c == '\'') {
      if (quote == 0) opened_in_word = true;
      quote = quote == 0 ? c : quote == c ? '\0' : quote;
    } else if (c == '\\') {
      if (command.substr(at + 1).starts_with('\n')) ++at;
    } else if (text::is_one_of(c, "\n;|&") && !touches && !command.substr(0, at + 1).ends_with(">&") &&
               !command.substr(at).starts_with("&>")) {
      end_word();
      current = {};
    } else if (text::is_one_of(c, "<>") && !touches) {
      end_word();
      if (at == 0 || command[at - 1] != c) current.contacts(command.substr(at, 1));
    } else if (text::is_blank(c)) {
      end_word();
    } else {
      word += c;
    }
  }
  end_word();
  return hosts;
}

}  // namespace coatcheck::url
