#include <algorithm>
#include <array>
#include <cmath>

#include "wire/wire.hpp"

namespace coatcheck {
namespace {

/// Starting the serialiser costs more than writing a short, plain name does.
bool is_plain(std::string_view text) {
  constexpr std::size_t longest = 64;
  return text.size() <= longest &&
         std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; });
}

}  // namespace

template <class Scalar>
void Wire::append(Scalar scalar, Pen& out) {
  std::array<char, 4096> buffer;
  for (serializer_.reset(scalar); !serializer_.done();) out += serializer_.read(buffer.data(), buffer.size());
}

void Wire::write_text(std::string_view text, Pen& out) {
  if (!is_plain(text)) return append(text, out);
  ((out += '"') += text) += '"';
}

void Wire::write_scalar(const Json& scalar, Pen& out) {
  if (scalar.is_string()) return write_text(scalar.get_string(), out);
  if (!scalar.is_int64()) return append(&scalar, out);
  out.number(scalar.get_int64());
}

void Wire::open_tag(std::string_view tag, Pen& out) {
  wrote_tags_ = true;
  out += R"({"$":)";
  append(tag, out);
  if (tag != "undefined") out += R"(,"v":)";
}

void Wire::write(const Value& value, Pen& out) {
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

void Wire::write_object(const Value& value, Pen& out) {
  const bool opaque = value.type() == Value::Type::opaque;
  if (!opaque && !value.member("$")) return write_container(value, out);
  open_tag(opaque ? std::string_view(value.json().get_string()) : "object", out);
  opaque ? write(value.bare_part(0), out) : write_container(value, out);
  out += '}';
}

void Wire::write_container(const Value& value, Pen& out) {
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

}  // namespace coatcheck
