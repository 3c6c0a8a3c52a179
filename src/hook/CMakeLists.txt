coatcheck_layer(hook USES base url toml kernel guard)

# OpenCode's plugin is compiled in, so that `hook install` can write it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS opencode/plugin.ts)
file(READ opencode/plugin.ts plugin)
file(CONFIGURE OUTPUT opencode_plugin.inc CONTENT "R\"plugin(@plugin@)plugin\"" @ONLY)
target_include_directories(coatcheck_hook PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
