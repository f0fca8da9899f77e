# Writes OUTPUT, a source file that holds the executable PROGRAM.
#
# The inspector is a program of its own, so that no other process loads its parsers. It is carried
# inside `aid`, which so stays one file and can never meet another version of it.
file(SHA256 "${PROGRAM}" digest)
file(WRITE "${OUTPUT}" "// Generated. The digest in it tells ccache when the program has changed.
asm(R\"(
  .pushsection .rodata
  .global aid_inspector_image, aid_inspector_image_size
  .ascii \"${digest}\"
aid_inspector_image:
  .incbin \"${PROGRAM}\"
1:
  .balign 8
aid_inspector_image_size:
  .quad 1b - aid_inspector_image
  .popsection
)\");
")
