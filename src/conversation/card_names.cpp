#include "conversation/card_names.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "display/display.hpp"
#include "url/text.hpp"

namespace coatcheck::cards {
namespace {

/// "file" for "file:report.pdf", or "" if the name has no such start.
std::string_view kind_in(std::string_view name) {
  constexpr std::size_t longest = 20;
  const std::size_t colon = name.find(':');
  if (colon > longest || name.substr(colon).starts_with("://")) return {};
  const std::string_view kind = name.substr(0, colon);
  return std::ranges::all_of(kind, [](char c) { return text::is_letter(c) || c == '-' || c == '_'; }) ? kind
                                                                                                      : "";
}

/// The kind as the contract wrote it, never as a value that filled its template did.
std::string_view kind_of(const Origin& source) {
  return source.pattern.starts_with('{') ? "" : kind_in(source.name);
}

std::string counted(std::size_t count, const Origin& example) {
  const std::string noun = noun_of(example);
  const std::string start = std::to_string(count) + ' ';
  if (noun != "source" && !text::is_one_of(noun.back(), "shxyz")) return start + noun + 's';
  return start + (example.tool.empty() ? "sources" : "results of " + quote(words_of(example.tool)));
}

/// The tool's name in words if `source` is known by no more than the tool that returned it, or else "".
std::string bare_tool(const Origin& source) {
  if (is_list(source)) return quote(words_of(detail_of(source)));
  return source.list == 0 && source.name == source.tool ? quote(words_of(source.tool)) : "";
}

/// A short id, such as 4, may as well be an amount or the id of something else, so the argument must say what
/// it is.
bool may_name(const std::string& argument, const Origin& holder) {
  constexpr std::size_t unmistakable = 8;
  if (holder.id.size() >= unmistakable && !std::ranges::all_of(holder.id, text::is_digit)) return true;
  const std::size_t space = argument.rfind(' ');
  if (!text::is_listed(std::string_view(argument).substr(space + 1), "id ids uid uids")) return false;
  if (space == argument.npos) return true;
  const std::string thing = argument.substr(0, space);
  return thing.ends_with(noun_of(holder)) || words_of(holder.tool).find(thing) != thing.npos;
}

}  // namespace

bool is_plain(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = text::next(text, at);
    const bool joins = c < 0x80 && text::is_one_of(static_cast<char>(c), "._-/\\@:+~#%=?&*");
    if (!joins && (!text::is_word(c) || text::is_unspaced(c) || text::is_invisible(c))) return false;
  }
  return !text.empty();
}

std::string quote(std::string_view name) {
  constexpr std::size_t kept_of_prose = 30;
  constexpr std::size_t kept_of_word = 50;
  const auto is_of_time = [](char c) { return text::is_digit(c) || text::is_one_of(c, "-: "); };
  const bool is_time =
      name.size() <= 20 && name.find(':') != name.npos && std::ranges::all_of(name, is_of_time);
  if (is_plain(name) || (is_time && text::is_digit(name.front()))) return shortened(name, kept_of_word);
  std::string inside = shortened(name, kept_of_prose);
  std::ranges::replace(inside, '"', '\'');
  for (const std::string_view mark : {"“", "”", "„", "‟", "″", "＂", "''"}) {
    for (std::size_t at = inside.find(mark); at != inside.npos; at = inside.find(mark, at))
      inside.replace(at, mark.size(), "'");
  }
  return '"' + inside + '"';
}

std::string words_of(std::string_view identifier) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto parts = [](char c) { return text::is_one_of(c, "_-."); };
  if (!std::ranges::all_of(identifier, [&](char c) { return text::is_alphanumeric(c) || parts(c); }))
    return std::string(identifier);
  std::string words;
  char before = '_';
  for (const char c : identifier) {
    const bool starts = parts(before) || (is_upper(c) && !is_upper(before));
    if (!parts(c)) words.append(starts && !words.empty() ? " " : "") += c;
    before = c;
  }
  return words.empty() ? std::string(identifier) : text::lower(words);
}

std::string listed(const Names& names, std::size_t most, std::string_view last) {
  std::string out;
  const std::size_t shown = std::min(names.size(), most);
  for (std::size_t i = 0; i < shown; ++i)
    out.append(i == 0 ? "" : i + 1 == names.size() ? last : ", ").append(names[i]);
  if (shown < names.size()) out.append(last).append(std::to_string(names.size() - shown) + " more");
  return out;
}

