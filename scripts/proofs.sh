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

# fuzz FOLDER [SECONDS [TARGET]]
fuzz() {
  local folder=$1 seconds=${2:-600} targets target
  targets=${3:-$("$folder/aid_fuzz")}
  mkdir -p "$folder/corpus"
  cd "$folder/corpus" || return
  for target in $targets; do
    if ! "$folder/aid_fuzz" "$target" -max_total_time="$seconds" -timeout=20 2>"$target.log"; then
      tail -n 60 "$target.log" >&2
      echo "$target has failed. Its input is in $PWD" >&2
      return 1
    fi
    echo "$target: $(tail -n 1 "$target.log")"
  done
}
