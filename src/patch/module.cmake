find_package(Zycore REQUIRED) # a static Zydis needs it, but does not look for it
find_package(Zydis REQUIRED)
list(APPEND LIBRARY_LINKS Zydis::Zydis)
