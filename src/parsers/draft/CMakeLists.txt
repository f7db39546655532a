cairn_library(parsers_draft
  SOURCES declared.cpp defer.cpp draft.cpp inputs.cpp lower.cpp raise.cpp values.cpp
  DEPENDS cairn_parsers_common)
target_include_directories(cairn_parsers_draft PUBLIC ${PROJECT_SOURCE_DIR}/include)
