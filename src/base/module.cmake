# posix/ and windows/ implement the same headers.
if(WIN32)
  list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/base/posix/")
else()
  list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/base/windows/")
endif()
