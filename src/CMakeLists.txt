# One library for each folder. Includes point one way, in the order in which they appear here.
function(aid_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|registry)\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} ${ARGN})
endfunction()

aid_library(aid_base base
  PUBLIC fmt::fmt Boost::json Threads::Threads
  PRIVATE OpenSSL::Crypto spdlog::spdlog PkgConfig::utf8proc prometheus-cpp::core)
target_include_directories(aid_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

add_library(aid_contracts INTERFACE)
target_link_libraries(aid_contracts INTERFACE aid_base)

# Puts the text files of one of the project's folders into a library, as all_FOLDER_files().
function(aid_embed library folder extension)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.${extension})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${folder}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/${folder} -DEXTENSION=${extension}
            -DNAME=all_${folder}_files -DOUTPUT=${source} -P ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
    VERBATIM)
  target_sources(${library} PRIVATE ${source})
endfunction()

aid_library(aid_db db PUBLIC aid_base PRIVATE PkgConfig::libpq)
aid_embed(aid_db sql sql)

aid_library(aid_http http PUBLIC aid_base PRIVATE Boost::headers)
target_compile_definitions(aid_http PRIVATE BOOST_ASIO_NO_DEPRECATED)
aid_embed(aid_http web *)
aid_library(aid_jobs jobs PUBLIC aid_contracts aid_db)
aid_library(aid_tenants tenants PUBLIC aid_db)
aid_library(aid_documents documents PUBLIC aid_contracts aid_db)
aid_library(aid_metadata metadata PUBLIC aid_documents)
aid_library(aid_rules rules PUBLIC aid_metadata aid_tenants PRIVATE PkgConfig::re2)
aid_library(aid_webhooks webhooks PUBLIC aid_documents)
aid_library(aid_sandbox sandbox PUBLIC aid_base PRIVATE PkgConfig::libseccomp)

aid_library(aid_formats formats
  PUBLIC aid_sandbox BZip2::BZip2 OpenSSL::Crypto PkgConfig::parsers pugixml::pugixml)
target_compile_definitions(aid_formats PRIVATE POINTERHOLDER_TRANSITION=4)
set_source_files_properties(formats/archives/seven_zip.cpp
  PROPERTIES COMPILE_DEFINITIONS AID_SEVEN_ZIP="${AID_SEVEN_ZIP}")
# From C++20 on, Clang refuses the headers of qpdf 11.3.
set_source_files_properties(formats/pdf/pdf.cpp PROPERTIES COMPILE_OPTIONS -std=c++17)
aid_library(aid_readers extractor PUBLIC aid_formats PkgConfig::readers)

aid_library(aid_scan scan PUBLIC aid_contracts aid_sandbox)
aid_library(aid_consumers consumers PUBLIC aid_jobs aid_rules aid_scan aid_tenants aid_webhooks)

# Builds a program for a sandbox from the further arguments, and has `carrier` carry it.
function(aid_confined_program name library carrier)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${name}_image.cpp)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  add_custom_command(
    OUTPUT ${image}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DPROGRAM=$<TARGET_FILE:${name}> -DOUTPUT=${image}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed_program.cmake
    DEPENDS ${name} ${PROJECT_SOURCE_DIR}/cmake/embed_program.cmake
    VERBATIM)
  target_sources(${carrier} PRIVATE ${image})
endfunction()
aid_confined_program(aid_inspector aid_formats aid_scan inspector/main.cpp formats/registry.cpp)
aid_confined_program(aid_triage aid_formats aid_scan inspector/main.cpp formats/registry.cpp)
target_compile_definitions(aid_triage PRIVATE AID_TRIAGE)
aid_confined_program(aid_extractor aid_readers aid_consumers extractor/main.cpp)

aid_library(aid_reconcile reconcile PUBLIC aid_documents aid_jobs)
aid_library(aid_adapters adapters PUBLIC aid_contracts aid_db
  PRIVATE CURL::libcurl OpenSSL::Crypto pugixml::pugixml ZLIB::ZLIB)
aid_library(aid_api api PUBLIC aid_http aid_rules aid_webhooks)
aid_library(aid_console console PUBLIC aid_http aid_reconcile)
aid_library(aid_client client PUBLIC aid_adapters aid_documents PRIVATE CURL::libcurl)
aid_library(aid_cli cli
  PUBLIC aid_api aid_client aid_console aid_consumers
  PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
set_source_files_properties(cli/command_line.cpp
  PROPERTIES COMPILE_DEFINITIONS AID_VERSION="${PROJECT_VERSION}")

add_executable(aid cli/main.cpp)
target_link_libraries(aid PRIVATE aid_cli)
