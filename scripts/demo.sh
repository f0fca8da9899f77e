# shellcheck shell=bash
# `./dev up`: starts `aid local` and shows a harmless file and the EICAR test string going through.

# Reversed, or antivirus products would flag this script.
eicar() {
  # shellcheck disable=SC2016
  jq -rjn '$text | explode | reverse | implode' \
    --arg text '*H+H$!ELIF-TSET-SURIVITNA-DRADNATS-RACIE$}7)CC7)^P(45XZP\4[PA@%P!O5X'
}

# The key goes through a descriptor, where other users of this machine cannot see it.
ask() {
  curl --disable --silent --show-error --noproxy '*' \
    --header @<(echo "Authorization: Bearer $demo_key") "${@:2}" "$demo_url$1"
}

# show_outcome NAME CONTENT EXPECTED_STATUS EXPECTED_HTTP_STATUS
show_outcome() {
  local version status reply download
  version=$(printf '%s' "$2" | ask "/v1/documents?name=$1&wait=60" --data-binary @-)
  status=$(jq -r '.security_status // .detail' <<<"$version")
  reply=$(ask "/v1/versions/$(jq -r .version_id <<<"$version")/content" --write-out '%{http_code}')
  case ${reply: -3} in
    200) [[ ${reply%???} == "$2" ]] && download='200, the same bytes' || download='other bytes' ;;
    *) download="${reply: -3}, refused" ;;
  esac
  printf '  %-10s  %-9s  download: %s\n' "$1" "$status" "$download"
  demo_engine=$(jq -r .scan.engine <<<"$version")
  [[ $status == "$3" && $download == "$4"* ]]
}

has_clamd() {
  PATH=$PATH:/usr/sbin command -v clamd >/dev/null
}

has_signatures() {
  compgen -G '/var/lib/clamav/daily.c[lv]d' >/dev/null
}

# Prints the scanner to use, or nothing if the flags or the environment have chosen one.
default_scanner() {
  local word
  for word in "$@"; do
    case ${word%%=*} in
      --scanner | --clamd-address | --clamd-signatures) return ;;
      --icap-url) AID_ICAP_URL=given ;;
    esac
  done
  if [[ -n ${AID_SCAN_ENGINE:-}${AID_CLAMD_ADDRESS:-}${AID_CLAMD_SIGNATURES:-} ]]; then
    return
  elif [[ -n ${AID_ICAP_URL:-} ]]; then
    echo icap
  elif has_clamd && has_signatures; then
    echo clamd
  else
    echo development
  fi
}

describe_protection() {
  local remedy='sudo apt-get install clamav-daemon clamav-freshclam'
  if [[ $demo_engine != development ]]; then
    echo "Files are scanned by $demo_engine."
    return
  fi
  echo 'NO MALWARE PROTECTION: the development engine detects only the EICAR test string.'
  if has_clamd && has_signatures; then
    printf 'For real protection:\n\n  ./dev up --scanner clamd\n'
    return
  fi
  has_clamd && remedy='sudo freshclam'
  printf 'For real protection, let this fetch the signatures, and run ./dev up again:\n\n  %s\n' \
    "$remedy"
}

stop_stack() {
  trap '' INT TERM
  kill -TERM "$demo_stack" 2>/dev/null || true
  wait "$demo_stack" || true
}

# demo PROGRAM [--once] [FLAGS OF aid local...]
demo() {
  local program=$1 once=false data_dir=aid-data flags=() previous=''
  local word description output ready scanner
  for word in "${@:2}"; do
    case $word in
      --once) once=true && continue ;;
      --help | -h) exec "$program" local --help ;;
      --data-dir=*) data_dir=${word#*=} ;;
    esac
    [[ $previous == --data-dir ]] && data_dir=$word
    flags+=("$word")
    previous=$word
  done

  scanner=$(default_scanner "${flags[@]}")
  # Its first line of output says that it is ready. If it fails, it has said why on stderr.
  exec {output}< <(exec "$program" local ${scanner:+--scanner "$scanner"} "${flags[@]}")
  demo_stack=$!
  trap stop_stack EXIT
  trap 'exit 0' INT TERM
  if ! read -r -u "$output" ready; then
    wait "$demo_stack"
    return 1
  fi

  description=$(realpath "$data_dir/local.json")
  demo_url=$(jq -r .url "$description")
  demo_key=$(jq -r .api_key "$description")
  # A new workspace has it off, and the page's search and thumbnails need it.
  if [[ $(ask '/v1/documents?limit=1' | jq '.items | length') == 0 ]]; then
    ask /v1/workspace --request PATCH --data '{"extract_text": true}' >/dev/null
  fi
  printf '\nTwo files, from upload to download:\n\n'
  show_outcome hello.txt 'Hello from AID.' clean 200
  show_outcome eicar.txt "$(eicar)" malicious 403
  cat <<TEXT

$(describe_protection)

Drop files of your own here:

  $(jq -r .page_url "$description")

See what operators see:

  $(jq -r .console_url "$description")

Or send one with curl:

  KEY=\$(jq -r .api_key $(printf '%q' "$description"))
  curl -H "Authorization: Bearer \$KEY" -F file=@README.md '$demo_url/v1/documents?wait=30'

TEXT
  if ! $once; then
    echo "$ready"
    wait "$demo_stack"
  fi
}
