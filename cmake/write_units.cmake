# Writes a systemd unit and a user into OUTPUT for each process that the program LIST_SERVICES names,
# from the templates in TEMPLATES.
execute_process(COMMAND ${LIST_SERVICES} OUTPUT_VARIABLE lines OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" lines "${lines}")

set(at @)
set(services "")
set(users "g aid-blobs\n")
set(blob_writers "")
file(REMOVE_RECURSE ${OUTPUT}/units)

foreach(line IN LISTS lines)
  string(REPLACE "|" ";" fields "${line}")
  list(POP_FRONT fields unit login blobs metrics_port command)
  if(metrics_port EQUAL 0 OR DEFINED unit_on_${metrics_port})
    message(FATAL_ERROR "aid-${unit} needs a metrics_port of its own, and has ${metrics_port}")
  endif()
  set(unit_on_${metrics_port} ${unit})

  list(APPEND services aid-${unit}.service)
  string(APPEND users "u aid-${unit} - \"AID ${unit}\"\n")
  if(NOT blobs STREQUAL "none")
    string(APPEND users "m aid-${unit} aid-blobs\n")
  endif()
  set(writable "")
  if(blobs STREQUAL "write")
    set(writable -/var/lib/aid/blobs)
    # The API owns the folder.
    if(NOT unit STREQUAL "api")
      string(APPEND blob_writers "default:user:aid-${unit}:rwx,")
    endif()
  endif()
  set(other_processes invisible)
  if(command MATCHES "^(worker|scan-server)")
    set(other_processes default)
  endif()
  if(login STREQUAL "-")
    set(login ${unit})
    # For the socket of the clamd proxy.
    set(own_lines "RuntimeDirectory=aid")
  else()
    string(JOIN "\n" own_lines "LoadCredential=database-url:/etc/aid/credentials/${login}.url"
                               "Environment=AID_DATABASE_URL_FILE=%d/database-url")
  endif()
  configure_file(${TEMPLATES}/aid.service.in ${OUTPUT}/units/aid-${unit}.service @ONLY)
endforeach()

list(JOIN services "\nWants=" services)
configure_file(${TEMPLATES}/aid.target.in ${OUTPUT}/units/aid.target @ONLY)
configure_file(${TEMPLATES}/tmpfiles.conf.in ${OUTPUT}/tmpfiles.conf @ONLY)
file(WRITE ${OUTPUT}/sysusers.conf "${users}")
