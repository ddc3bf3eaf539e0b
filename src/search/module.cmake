# A checkpoint says which release wrote it.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/beam/resume.c
                            PROPERTIES COMPILE_DEFINITIONS FRAMESHAVE_VERSION="${PROJECT_VERSION}")
