#include "values.hpp"

#include <cmath>
#include <cstdint>
#include <exception>

namespace coatcheck::python {
namespace {

/// As deep as `parse_json` reads. The core applies the configured limit, which is lower.
constexpr std::size_t max_depth = 1'000;

nb::object owned(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

nb::object from_values_module(const char* name) {
  return nb::module_::import_("coatcheck._values").attr(name);
}

/// Calls `use` with the UTF-8 of a `str`, which it must not keep.
template <typename Use>
auto with_text(nb::handle text, Use use) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (data != nullptr) return use(std::string_view(data, static_cast<std::size_t>(size)));
  if (PyErr_ExceptionMatches(PyExc_UnicodeEncodeError) == 0) throw nb::python_error();
  PyErr_Clear();
  const nb::bytes mended(from_values_module("mended")(text));
  return use(std::string_view(mended.c_str(), mended.size()));
}

class Converter {
 public:
  explicit Converter(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  Json convert(nb::handle value, std::size_t depth) {
    if (depth > max_depth) throw OverLimit("a value holds itself, or is nested past the limit value_depth");
    spend(1);
    PyObject* const object = value.ptr();
    if (value.is_none()) return nullptr;
    if (PyUnicode_Check(object)) return with_text(value, [&](std::string_view text) { return string(text); });
    if (PyBool_Check(object)) return object == Py_True;
    if (PyLong_Check(object)) return integer(object);
    if (PyFloat_Check(object)) return number(PyFloat_AsDouble(object));
    if (PyDict_CheckExact(object)) return members(value, depth);
    if (PyList_Check(object) || PyTuple_Check(object)) return elements(value, depth);
    return convert(from_values_module("plain")(value), depth + 1);
  }

 private:
  void spend(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > max_bytes_) {
      throw OverLimit("a value is larger than " + std::to_string(max_bytes_) +
                      " bytes (the limit value_bytes)");
    }
  }

  Json string(std::string_view text) {
    spend(text.size());
    return Json(boost::json::string_view(text));
  }

  static Json integer(PyObject* object) {
    int overflow = 0;
    const std::int64_t whole = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow != 0) throw Error("an integer does not fit in 64 bits: pass it as a string");
    return whole;
  }

  static Json number(double value) {
    if (!std::isfinite(value)) throw Error("NaN and infinity have no JSON form: pass None in their place");
    return value;
  }

  // Both loops hold their own references, since `plain` runs code that may change the container.
  Json elements(nb::handle sequence, std::size_t depth) {
    JsonArray array;
    array.reserve(static_cast<std::size_t>(PySequence_Fast_GET_SIZE(sequence.ptr())));
    for (Py_ssize_t index = 0; index < PySequence_Fast_GET_SIZE(sequence.ptr()); ++index) {
      array.push_back(convert(nb::borrow(PySequence_Fast_GET_ITEM(sequence.ptr(), index)), depth + 1));
    }
    return array;
  }

  Json members(nb::handle dictionary, std::size_t depth) {
    JsonObject object;
    object.reserve(static_cast<std::size_t>(PyDict_Size(dictionary.ptr())));
    PyObject* key = nullptr;
    PyObject* member = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(dictionary.ptr(), &position, &key, &member) != 0;) {
      nb::object name = nb::borrow(key);
      Json converted = convert(nb::borrow(member), depth + 1);
      if (!PyUnicode_Check(name.ptr())) name = from_values_module("plain_key")(name);
      with_text(name, [&](std::string_view text) {
        spend(text.size());
        if (!object.emplace(text, std::move(converted)).second) {
          throw Error("two keys of a dict are the same as JSON text");
        }
      });
    }
    return object;
  }

  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
};

}  // namespace

Json from_python(nb::handle value, std::size_t max_bytes) { return Converter(max_bytes).convert(value, 0); }

std::string text_of(nb::handle text) {
  if (!PyUnicode_Check(text.ptr())) {
    throw Error(std::string("expected a str, not ") + nb::inst_name(text).c_str());
  }
  return with_text(text, [](std::string_view view) { return std::string(view); });
}

nb::object to_str(std::string_view text) {
  return owned(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

nb::object to_python(const JsonObject& object) {
  nb::dict dictionary;
  for (const auto& [key, member] : object) dictionary[to_str(key)] = to_python(member);
  return dictionary;
}

nb::object to_python(const Json& value) {
  using boost::json::kind;
  switch (value.kind()) {
    case kind::null:
      return nb::none();
    case kind::bool_:
      return nb::bool_(value.get_bool());
    case kind::int64:
      return nb::int_(value.get_int64());
    case kind::uint64:
      return nb::int_(value.get_uint64());
    case kind::double_:
      return nb::float_(value.get_double());
    case kind::string:
      return to_str(value.get_string());
    case kind::object:
      return to_python(value.get_object());
    case kind::array:
      break;
  }
  nb::list list;
  for (const Json& element : value.get_array()) list.append(to_python(element));
  return list;
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const TooDeep& error) {
      PyErr_SetObject(from_values_module("OverLimit").ptr(), to_str(error.what()).ptr());
    } catch (const Error& error) {
      PyErr_SetObject(from_values_module("Error").ptr(), to_str(error.what()).ptr());
    }
  });
}

}  // namespace coatcheck::python
