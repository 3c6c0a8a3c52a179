# GitHub's dialect, to read answers as a viewer would.
set(extensions ${SOURCES}/cmarkgfm/third_party/cmark/extensions)
file(GLOB extension_files ${extensions}/*.c)
add_library(cmark_extensions STATIC EXCLUDE_FROM_ALL ${extension_files})
target_include_directories(cmark_extensions SYSTEM PUBLIC ${extensions})
target_link_libraries(cmark_extensions PUBLIC cmark)

coatcheck_test(answers SOURCES rendered_test.cpp LINKS coatcheck_url cmark_extensions)