std::string person(std::string_view name) {
  const std::string_view kind = kind_in(name);
  if (kind.empty()) return quote(name);
  return "the " + words_of(kind) + ' ' + quote(name.substr(kind.size() + 1));
}

Sources documents_in(const Sources& origins) {
  std::unordered_set<std::uint64_t> covered;
  for (const OriginPtr& origin : origins) covered.insert(origin->list);
  Sources documents;
  std::ranges::copy_if(origins, std::back_inserter(documents), [&](const OriginPtr& origin) {
    return !origin->is_reader && !origin->is_plan() && covered.insert(origin->document).second;
  });
  return documents;
}

std::string noun_of(const Origin& source) {
  const std::string_view kind = kind_of(source);
  if (kind == "web" || (kind.empty() && source.name.starts_with("http"))) return "page";
  return kind.empty() || is_list(source) ? "source" : words_of(kind);
}

std::string_view detail_of(const Origin& source) {
  const std::string_view kind = kind_of(source);
  return std::string_view(source.name).substr(kind.empty() ? 0 : kind.size() + 1);
}

bool is_list(const Origin& source) {
  return source.name == source.pattern && source.name.starts_with("list:");
}

std::string source_name(const Origin& source) {
  static const std::map<std::string, std::string> not_documents{
      {"size-of-all-values", "the size of what was read"},
      {"what-was-read-before-the-resume", "what was read before the restart"},
      {"unfinished-turn", "an earlier, unfinished job"}};
  if (const auto own = not_documents.find(source.pattern); own != not_documents.end()) return own->second;
  if (const std::string tool = bare_tool(source); !tool.empty()) return "what " + tool + " found";
  if (source.name == source.tool)
    return source.title.empty() ? "a result of " + quote(words_of(source.tool))
                                : "the item " + quote(source.title);
  const std::string_view kind = kind_of(source);
  const std::string_view detail = detail_of(source);
  if (source.name == source.pattern && kind == "error") return "an error of " + quote(words_of(detail));
  if (kind.empty() || detail.find("://") != detail.npos) return quote(detail);
  const std::string_view called = detail == source.id && !source.title.empty() ? source.title : detail;
  if (kind == "file" && called.find('.') != called.npos) return quote(called);
  return "the " + noun_of(source) + ' ' + quote(called);
}

Names source_names(const Sources& sources, std::size_t most) {
  constexpr std::size_t most_items = 2;
  // Kinds are cut short one by one, so that many of one kind can't crowd out another.
  std::vector<Sources> kinds;
  std::map<std::pair<std::string_view, bool>, std::size_t> places;
  std::unordered_set<std::string> seen;  // Two readings of one document count once.
  for (const OriginPtr& source : sources) {
    const bool is_item = source->list != 0;
    const bool nameless_item = is_item && source->name == source->pattern;
    if (!nameless_item && !seen.insert(source->name + '\n' + source->id).second) continue;
    const std::size_t place = places.try_emplace({source->pattern, is_item}, kinds.size()).first->second;
    if (place == kinds.size()) kinds.emplace_back();
    kinds[place].push_back(source);
  }
  Names names;
  Names tools;
  for (const Sources& kind : kinds) {
    const Origin& first = *kind.front();
    if (std::string tool = bare_tool(first); !tool.empty()) {
      tools.push_back(std::move(tool));
    } else if (kind.size() > (first.list == 0 ? most : first.name == first.pattern ? 1 : most_items)) {
      names.push_back(counted(kind.size(), first));
    } else {
      for (const OriginPtr& source : kind) names.push_back(source_name(*source));
    }
  }
  if (!tools.empty()) names.push_back("what " + listed(tools, tools.size()) + " found");
  return names;
}

std::optional<std::string> holder_of(std::string_view argument, const Value& value) {
  if (!value.json().is_string() && !value.json().is_number()) return std::nullopt;
  const std::string id = display(value.json());
  std::optional<std::string> holder;
  for (const OriginPtr& origin : value.label().origins().with(OriginSet::any)) {
    if (id.empty() || origin->id != id || !may_name(words_of(argument), *origin)) continue;
    const bool tells_more = origin->name != origin->pattern && detail_of(*origin) != id;
    if (!tells_more && origin->title.empty()) return std::nullopt;
    if (holder && *holder != source_name(*origin)) return std::nullopt;
    holder = source_name(*origin);
  }
  return holder;
}

}  // namespace coatcheck::cards
