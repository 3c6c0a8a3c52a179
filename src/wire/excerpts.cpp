#include "wire/excerpts.hpp"

#include <algorithm>
#include <cmath>

#include "wire/edits.hpp"

namespace coatcheck {
namespace {

using Type = Value::Type;

// Up to these sizes, a container costs less than the chance of another run.
constexpr std::size_t few_bytes = 512;
constexpr std::size_t few_items = 8;
constexpr std::size_t few_entries = 16;

/// About what the new branches of a container's tree take.
constexpr std::size_t memory_per_edit = 2048;

/// A message: the inputs, and then `rest`.
std::string write_message(Wire& wire, std::span<const Value> inputs, std::string_view rest) {
  Pen text;
  text += R"({"inputs":[)";
  for (const Value& input : inputs) {
    if (&input != inputs.data()) text += ',';
    wire.write(input, text);
  }
  text += wire.wrote_tags() ? R"(],"tags":true)" : R"(],"tags":false)";
  text += rest;
  return std::move(text).finish();
}

}  // namespace

Preload::Preload(const std::vector<Value>& containers) {
  // Later computations use these too, so they keep no label that this one's inputs had over them.
  for (const Value& value : containers) values.push_back(value.covered_by({}));
  text = write_message(wire, values, "}");
}

/// An array, an object, a `Map` or a `Set`, as a row of entries.
struct Excerpts::Container {
  explicit Container(const Value& container) : value(container), row(container) {
    if (value.type() != Type::opaque) {
      type = value.type() == Type::array ? "Array" : "Object";
    } else if (const Value& state = value.bare_part(0); state.type() == Type::object && state.count() == 1) {
      row = state.bare_part(0);
      const std::string_view tag = value.json().get_string();
      if (row.type() == Type::array && (tag == "Map" || tag == "Set")) type = tag == "Map" ? "Map" : "Set";
      if (type == "Map") stride = 2;
    }
  }

  [[nodiscard]] std::size_t count() const { return row.count() / stride; }
  [[nodiscard]] bool has_many() const {
    return !type.empty() && count() > (type == "Array" ? few_items : few_entries);
  }

  /// Where in `row` the entry with that key starts.
  [[nodiscard]] std::optional<std::size_t> find(const Value& key) const {
    const RopeKey plain = key.as_key();
    if (type == "Map" || type == "Set") return row.find(plain, stride);
    const double* number = std::get_if<double>(&plain);
    if (number == nullptr) return type == "Object" ? row.find(plain) : std::nullopt;
    if (*number < 0 || *number >= 0x1p53 || *number != std::trunc(*number)) return std::nullopt;
    const auto whole = static_cast<std::uint64_t>(*number);
    if (type == "Object") return row.find(std::string_view(std::to_string(whole)));
    return whole < count() ? std::optional(static_cast<std::size_t>(whole)) : std::nullopt;
  }

  [[nodiscard]] Value key(std::size_t place) const {
    if (type == "Array") return Value::scalar(place);
    return type == "Object" ? Value::scalar(Json(row.key(place))) : row.bare_part(place);
  }
  [[nodiscard]] const Value& entry(std::size_t place) const { return row.bare_part(place + stride - 1); }

