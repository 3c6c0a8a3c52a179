set(parser ${SOURCES}/tree_sitter/tree_sitter/core/lib)
set(grammar ${SOURCES}/tree_sitter_javascript/src)
add_library(tree_sitter STATIC ${parser}/src/lib.c ${grammar}/parser.c ${grammar}/scanner.c)
target_include_directories(tree_sitter SYSTEM PUBLIC ${parser}/include PRIVATE ${parser}/src ${grammar})
target_compile_definitions(tree_sitter PRIVATE _POSIX_C_SOURCE=200112L _DEFAULT_SOURCE TREE_SITTER_HIDE_SYMBOLS)
# The grammar defines one function with `()`, and the parser calls it as `(void)`.
target_compile_options(tree_sitter PRIVATE $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)

coatcheck_layer(plan USES base EXTERNAL tree_sitter)
