find_package(Zydis REQUIRED)
list(APPEND LIBRARY_LINKS Zydis::Zydis)