  Value value;
  Value row;
  std::string_view type;  ///< Empty for any other value.
  std::size_t stride = 1;
};

std::string Excerpts::request(std::string_view fields) {
  return write_message(*this, inputs_, ',' + std::string(fields.substr(1)));
}

void Excerpts::write_object(const Value& value, Pen& out) {
  const bool has_gaps = value.type() == Type::array && value.holds_gone();
  const bool is_small = shown_.everything || value.bytes() <= few_bytes || !Container(value).has_many();
  if ((is_small && !has_gaps) || states_.contains(value.identity())) {
    if (value.type() == Type::opaque) {
      const Value& state = value.bare_part(0);
      states_.insert(state.identity());
      for (std::size_t i = 0; i < state.count(); ++i) states_.insert(state.bare_part(i).identity());
    }
    return Wire::write_object(value, out);
  }
  const Container container(value);
  excerpts_.insert(objects() - 1);

  // What code is likeliest to want: the ends of an array, and the entries that its other inputs name.
  std::set<std::size_t>& places = shown_.parts[container.row.identity()];
  const auto offer = [&](std::optional<std::size_t> place) {
    if (place && !container.entry(*place).holds_gone()) places.insert(*place);
  };
  for (const Value& input : inputs_) offer(container.find(input));
  for (std::size_t i = 0; shown_.everything && i < container.count(); ++i) offer(i);
  if (container.type == "Array") {
    offer(0);
    offer(container.count() - 1);
  }

  open_tag("excerpt", out);
  out += '[';
  std::set<std::size_t> starts;
  for (const std::size_t place : places) starts.insert(place - place % container.stride);
  for (const std::size_t place : starts) {
    if (out.back() != '[') out += ',';
    write(container.key(place), out);
    out += ',';
    write(container.entry(place), out);
  }
  out += R"(],"type":")" + std::string(container.type) + R"(","count":)" + std::to_string(container.count()) +
         '}';
}

Excerpts::Container Excerpts::excerpt(const Json& number) const {
  if (!excerpts_.contains(number.to_number<std::size_t>())) throw Error("not an excerpt");
  return Container(object(number.to_number<std::size_t>()));
}

bool Excerpts::widen(const JsonObject& reply) {
  bool wanting = false;
  if (const Json* guesses = reply.if_contains("guessed")) {
    for (const Json& guess : guesses->as_array()) {
      const Container container = excerpt(guess.at(0));
      const std::optional<std::size_t> place = container.find(Value::from_json(guess.at(1)));
      if (place) shown_.parts[container.row.identity()].insert(*place);
      wanting |= place.has_value();
    }
  }
  if (const Json* numbers = reply.if_contains("whole")) {
    for (const Json& number : numbers->as_array()) shown_.whole.push_back(excerpt(number).value);
    return true;
  }
  const Json* changed = reply.if_contains("changed");
  return wanting || (changed != nullptr && any() && show_holders(changed->as_array()));
}

// What holds a changed object has changed too, and the realm can only write out the holders that it knows of.
bool Excerpts::show_holders(const JsonArray& changed) {
  std::set<const void*> objects;
  std::uint64_t earliest = UINT64_MAX;
  std::size_t shallowest = SIZE_MAX;
  for (const Json& number : changed) {
    const Value& changed_object = object(number.to_number<std::size_t>());
    objects.insert(changed_object.identity());
    earliest = std::min(earliest, changed_object.birth());
    shallowest = std::min(shallowest, changed_object.depth());
  }
  const auto holds_any = [&](const auto& self, const Value& value) -> bool {
    bool holds = objects.contains(value.identity());
    if (value.depth() <= shallowest) return holds;
    for (const std::size_t place : Edits::born_since(value, earliest)) {
      if (!self(self, value.bare_part(place))) continue;
      shown_.parts[value.identity()].insert(place);
      holds = true;
    }
    return holds;
  };
  bool hidden = false;
  const auto shown_before = shown_.parts;
  for (const std::size_t number : excerpts_) {
    const Container container(object(number));
    const std::set<std::size_t>& places = shown_before.at(container.row.identity());
    for (const std::size_t place : Edits::born_since(container.row, earliest)) {
      if (places.contains(place - place % container.stride) || places.contains(place)) continue;
      if (!holds_any(holds_any, container.row.bare_part(place))) continue;
      shown_.parts[container.row.identity()].insert(place);
      hidden = true;
    }
  }
  return hidden;
}

Value Excerpts::read_object(const Json& json, const Json* tag) {
  if (tag != nullptr && *tag == "joined") return read_joined(json.at("v").as_array());
  if (tag == nullptr || *tag != "edited") return Wire::read_object(json, tag);
  return read_edited(excerpt(json.at("of")), json.at("drop").as_array(), json.at("v").as_array());
}

Value Excerpts::read_joined(const JsonArray& pieces) {
  Value joined = Value::array({});
  for (const Json& piece : pieces) {
    spend(memory_per_edit);
    if (piece.is_object()) {
      const auto end = [&](const char* name) { return piece.at(name).to_number<std::size_t>(); };
      joined = Edits::concat(joined, Edits::slice(excerpt(piece.at("of")).value, end("from"), end("to")));
      continue;
    }
    std::vector<Value> items;
    for (const Json& item : piece.as_array()) items.push_back(read(item));
    joined = Edits::concat(joined, Value::array(std::move(items)));
  }
  return joined;
}

Value Excerpts::read_edited(const Container& old, const JsonArray& dropped, const JsonArray& entries) {
  Value row = old.row;
  std::vector<Value> added;
  const auto put = [&](const Json& written_key, std::optional<Value> entry) {
    spend(memory_per_edit + measure(written_key).bytes);
    if (old.type == "Object") {
      row = Edits::with(row, std::string(written_key.as_string()), std::move(entry));
      return;
    }
    std::vector<Value> parts;
    const Value key = Value::from_json(written_key);
    if (entry) parts = old.stride == 1 ? std::vector{key} : std::vector{key, std::move(*entry)};
    if (const std::optional<std::size_t> place = row.find(key.as_key(), old.stride)) {
      const Value front = Edits::concat(Edits::slice(row, 0, *place), Value::array(parts));
      row = Edits::concat(front, Edits::slice(row, *place + old.stride, row.count()));
    } else {
      added.insert(added.end(), parts.begin(), parts.end());
    }
  };
  if (old.type == "Array") throw Error("an array has no keys");
  for (const Json& key : dropped) put(key, std::nullopt);
  for (std::size_t i = 0; i < entries.size(); i += 2) put(entries[i], read(entries.at(i + 1)));
  // Even with no edit it is a new object, since the old one is retired.
  if (old.type == "Object") {
    const bool is_new = row.identity() != old.row.identity();
    return is_new ? row : Edits::with(row, row.key(0), row.bare_part(0));
  }
  const Value state =
      Value::object({old.value.bare_part(0).key(0)}, {Edits::concat(row, Value::array(std::move(added)))});
  return Value::opaque(old.type, true, state, old.value.bare_part(1));
}

}  // namespace coatcheck
