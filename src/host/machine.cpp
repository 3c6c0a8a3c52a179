#include "host/machine.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <cstdlib>
#include <iterator>
#include <string_view>
#include <system_error>

#include "coatcheck/json.hpp"
#include "host/files.hpp"

namespace coatcheck {
namespace {

namespace fs = std::filesystem;

/// "Europe/Oslo" for "/usr/share/zoneinfo/Europe/Oslo" or a link to it; empty for any other file.
std::string zone_of_file(const fs::path& file) {
  constexpr std::string_view marker = "/zoneinfo/";
  std::error_code ignored;
  for (const std::string& path : {file.string(), fs::read_symlink(file, ignored).string()}) {
    if (const auto at = path.rfind(marker); at != std::string::npos) return path.substr(at + marker.size());
  }
  return "";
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

std::string machine_time_zone() {
  const char* variable = std::getenv("TZ");
  std::string name = variable != nullptr ? variable : "/etc/localtime";
  if (name.starts_with(':')) name.erase(0, 1);
  if (name.starts_with('/')) {
    name = zone_of_file(name);
    if (name.empty()) name = read_if_present("/etc/timezone").value_or("");
    name = name.substr(0, name.find('\n'));
  }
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
