# Turns the operator tables in the folder TABLES into OUTPUT/include/aclnnop/*.h and
# OUTPUT/entries.cpp. CONTRIBUTING.md describes a table.

cmake_minimum_required(VERSION 3.25)

set(pointer_kinds Tensor TensorList Scalar ScalarList IntArray FloatArray BoolArray)
set(phase_two "void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream")

# Gives one parameter's C declaration, its nn::Parameter, and its nn::Argument.
function(read_parameter text)
  set(trait "")
  if(text MATCHES "^(.+) @(factor|part|picked)$")
    set(text "${CMAKE_MATCH_1}")
    set(trait ", .${CMAKE_MATCH_2} = true")
  endif()
  if(NOT text MATCHES "^((out|inout|key|live) )?([A-Za-z0-9_]+)(<([a-z0-9_|]+)>)?(\\??) ([A-Za-z0-9_]+)$")
    message(FATAL_ERROR "${table}: cannot read the parameter '${text}' of ${name}")
  endif()
  set(role "${CMAKE_MATCH_2}")
  set(type "${CMAKE_MATCH_3}")
  set(types "${CMAKE_MATCH_5}")
  set(optional "${CMAKE_MATCH_6}")
  set(variable "${CMAKE_MATCH_7}")

  set(c_type ${type})
  set(argument "{.pointer = ${variable}}")
  if(type IN_LIST pointer_kinds)
    set(kind ${type})
    set(c_type "const acl${type}*")
  elseif(type STREQUAL "String")
    set(kind String)
    set(c_type "const char*")
  elseif(type MATCHES "^(float|double)$")
    set(kind Real)
    set(argument "{.real = ${variable}}")
  elseif(type MATCHES "^(u?int(8|16|32|64)_t|int|bool|aclDataType)$")
    set(kind Integer)
    if(type STREQUAL "aclDataType")
      set(kind DataType)
    endif()
    set(argument "{.integer = static_cast<int64_t>(${variable})}")
  else()
    message(FATAL_ERROR "${table}: ${name} has a parameter of the unknown type ${type}")
  endif()

  set(fields ".name = \"${variable}\", .kind = Kind::k${kind}, .types = \"${types}\"")
  if(optional)
    string(APPEND fields ", .optional = true")
  endif()
  if(role)
    string(APPEND fields ", .${role} = true")
  endif()
  set(declared "${declared}${c_type} ${variable}, " PARENT_SCOPE)
  set(parameters "${parameters}      {${fields}${trait}},\n" PARENT_SCOPE)
  set(arguments "${arguments}${argument}, " PARENT_SCOPE)
endfunction()

# Gives the `declarations` of an operator's two phases, and appends their code to `entries`.
function(read_operator name list definition)
  string(REPLACE ", " ";" list "${list}")
  foreach(parameter IN LISTS list)
    read_parameter("${parameter}")
  endforeach()
  if(NOT name MATCHES "^acl")
    set(name aclnn${name})
  endif()
  set(one "aclnnStatus ${name}GetWorkspaceSize(${declared}uint64_t* workspaceSize, aclOpExecutor** executor)")
  set(two "aclnnStatus ${name}(${phase_two})")
  set(declarations "${one};\n${two};\n\n" PARENT_SCOPE)
  set(entries "${entries}
${one} {
  static constexpr Parameter kParameters[] = {
${parameters}  };
  static constexpr Signature kSignature{\"${name}\", kParameters, \"${definition}\", cairn::opapi::find_definition};
  const Argument given[] = {${arguments}};
  return plan_call(kSignature, given, workspaceSize, executor);
}

${two} {
  return launch_call(__func__, workspace, workspaceSize, executor, stream);
}
" PARENT_SCOPE)
endfunction()

file(GLOB tables ${TABLES}/*.ops)
foreach(table IN LISTS tables)
  get_filename_component(family ${table} NAME_WE)
  string(APPEND family_declarations "Definitions ${family}_definitions();\n")
  string(APPEND families "${family}_definitions(), ")

  file(READ ${table} text)
  string(REGEX REPLACE " *#[^\n]*" "" text "${text}")
  string(REGEX REPLACE "\n +" " " text "${text}")
  string(REGEX MATCHALL "[^\n]+" lines "${text}")
  foreach(line IN LISTS lines)
    set(declarations "")
    if(line MATCHES "^acl(nn)?_[a-z0-9_]+\\.h( aclnn_[a-z0-9_]+\\.h)*$")
      string(REPLACE " " ";" current "${line}")
      list(APPEND headers ${current})
    elseif(line MATCHES "^plain (.+)$")
      set(declarations "aclnnStatus aclnn${CMAKE_MATCH_1};\n\n")
    elseif(line MATCHES "^([A-Za-z0-9]+)\\( ?(.+)\\)$")
      read_operator(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" ${CMAKE_MATCH_1})
    elseif(line MATCHES "^([A-Za-z0-9]+)\\( ?(.+)\\) = ([A-Za-z0-9]+)$")
      read_operator(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" ${CMAKE_MATCH_3})
    else()
      message(FATAL_ERROR "${table}: cannot read the line '${line}'")
    endif()
    foreach(header IN LISTS current)
      string(APPEND text_of_${header} "${declarations}")
    endforeach()
  endforeach()
endforeach()

list(REMOVE_DUPLICATES headers)
file(GLOB stale RELATIVE ${OUTPUT}/include/aclnnop ${OUTPUT}/include/aclnnop/*)
list(REMOVE_ITEM stale ${headers})
foreach(header IN LISTS stale)
  file(REMOVE ${OUTPUT}/include/aclnnop/${header})
endforeach()
foreach(header IN LISTS headers)
  string(MAKE_C_IDENTIFIER "CAIRN_ACLNNOP_${header}_" guard)
  string(TOUPPER ${guard} guard)
  string(APPEND includes "#include \"aclnnop/${header}\"\n")
  # CONFIGURE leaves an unchanged file alone, so that nothing is compiled again for it.
  file(CONFIGURE OUTPUT ${OUTPUT}/include/aclnnop/${header} @ONLY CONTENT
"/* Generated from Cairn's operator tables. */
#ifndef ${guard}
#define ${guard}

#include \"aclnn/aclnn_base.h\"

#ifdef __cplusplus
extern \"C\" {
#endif

${text_of_${header}}#ifdef __cplusplus
}
#endif

#endif
")
endforeach()

file(WRITE ${OUTPUT}/entries.cpp "// Generated from the operator tables.

${includes}#include \"api/opapi/families.h\"

using namespace cairn::nn;

namespace cairn::opapi {

${family_declarations}
std::vector<Definitions> all_families() { return {${families}}; }

}  // namespace cairn::opapi
${entries}")
