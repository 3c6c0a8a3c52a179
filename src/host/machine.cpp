#include "host/machine.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <regex>
#include <string_view>
#include <system_error>

#include "coatcheck/json.hpp"

namespace coatcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view zone_folder = "/usr/share/zoneinfo/";

/// Empty unless `file` is a compiled time zone.
std::string zone_data(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return "";
  std::string data(std::size_t{1} << 16, '\0');
  data.resize(std::ifstream(file).read(data.data(), std::ssize(data)).gcount());
  return data.starts_with("TZif") ? data : "";
}

/// In POSIX, "UTC+3" is three hours behind UTC, which nobody who writes it in a setting means.
bool reads_backwards(std::string_view name) {
  return name.size() > 3 && (boost::istarts_with(name, "UTC") || boost::istarts_with(name, "GMT")) &&
         (name[3] == '+' || name[3] == '-');
}

/// Whether `text` is TZ in the form that POSIX defines.
bool is_zone_rule(const std::string& text) {
  // Compiled once, since two threads that compile one race in the locale.
  static const std::regex pattern = [] {
    const std::string name = "([A-Za-z]{3,}|<[-+A-Za-z0-9]{3,}>)";
    const std::string offset = "[-+]?([01]?[0-9]|2[0-4])(:[0-5]?[0-9]){0,2}";
    const std::string change =
        R"(,(J?[0-9]{1,3}|M([1-9]|1[0-2])\.[1-5]\.[0-6])(/[-+]?[0-9]{1,3}(:[0-5]?[0-9]){0,2})?)";
    return std::regex(name + offset + "(" + name + "(" + offset + ")?((" + change + "){2})?)?");
  }();
  return text.size() < 200 && std::regex_match(text, pattern);
}

/// "Europe/Oslo" for that zone's file or a link to it. A copy of it goes by the name in /etc/timezone
/// if that fits, else by the rule with which it ends. Empty for any other file.
std::string zone_of_file(const fs::path& file) {
  constexpr std::string_view marker = "/zoneinfo/";
  std::error_code ignored;
  for (const fs::path& spelling : {file, fs::read_symlink(file, ignored), fs::canonical(file, ignored)}) {
    const std::string path = spelling.string();
    const auto at = path.rfind(marker);
    std::string name = at == std::string::npos ? "" : path.substr(at + marker.size());
    if (is_time_zone(name)) return name;
  }
  std::string data = zone_data(file);
  if (!data.ends_with('\n')) return "";
  std::string name;
  std::ifstream("/etc/timezone") >> name;
  if (zone_data(fs::path(zone_folder) / name) == data) return name;
  data.pop_back();
  return data.substr(data.rfind('\n') + 1);
}

/// The file that this code was loaded from. It is looked up on loading, because its name may be
/// relative to a working folder that the app leaves later.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): only if memory runs out while loading.
const fs::path this_module = [] {
  Dl_info info{};
  std::error_code ignored;
  const bool found = ::dladdr(&this_module, &info) != 0 && info.dli_fname != nullptr;
  // For a program this is argv[0], which says nothing reliable.
  const bool is_library = found && std::string_view(info.dli_fname).find(".so") != std::string_view::npos;
  return is_library ? fs::canonical(info.dli_fname, ignored) : fs::path();
}();

}  // namespace

std::string new_secret() {
  std::array<unsigned char, 32> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw Error("the system gives no random numbers");
  std::string digits;
  boost::algorithm::hex_lower(bytes, std::back_inserter(digits));
  return digits;
}

// The C library takes an unknown name for UTC without a word, so this looks where it would.
bool is_time_zone(const std::string& name) {
  if (name == "UTC") return true;
  const bool is_name =
      !name.starts_with('/') && name.find_first_of(std::string_view(".\0", 2)) == std::string::npos;
  return (is_name && !zone_data(fs::path(zone_folder) / name).empty()) ||
         (!reads_backwards(name) && is_zone_rule(name));
}

std::string machine_time_zone() {
  const char* variable = std::getenv("TZ");
  std::string name = variable != nullptr ? variable : "/etc/localtime";
  if (name.starts_with(':')) name.erase(0, 1);
  if (name.starts_with('/')) name = zone_of_file(name);
  if (name.starts_with("posix/")) name.erase(0, name.find('/') + 1);
  if (reads_backwards(name)) name = "<" + name.insert(3, ">");
  // "UTC" is the one name that needs no time zone database.
  return name.empty() || name == "Etc/UTC" || name == "UTC0" ? "UTC" : name;
}

fs::path find_worker() {
  std::error_code ignored;
  const fs::path library = this_module.parent_path();
  const fs::path program = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const fs::path& folder : {library, library.parent_path() / "bin", program}) {
    fs::path worker = folder / "coatcheck-worker";
    if (folder.is_absolute() && ::access(worker.c_str(), X_OK) == 0) return worker;
  }
  throw Error("cannot find the program coatcheck-worker in " + program.string() + " or beside the library");
}

}  // namespace coatcheck
