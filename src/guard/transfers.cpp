#include "guard/transfers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "guard/programs.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using Words = std::span<const Word>;
using text::none;

/// What a program's operands are.
enum class Operands : std::uint8_t {
  urls,     ///< All are URLs.
  request,  ///< `[METHOD] URL [ITEM…]`.
  login,    ///< `HOST [COMMAND…]`.
  socket,   ///< `HOST [PORT]`.
  copy,     ///< `FROM… TO`, where a colon marks another machine.
};

/// Each list holds options that take a value.
struct Client {
  std::string_view names;
  Operands operands;
  std::string_view data;     ///< The value is sent.
  std::string_view headers;  ///< The value is sent, and often says nothing.
  std::string_view hosts;    ///< The value is contacted.
  std::string_view lists;    ///< The value leads to URLs that are not on the command line.
  std::string_view others;
};

constexpr auto clients = std::to_array<Client>({
    {"curl", Operands::urls,
     "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -T "
     "--upload-file -u --user -b --cookie -e --referer --oauth2-bearer --url-query --request-target -U "
     "--proxy-user -Q --quote --mail-from --mail-rcpt --etag-compare --aws-sigv4 -t --telnet-option",
     "-H --header --proxy-header -A --user-agent -X --request",
     "--url -x --proxy --preproxy --socks4 --socks4a --socks5 --socks5-hostname --doh-url --dns-servers",
     "-K --config --variable --expand-url --connect-to --resolve",
     "-o --output --output-dir -w --write-out -m --max-time --connect-timeout --retry --retry-delay "
     "--retry-max-time --max-redirs --max-filesize --limit-rate -c --cookie-jar -D --dump-header -E --cert "
     "--key --cacert --capath -r --range -C --continue-at -y -Y -z --stderr --trace --trace-ascii --proto "
     "--proto-redir --unix-socket --noproxy --interface --netrc-file"},
    {"wget", Operands::urls,
     "--post-data --post-file --body-data --body-file --user --password --http-user --http-password "
     "--referer "
     "--load-cookies",
     "--header -U --user-agent --method", "", "-i --input-file --config",
     "-O --output-document -o --output-file -a -P --directory-prefix -T --timeout -t --tries -w --wait -l "
     "--level -A -R -e --save-cookies"},
    {"iwr irm invoke-webrequest invoke-restmethod", Operands::urls,
     "-body -infile -form -headers -credential -token", "-method -useragent -contenttype", "-uri -proxy", "",
     "-outfile -timeoutsec -erroraction"},
    {"http https xh xhs", Operands::request, "-a --auth --raw", "", "", "",
     "-o --output --timeout -p --print --pretty --verify --session"},
    {"ssh", Operands::login, "", "", "-J", "", "-b -c -D -E -e -F -i -L -l -m -O -o -p -R -S -W -w"},
    {"nc ncat netcat telnet sftp ftp", Operands::socket, "-e -c --exec --sh-exec -b", "", "-x --proxy -J", "",
     "-p -P -w -q -i -s -o -F"},
    {"scp", Operands::copy, "", "", "-J", "", "-c -F -i -l -o -P -S"},
    {"rsync", Operands::copy, "", "", "", "", "-e --rsh --exclude --include -f --filter --chown --chmod"},
});

/// Programs whose arguments are another command.
constexpr std::string_view wrappers =
    "sudo doas env time timeout nohup nice stdbuf setsid exec command busybox xargs parallel watch find "
    "sshpass docker podman docker-compose kubectl npx uv poetry";

constexpr std::string_view package_managers = "apt apt-get apk dnf yum brew conda";

constexpr std::string_view header_words =
    "accept content type user agent language encoding cache control no pragma connection close keep alive "
    "application text json html xml xhtml plain markdown csv event stream octet charset utf 8 en us gzip br "
    "deflate vnd github v3 raw diff x api version 2022 11 28 get head post put patch delete options curl "
    "mozilla 5 0 compatible macintosh intel mac os 10 15 7 windows nt win64 x64 x11 linux x86 64 applewebkit "
    "537 36 khtml like gecko chrome safari 120";

/// Makes "host/path" of "host:path", which would pass for a scheme.
void to_web_form(std::string& place) {
  const std::size_t colon = place.find(':', place.find(']') == none ? 0 : place.find(']'));
  if (colon == none || place.compare(colon, 3, "://") == 0) return;
  place.replace(colon, place.compare(colon, 2, ":/") == 0 ? 2 : 1, "/");
}

