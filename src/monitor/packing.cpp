// `{"origins": [ORIGIN…], "sets": [[place in origins…]…], "value": PART}`. A part is
// `[content, choosers, type, …]`, with places in `sets`, and then what that type holds.

#include "monitor/packing.hpp"

#include <cmath>
#include <unordered_map>

#include "kernel/pointer.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

using Type = Value::Type;
constexpr std::size_t first_held = 3;

class Packer {
 public:
  JsonObject run(const Value& value) {
    whole_ = value.whole_label();
    JsonObject packed;
    packed["value"] = part(value);
    JsonArray& origins = packed["origins"].emplace_array();
    for (const OriginPtr& origin : origins_) origins.push_back(describe(*origin));
    packed["sets"] = std::move(sets_);
    return packed;
  }

 private:
  Json part(const Value& value) {
    // Many parts, each with many origins of its own, would take quadratic room. The whole label is safe for
    // any.
    constexpr std::size_t most_listed = 100'000;
    const Label label = listed_ > most_listed ? whole_ : value.label();
    JsonArray packed{place_of(label.content), place_of(label.choosers)};
    const Json& json = value.json();
    if (value.type() == Type::undefined) {
      packed.push_back("undefined");
    } else if (json.is_double() && !std::isfinite(json.get_double())) {
      packed.insert(packed.end(), {"number", std::to_string(json.get_double())});
    } else if (value.type() == Type::scalar) {
      packed.push_back("scalar");
      packed.push_back(json);
      const std::optional<std::string> name = label.trusted() ? as_name(json) : std::nullopt;
      if (name && is_one_address(*name)) names_.insert({*name, text::lower(*name)});
    } else if (value.type() == Type::opaque) {
      packed.insert(packed.end(), {"opaque", json, value.truthy()});
    } else {
      packed.push_back(value.type() == Type::array ? "array" : "object");
    }
    for (std::size_t i = 0; i < value.count(); ++i) {
      if (value.type() == Type::object) packed.emplace_back(value.key(i));
      packed.push_back(part(value.part(i)));
    }
    return packed;
  }

  std::size_t place_of(const OriginSet& set) {
    const auto [known, is_new] = set_places_.try_emplace(set.identity(), set, sets_.size());
    if (!is_new) return known->second.second;
    JsonArray& places = sets_.emplace_back(JsonArray()).get_array();
    for (const OriginPtr& origin : set.with(OriginSet::any)) {
      const auto [place, added] = origin_places_.try_emplace(origin->number, origins_.size());
      if (added) origins_.push_back(origin);
      places.push_back(place->second);
    }
    listed_ += places.size();
    return known->second.second;
  }

  [[nodiscard]] Json describe(const Origin& origin) const {
    if (origin.is_plan()) return nullptr;
    JsonArray addresses;
    const bool few_held = origin.addresses.size() < names_.size();
    for (const std::string& name : few_held ? origin.addresses : names_) {
      if ((few_held ? names_ : origin.addresses).contains(name)) addresses.emplace_back(name);
    }
    return JsonObject{{"name", origin.name},        {"pattern", origin.pattern},
                      {"trusted", origin.trusted},  {"readers", origin.readers.to_json()},
                      {"reader", origin.is_reader}, {"addresses", std::move(addresses)},
                      {"tool", origin.tool},        {"list", origin.list}};
  }

  Label whole_;
  std::vector<OriginPtr> origins_;
  std::unordered_map<std::uint64_t, std::size_t> origin_places_;
  std::unordered_map<const void*, std::pair<OriginSet, std::size_t>> set_places_;
  JsonArray sets_;
  std::size_t listed_ = 0;
  std::unordered_set<std::string> names_;
};

Value open_part(const JsonArray& part, const std::vector<OriginSet>& sets) {
  const Label label{sets.at(part.at(0).to_number<std::size_t>()),
                    sets.at(part.at(1).to_number<std::size_t>())};
  const Json& type = part.at(2);
  const auto inner = [&](std::size_t place) { return open_part(part.at(place).as_array(), sets); };
  // The label of a scalar is laid over it, since a computation may have picked it.
  if (type == "undefined") return Value().under(label);
  if (type == "scalar") return Value::scalar(part.at(first_held)).under(label);
  if (type == "number") return Value::scalar(std::stod(part.at(first_held).as_string().c_str())).under(label);
  if (type == "opaque") {
    return Value::opaque(part.at(first_held).as_string(), part.at(first_held + 1).as_bool(),
                         inner(first_held + 2), inner(first_held + 3))
        .under(label);
  }
  std::vector<std::string> keys;
  std::vector<Value> parts;
  for (std::size_t place = first_held; place < part.size(); ++place) {
    if (type == "object") keys.emplace_back(part[place++].as_string());
    parts.push_back(inner(place));
  }
  return type == "array" ? Value::array(std::move(parts), label)
                         : Value::object(std::move(keys), std::move(parts), label);
}

}  // namespace

JsonObject pack(const Value& value) { return Packer().run(value); }

JsonObject pack_none(Origins& origins) {
  return pack(Value().under({.choosers = origins.make_private("unfinished-turn")}));
}

Value unpack(const Json& packed, Origins& origins) {
  std::vector<OriginSet> each;
  std::unordered_map<std::uint64_t, std::uint64_t> lists;  // Their numbers were those of another process.
  for (const Json& saved : packed.at("origins").as_array()) {
    if (saved.is_null()) {
      each.push_back(origins.plan().content);
      continue;
    }
    const auto origin = origins.make({.name = std::string(saved.at("name").as_string()),
                                      .pattern = std::string(saved.at("pattern").as_string()),
                                      .trusted = saved.at("trusted").as_bool(),
                                      .readers = People::from_json(saved.at("readers")),
                                      .is_reader = saved.at("reader").as_bool(),
                                      .tool = std::string(saved.at("tool").as_string())});
    for (const Json& address : saved.at("addresses").as_array())
      origin->addresses.emplace(address.as_string());
    if (const auto list = saved.at("list").to_number<std::uint64_t>(); list != 0)
      origin->list = lists.try_emplace(list, origin->number).first->second;
    each.emplace_back(origin);
  }
  std::vector<OriginSet> sets;
  for (const Json& places : packed.at("sets").as_array()) {
    OriginSet& set = sets.emplace_back();
    for (const Json& place : places.as_array()) set = each.at(place.to_number<std::size_t>()) | set;
  }
  return open_part(packed.at("value").as_array(), sets);
}

}  // namespace coatcheck
