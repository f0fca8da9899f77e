# Writes OUTPUT, a source file that holds the executable PROGRAM as NAME_image.
#
# Parsers are programs of their own, so that no process with a credential loads them. They are
# carried inside `aid`, which so stays one file and can never meet another version of them.
file(SHA256 "${PROGRAM}" digest)
file(WRITE "${OUTPUT}" "// Generated. The digest in it tells ccache when the program has changed.
asm(R\"(
  .pushsection .rodata
  .global ${NAME}_image, ${NAME}_image_size
  .ascii \"${digest}\"
${NAME}_image:
  .incbin \"${PROGRAM}\"
1:
  .balign 8
${NAME}_image_size:
  .quad 1b - ${NAME}_image
  .popsection
)\");
")