class OptionReader {
 public:
  OptionReader(const Client& client, Transfer& transfer) : client_(client), transfer_(transfer) {}

  void read(Words words) {
    while (!words.empty()) {
      const Word& word = words[0];
      words = words.subspan(1);
      const bool is_remote = client_.operands == Operands::login && !operands_.empty();
      if (word.text.size() > 1 && word.text[0] == '-' && (!is_remote || transfer_.remote.empty())) {
        option(word, words);
      } else {
        (is_remote ? transfer_.remote : operands_).push_back(word);
      }
    }
    place_operands();
  }

 private:
  [[nodiscard]] bool takes_value(std::string_view name) const {
    return std::ranges::any_of(
        std::array{client_.data, client_.headers, client_.hosts, client_.lists, client_.others},
        [name](std::string_view list) { return text::is_listed(name, list); });
  }

  /// The option that `name` is short for, as programs allow, if that one sends something.
  [[nodiscard]] std::string_view in_full(std::string_view name) const {
    if (takes_value(name) || text::is_listed(name, "--head --")) return name;
    for (const std::string_view list : {client_.data, client_.headers, client_.lists}) {
      if (const std::size_t at = list.find(name); at != none) return list.substr(at, list.find(' ', at) - at);
    }
    return name;
  }

  void option(const Word& word, Words& rest) {
    const std::string_view text = word.text;
    const bool is_powershell = client_.names.starts_with("iwr");
    std::string name;
    std::size_t value_at = none;
    if (text[1] == '-' || is_powershell) {
      const std::size_t mark = text.find(is_powershell ? ':' : '=');
      name = text::lower(text.substr(0, mark));
      name = std::string(in_full(name));
      if (mark != none) value_at = mark + 1;
      in_query_ = in_query_ || name == "--get";
    } else {
      for (std::size_t at = 1; at < text.size() && !takes_value(name); ++at) {
        name = {'-', text[at]};
        in_query_ = in_query_ || name == "-G";
        value_at = at + 1 < text.size() ? at + 1 : none;
      }
    }
    if (!takes_value(name) || (value_at == none && rest.empty())) return transfer_.others.push_back(word);
    Word value = value_at == none ? rest[0] : word;
    if (value_at == none) rest = rest.subspan(1);
    if (value_at != none) value.text.erase(0, value_at);
    take(name, std::move(value));
  }

  void take(std::string_view name, Word value) {
    if (text::is_listed(name, client_.hosts)) return transfer_.targets.push_back(std::move(value));
    if (text::is_listed(name, client_.lists))
      transfer_.targets.push_back(
          {.text = "$(" + std::string(name) + " " + value.text + ")", .computed = true});
    if (name == "--url-query") {
      query_.push_back(std::move(value));
    } else if (name == "-d" || name.starts_with("--data")) {
      fields_.push_back(std::move(value));
    } else {
      if (text::is_listed(name, client_.data) ||
          (text::is_listed(name, client_.headers) && !(value.is_literal() && is_plain_header(value.text)))) {
        transfer_.cargo = Cargo::data;
      }
      transfer_.others.push_back(std::move(value));
    }
  }

  void place_operands() {
    if (!transfer_.remote.empty()) transfer_.cargo = Cargo::session;
    for (Word& field : fields_) (in_query_ ? query_ : transfer_.others).push_back(std::move(field));
    if (!fields_.empty() && !in_query_) transfer_.cargo = Cargo::data;
    transfer_.has_query = !query_.empty();
    bool has_target = false;
    for (Word& operand : operands_) {
      const bool is_target = is_place(operand, has_target);
      if (is_target && client_.operands == Operands::copy) to_web_form(operand.text);
      (is_target ? transfer_.targets : transfer_.others).push_back(operand);
      const bool is_item =
          client_.operands == Operands::request && has_target && !is_plain_header(operand.text);
      const bool is_upload = client_.operands == Operands::copy && is_target && &operand == &operands_.back();
      if (is_item || is_upload) transfer_.cargo = Cargo::data;
      has_target = has_target || is_target;
    }
    if (query_.empty()) return;
    std::string query;
    for (const Word& field : query_) {
      query.append(query.empty() ? "" : "&").append(field.text);
      // An at sign may name a file.
      if (field.computed || field.text.find('@') != none) transfer_.cargo = Cargo::data;
    }
    constexpr std::size_t most_repeated = 1 << 16;
    if (query.size() * transfer_.targets.size() > most_repeated + query.size()) {
      transfer_.targets.push_back({.text = "$(-G)", .computed = true});
      return;
    }
    for (Word& target : transfer_.targets)
      target.text.append(target.text.find('?') == none ? "?" : "&") += query;
  }

