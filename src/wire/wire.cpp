#include "wire/wire.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace coatcheck {
namespace {

double special_number(const Json& name) {
  using Double = std::numeric_limits<double>;
  if (name == "NaN") return Double::quiet_NaN();
  if (name == "Infinity") return Double::infinity();
  if (name == "-Infinity") return -Double::infinity();
  if (name == "-0") return -0.0;
  throw Error("not a special number");
}

/// Starting the serialiser costs more than writing a short, plain name does.
bool is_plain(std::string_view text) {
  constexpr std::size_t longest = 64;
  return text.size() <= longest &&
         std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; });
}

}  // namespace

template <class Scalar>
void Wire::append(Scalar scalar, std::string& out) {
  std::array<char, 4096> buffer;
  for (serializer_.reset(scalar); !serializer_.done();) out += serializer_.read(buffer.data(), buffer.size());
}

void Wire::write_text(std::string_view text, std::string& out) {
  if (!is_plain(text)) return append(text, out);
  ((out += '"') += text) += '"';
}

void Wire::write_scalar(const Json& scalar, std::string& out) {
  if (scalar.is_string()) return write_text(scalar.get_string(), out);
  if (!scalar.is_int64()) return append(&scalar, out);
  out += std::to_string(scalar.get_int64());
}

void Wire::open_tag(std::string_view tag, std::string& out) {
  wrote_tags_ = true;
  out += R"({"$":)";
  append(tag, out);
  if (tag != "undefined") out += R"(,"v":)";
}

void Wire::write(const Value& value, std::string& out) {
  using Type = Value::Type;
  if (value.type() == Type::undefined || value.type() == Type::gone) {
    wrote_gone_ |= value.type() == Type::gone;
    open_tag("undefined", out);
  } else if (value.type() == Type::scalar) {
    const double* number = value.json().if_double();
    if (number == nullptr || std::isfinite(*number)) return write_scalar(value.json(), out);
    open_tag("number", out);
    out += std::isnan(*number) ? R"("NaN")" : *number > 0 ? R"("Infinity")" : R"("-Infinity")";
  } else {
    const auto* earlier = before_ != nullptr && before_->written_.contains(value.identity()) ? before_ : this;
    if (earlier == this && written_.try_emplace(value.identity(), objects()).second) {
      objects_.emplace_back(value);
      return write_object(value, out);
    }
    open_tag("ref", out);
    out += std::to_string(earlier->written_.at(value.identity()));
  }
  out += '}';
}

void Wire::write_object(const Value& value, std::string& out) {
  const bool opaque = value.type() == Value::Type::opaque;
  if (!opaque && !value.member("$")) return write_container(value, out);
  open_tag(opaque ? std::string_view(value.json().get_string()) : "object", out);
  opaque ? write(value.bare_part(0), out) : write_container(value, out);
  out += '}';
}

void Wire::write_container(const Value& value, std::string& out) {
  const bool is_array = value.type() == Value::Type::array;
  out += is_array ? '[' : '{';
  for (std::size_t i = 0; i < value.count(); ++i) {
    if (i > 0) out += ',';
    if (!is_array) write_text(value.key(i), out);
    if (!is_array) out += ':';
    write(value.bare_part(i), out);
  }
  out += is_array ? ']' : '}';
}

const Value& Wire::object(std::size_t number) const {
  return number < first_ ? before_->object(number) : objects_.at(number - first_).value();
}

Value Wire::read(const Json& json) {
  const Json* tag = json.is_object() ? json.get_object().if_contains("$") : nullptr;
  memory_ += tag != nullptr && *tag == "ref" ? sizeof(Value) : memory_per_part;
  if (json.is_string()) memory_ += json.get_string().size();
  if (!json.is_structured()) return Value::scalar(json);
  if (tag != nullptr && *tag == "undefined") return {};
  if (tag != nullptr && *tag == "number") return Value::scalar(special_number(json.at("v")));
  if (tag != nullptr && *tag == "ref") return object(json.at("v").to_number<std::size_t>());

  const std::size_t number = objects_.size();
  objects_.emplace_back();  // Empty until it is complete, so that nothing inside can refer to it.
  Value value = read_object(json, tag);
  objects_[number] = value;
  return value;
}

Value Wire::read_object(const Json& json, const Json* tag) {
  if (tag == nullptr || *tag == "object") return read_container(tag == nullptr ? json : json.at("v"));
  memory_ += measure(json.at("json")).memory();
  const Json* falsy = json.get_object().if_contains("falsy");
  return Value::opaque(tag->as_string(), falsy == nullptr || !falsy->as_bool(), read(json.at("v")),
                       Value::from_json(json.at("json")));
}

Value Wire::read_container(const Json& json) {
  std::vector<Value> parts;
  if (json.is_array()) {
    for (const Json& item : json.get_array()) parts.push_back(read(item));
    return Value::array(std::move(parts));
  }
  std::vector<std::string> keys;
  for (const auto& [key, member] : json.as_object()) {
    memory_ += keys.emplace_back(key).size();
    parts.push_back(read(member));
  }
  return Value::object(std::move(keys), std::move(parts));
}

}  // namespace coatcheck
