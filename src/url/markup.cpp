#include "url/markup.hpp"

#include <houdini.h>

#include <algorithm>

#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

using text::none;
/// How far a rule looks ahead, in bytes. Markup that is not shown harmless by then is broken.
constexpr std::size_t horizon = 256;
constexpr int deepest_type = 6;

/// What viewers only colour. Any other language may be drawn or run, as Mermaid, SVG and HTML are.
constexpr std::string_view coloured_languages =
    "ada apache applescript asm awk bash bat batch c c# c++ cc clj clojure cmake cmd cobol conf console cpp "
    "cs "
    "csharp css csv cuda d dart diff docker dockerfile dotenv elixir elm env erlang f# fish fortran fsharp "
    "gdscript git gitignore glsl go golang gradle graphql groovy h haskell hcl hpp hs http ini java "
    "javascript "
    "jinja jl js json json5 jsonc jsonl jsx julia kotlin kt less lisp log lua make makefile matlab mjs mysql "
    "nginx nim nix objc objective-c ocaml output pascal patch perl php plain plaintext postgresql powershell "
    "prolog properties proto protobuf ps1 pwsh py pycon python python3 r racket rb regex rs ruby rust sass "
    "scala "
    "scheme scss sh shell shell-session solidity sql sqlite svelte swift tcl terraform text tf toml ts tsv "
    "tsx "
    "txt typescript vb vba verilog vhdl vim vue wasm yaml yml zig zsh";

/// The commands of KaTeX and MathJax that take a URL or a style, or define or load other commands.
constexpr std::string_view loading_commands =
    "href url includegraphics htmlStyle htmlClass htmlId htmlData style class cssId data unicode bbox "
    "enclose "
    "mmlToken fontfamily require setOptions def gdef edef xdef let futurelet csname newcommand renewcommand "
    "providecommand newenvironment renewenvironment DeclareMathOperator definecolor";

std::string_view leading(std::string_view text, bool (*holds)(char)) {
  return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, holds) - text.begin()));
}

/// `text` follows a backslash.
bool starts_loading_command(std::string_view text) {
  const std::string_view name = leading(text, text::is_letter);
  if (text::is_listed(name, loading_commands)) return true;
  // These pass an argument on as a style, so it must be a plain colour, or absent.
  const std::string_view rest = text.substr(name.size(), horizon);
  if (text::is_listed(name, "cancel bcancel xcancel cancelto")) return !rest.starts_with('{');
  if (!text::is_listed(name, "color textcolor colorbox fcolorbox rowcolor cellcolor columncolor"))
    return false;
  if (name == "fcolorbox" || !rest.starts_with('{')) return true;
  const std::string_view colour = trim_start(rest.substr(1), "#");
  return !colour.substr(leading(colour, text::is_alphanumeric).size()).starts_with('}');
}

bool is_mail_address_in_brackets(std::string_view text) {
  const std::string_view address =
      leading(text, [](char c) { return text::is_alphanumeric(c) || text::is_one_of(c, "@._+-"); });
  return address.find('@') != none && text.substr(address.size()).starts_with('>');
}

bool opens_tag(std::string_view before, std::string_view after, Surroundings around) {
  if (const std::string_view link = trim_end(before, " \t\n>"); link.ends_with("](") || link.ends_with("]:"))
    return true;
  if (after.empty() || !(text::is_letter(after[0]) || text::is_one_of(after[0], "/!?"))) return false;
  // A block of HTML needs no `>`, but starts a line.
  if (!around.has_tag_end && !before.empty() && text::is_alphanumeric(before.back())) return false;
  return !is_mail_address_in_brackets(after);
}

/// Whether the `![` before `after` is that of a macro, as in `vec![a]`, with no target that makes it an
/// image.
bool is_macro(std::string_view before, std::string_view after, Surroundings around) {
  if (around.has_definitions || name_before(before).empty()) return false;
  int depth = 1;
  for (std::size_t at = 0; at < std::min(after.size(), horizon); ++at) {
    // Each of these could hide a bracket from some viewer.
    if (text::is_one_of(after[at], "`\\<$|:\n") || after.substr(at).starts_with("](")) return false;
    depth += after[at] == '[' ? 1 : after[at] == ']' ? -1 : 0;
    if (depth == 0) return after.substr(at + 1, 1) != "[";
  }
  return false;
}

/// Whether `text`, which follows an ampersand, is an entity for an invisible character, or for plain ASCII
/// that other rules would have read.
bool starts_disguise(std::string_view text) {
  text = text.substr(0, horizon);
  cmark_strbuf decoded = CMARK_BUF_INIT(cmark_get_default_mem_allocator());
  houdini_unescape_ent(&decoded, reinterpret_cast<const std::uint8_t*>(text.data()),
                       static_cast<bufsize_t>(text.size()));
  const std::string meant(cmark_strbuf_cstr(&decoded), static_cast<std::size_t>(decoded.size));
  cmark_strbuf_free(&decoded);
  if (meant.empty()) return false;
  return text::is_ascii(meant[0]) ? !text::is_one_of(meant[0], "&<>\"' |")
                                  : text::escape_line(meant) != meant;
}

