#include "prompts/type_table.hpp"

namespace coatcheck {
namespace {

/// A shorter type is easier to read in place than by name.
constexpr std::size_t shortest_named = 48;

}  // namespace

TypeTable::Id TypeTable::add(std::vector<Piece> pieces, const std::string& hint, Binding binding) {
  const auto [found, is_new] = ids_.try_emplace(pieces, entries_.size());
  if (is_new) entries_.push_back({std::move(pieces), hint, binding});
  return found->second;
}

TypeTable::Id TypeTable::declare(const std::string& hint) {
  entries_.push_back({.hint = hint, .recursive = true});
  return entries_.size() - 1;
}

void TypeTable::define(Id declared, Id meaning) { entries_[declared].pieces = {{"", meaning}}; }

void TypeTable::use(Id type) {
  if (entries_[type].uses++ > 0) return;
  for (const Piece& piece : entries_[type].pieces) {
    if (piece.type) use(*piece.type);
  }
}

std::string TypeTable::text_of(Id type, Binding needs) {
  Entry& entry = entries_[type];
  if (!entry.text) {
    if (entry.recursive) entry.text = new_name(entry.hint);
    std::string whole;
    for (const Piece& piece : entry.pieces) {
      whole += piece.text;
      if (piece.type) whole += text_of(*piece.type, piece.needs);
    }
    if (!entry.text && entry.uses > 1 && whole.size() >= shortest_named) entry.text = new_name(entry.hint);
    if (entry.text) {
      definitions_ += "type " + *entry.text + " = " + whole + "\n";
      entry.binding = Binding::whole;
    } else {
      entry.text = std::move(whole);
    }
  }
  return entry.binding < needs ? "(" + *entry.text + ")" : *entry.text;
}

std::string TypeTable::new_name(const std::string& hint) {
  std::string stem;
  bool starts_word = true;
  for (const char c : hint.substr(0, 40)) {
    const bool lower = c >= 'a' && c <= 'z';
    const bool kept = lower || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9' && !stem.empty());
    if (kept) stem += starts_word && lower ? static_cast<char>(c - 'a' + 'A') : c;
    starts_word = !kept;
  }
  if (stem.empty()) stem = "Type";
  std::string name = stem;
  for (int number = 2; !names_.insert(name).second; ++number) name = stem + std::to_string(number);
  return name;
}

}  // namespace coatcheck