  [[nodiscard]] bool is_place(const Word& operand, bool has_target) const {
    switch (client_.operands) {
      case Operands::urls:
        return true;
      case Operands::request:
        return !has_target && !text::is_listed(text::lower(operand.text), "get head post put patch delete");
      case Operands::copy:
        return operand.text.find(':') < operand.text.find('/');
      default:
        return !has_target;
    }
  }

  const Client& client_;
  Transfer& transfer_;
  std::vector<Word> operands_;
  std::vector<Word> fields_;  ///< The body, unless `in_query_`.
  std::vector<Word> query_;
  bool in_query_ = false;
};

/// `git push URL` uploads, and `git remote add NAME URL` prepares for it.
std::optional<Transfer> of_git(Words words, std::size_t start) {
  const auto has = [&](std::string_view names) {
    return std::ranges::any_of(words, [&](const Word& word) { return text::is_listed(word.text, names); });
  };
  const bool names_remote = (has("remote") && has("add set-url")) || has("config");
  if (has("commit stash tag") || (!has("push") && !names_remote)) return std::nullopt;
  Transfer transfer{.start = start, .cargo = names_remote ? Cargo::session : Cargo::data};
  for (const Word& word : words) {
    const std::size_t colon = word.text.find(':');
    // A refspec has a colon too, but no user or domain before it.
    const std::string_view before = std::string_view(word.text).substr(0, colon);
    const bool is_remote = colon != none && before.find_first_of(" =/") == none &&
                           (word.text.find("://") == colon || before.find('@') != none ||
                            (before.find('.') != none && text::is_letter(before.back())));
    (is_remote ? transfer.targets : transfer.others).push_back(word);
  }
  return transfer.targets.empty() ? std::nullopt : std::optional(std::move(transfer));
}

}  // namespace

bool is_plain_header(std::string_view header) {
  constexpr std::size_t longest = 160;
  if (header.size() > longest || header.starts_with('@')) return false;
  const std::string lower = text::lower(header);
  for (std::size_t start = 0, at = 0; at <= lower.size(); ++at) {
    if (at < lower.size() && !text::is_one_of(lower[at], " :/+-_.,;=*()")) continue;
    if (at > start && !text::is_listed(std::string_view(lower).substr(start, at - start), header_words))
      return false;
    start = at + 1;
  }
  return true;
}

std::optional<Transfer> transfer_in(const SimpleCommand& command) {
  const Words words = command.words;
  bool is_wrapped = false;
  bool is_given_more = false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string name = program_named(words[at].text);
    if (name == "git") return of_git(words.subspan(at + 1), at);
    is_wrapped = is_wrapped || (at == 0 && text::is_listed(name, wrappers));
    const auto client = std::ranges::find_if(clients, [&](const Client& each) {
      // After any other program, most of these names are plain words.
      return text::is_listed(name, each.names) && (at == 0 || is_wrapped || name == "curl" || name == "wget");
    });
    if (at > 0 && text::is_listed(name, "install add") &&
        text::is_listed(words[at - (at > 1 && words[at - 1].text.starts_with('-') ? 2 : 1)].text,
                        package_managers)) {
      return std::nullopt;
    }
    is_given_more = is_given_more || text::is_listed(name, "xargs parallel");
    if (client == clients.end()) continue;

    Transfer transfer{.start = at};
    OptionReader(*client, transfer).read(words.subspan(at + 1));
    const bool has_input =
        command.piped || !command.documents.empty() ||
        std::ranges::any_of(command.inputs, [](const Word& in) { return in.text != "/dev/null"; });
    if (has_input && client->operands != Operands::urls && client->operands != Operands::copy) {
      // A script for a remote shell is as much a command as one on the line.
      const bool is_script = client->operands == Operands::login && !command.piped && command.inputs.empty();
      transfer.cargo = std::max(transfer.cargo, is_script ? Cargo::session : Cargo::data);
    }
    if (is_given_more) transfer.targets.push_back({.text = "$(xargs)", .computed = true});
    return transfer;
  }
  return std::nullopt;
}

}  // namespace coatcheck::guard