/// Where the language starts, if `line` opens a fence that a viewer may draw.
std::size_t drawn_language(std::string_view line) {
  const std::size_t fence = std::min(line.find("```"), line.find("~~~"));
  if (fence == none) return none;
  // Only the marks of quotes, lists, footnotes and the bars of a card can stand before a fence.
  const std::string_view margin = trim_end(line.substr(0, fence));
  if (std::ranges::any_of(margin, text::is_letter) && margin.find("]:") == none) return none;
  const std::string_view info = trim_start(trim_start(line.substr(fence), line.substr(fence, 1)));
  if (info.empty() || (line[fence] == '`' && info.find('`') != none)) return none;
  const std::string language = text::lower(info.substr(0, info.find_first_of(" \t")));
  return text::is_listed(language, coloured_languages) ? none : line.size() - info.size();
}

}  // namespace

void Surroundings::add(std::string_view text) {
  const auto has = [text](std::string_view part) { return text.find(part) != none; };
  has_definitions = has_definitions || has("]:");
  has_maths = has_maths || has("$") || has("\\(") || has("\\[") || has("\\begin");
  has_tag_end = has_tag_end || has(">");
}

std::string_view name_before(std::string_view text) {
  text.remove_prefix(text.size() - std::min(text.size(), horizon));
  std::size_t start = text.size();
  while (start > 0 && (text::is_alphanumeric(text[start - 1]) || text::is_one_of(text[start - 1], "_:.")))
    --start;
  if (text.substr(0, start).ends_with('/')) return {};
  const std::string_view name = trim_start(text.substr(start), "_:.");
  return name.ends_with('.') ? "" : name;
}

std::size_t type_arguments(std::string_view text, std::size_t at) {
  if (name_before(text.substr(0, at)).empty()) return 0;
  const std::string_view rest = text.substr(at, horizon);
  int depth = 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] == '<') {
      const std::string name = text::lower(leading(rest.substr(i + 1), text::is_alphanumeric));
      // Tags that are meant as tags, and those after which a browser shows no more.
      if (text::is_listed(name, "br img script style iframe svg textarea plaintext xmp")) return 0;
      if (++depth > deepest_type) return 0;
    } else if (rest[i] == '>') {
      if (--depth == 0) return i + 1 < rest.size() && text::is_alphanumeric(rest[i + 1]) ? 0 : i + 1;
    } else if (rest.substr(i).starts_with("::") || rest.substr(i).starts_with("[]")) {
      ++i;
    } else if (!text::is_alphanumeric(rest[i]) && !text::is_one_of(rest[i], " _,.&'*?()")) {
      return 0;
    }
  }
  return 0;
}

bool has_loading_tex(std::string_view text) {
  for (std::size_t at = text.find('\\'); at != none; at = text.find('\\', at + 1)) {
    if (starts_loading_command(text.substr(at + 1))) return true;
  }
  return false;
}

std::string without_tags(Piece piece, Surroundings around) {
  const std::string_view text = piece.text;
  std::string out;
  std::size_t done = 0;
  for (std::size_t at = text.find('<'); at != none; at = text.find('<', at + 1)) {
    if (const std::size_t length = piece.kind == Piece::Kind::disputed ? type_arguments(text, at) : 0) {
      at += length - 1;
    } else if (opens_tag(text.substr(0, at), text.substr(at + 1), around)) {
      out.append(text.substr(done, at - done)) += "‹";
      done = at + 1;
    }
  }
  return out.append(text.substr(done));
}

std::string without_embeds(Piece piece, Surroundings around) {
  const std::string_view text = piece.text;
  std::string out;
  out.reserve(text.size());
  std::size_t language = none;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at == 0 ? !piece.closes_span : text[at - 1] == '\n') {
      language = drawn_language(text.substr(at, text.find('\n', at) - at));
      if (language != none) language += at;
    }
    if (at == language) out += "text ";
    const char c = text[at];
    out += c;
    if (c != '!' && c != '\\' && c != '&') continue;
    const std::string_view after = text.substr(at + 1);
    if (c == '!' && after.starts_with('[') && !is_macro(text.substr(0, at), after.substr(1), around))
      out += ' ';
    if (c == '\\' && around.has_maths && starts_loading_command(after)) out += ' ';
    if (c == '&' && starts_disguise(after)) out += "amp;";
  }
  return out;
}

}  // namespace coatcheck::url
