coatcheck_test(host SOURCES office.cpp conversation_test.cpp approvals_test.cpp LINKS coatcheck_host)
coatcheck_test(threads SOURCES office.cpp threads_test.cpp LINKS coatcheck_host)

# The linker routes the host's own system calls through faults.cpp, so the product needs no hooks.
coatcheck_test(crash SOURCES office.cpp faults.cpp crash_test.cpp LINKS coatcheck_host)
target_link_options(test_crash PRIVATE LINKER:--wrap=write,--wrap=sendmsg,--wrap=fsync,--wrap=fdatasync,--wrap=rename,--wrap=posix_spawn)

foreach(program test_host test_threads test_crash)
  add_dependencies(${program} coatcheck-worker)
endforeach()
