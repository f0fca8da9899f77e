# shellcheck shell=bash
# The checks that take longer than the tests, or need a build of their own.

# sanitized COMMAND...
# A report fails it even if the process that made it was restarted, and its test passed.
sanitized() {
  local reports status=0
  reports=$(mktemp -d)
  # Some tests run the program as another user.
  chmod 1733 "$reports"
  # GCC's UBSan keeps to standard error, so it aborts, and ASan reports that.
  ASAN_OPTIONS="log_path=$reports/address:handle_abort=1:verify_asan_link_order=0" \
    UBSAN_OPTIONS="log_path=$reports/address:abort_on_error=1" \
    TSAN_OPTIONS="log_path=$reports/thread" \
    "$@" || status=$?
  if [[ -n $(ls -A "$reports") ]]; then
    head -n 60 "$reports"/* >&2
    echo "The sanitizers' reports are in $reports" >&2
    return 1
  fi
  rmdir "$reports"
  return "$status"
}

# fuzz_one FOLDER SECONDS TARGET
fuzz_one() {
  local folder=$1 seconds=$2 target=$3 leaks=1
  cd "$folder/corpus" || return
  # libgsf leaks the entries of a damaged directory, which is harmless in a child that reads one file.
  [[ $target != office && $target != formats ]] || leaks=0
  # A decoder that asks for more memory than a confined child has is refused, as it is there.
  if ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=512:detect_leaks=$leaks \
    "$folder/aid_fuzz" "$target" -max_total_time="$seconds" -timeout=20 -close_fd_mask=2 \
    -detect_leaks="$leaks" -artifact_prefix="$target-" &>"$target.log"; then
    echo "$target: $(tail -n 1 "$target.log")"
  else
    tail -n 60 "$target.log" >&2
    echo "$target has failed. Its input is in $PWD, under a name that starts with $target-" >&2
    return 1
  fi
}

# fuzz FOLDER [SECONDS [TARGET...]]
# One target runs on each core, and goes on from the corpus that its last run left. A finding does
# not stop the others.
fuzz() {
  local folder=$1 seconds=${2:-600} targets=${*:3}
  mkdir -p "$folder/corpus"
  export -f fuzz_one
  xargs -n 1 -P "$(nproc)" bash -c 'fuzz_one "$@"' fuzz "$folder" "$seconds" \
    <<<"${targets:-$("$folder/aid_fuzz")}"
}
