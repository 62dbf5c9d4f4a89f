# What the scripts share: installing packages, building and timing. Source it from bash.

cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=${WEFT_BUILD_DIR:-build}
jobs=$(nproc)
llvm_versions=(22 21 20 19 18)

fail() {
  echo "${0##*/}: $1" >&2
  exit 2
}

# stage TITLE COMMAND...: runs the command and says how long it took.
stage() {
  local title=$1 start=$SECONDS
  shift
  echo "== $title"
  "$@"
  echo "== $title: $((SECONDS - start)) s"
}

# packages_for GROUP...: the groups are those of packages.txt, and `test`.
packages_for() {
  awk -v groups=" $* " '/^[^#]/ && index(groups, " " (NF > 1 ? $2 : "test") " ") { print $1 }' \
    scripts/packages.txt | sort -u
}

is_debian_12() {
  [[ -r /etc/os-release ]] && (. /etc/os-release && [[ $ID-${VERSION_ID-} == debian-12 ]])
}

is_installed() {
  grep -qx installed <<<"$(dpkg-query -Wf '${db:Status-Status}\n' "$1" 2>/dev/null)"
}

as_root() {
  ((EUID != 0)) || { "$@"; return; }
  command -v sudo >/dev/null || fail "there is no sudo; as root, run: $*"
  sudo "$@"
}

install_packages() {
  local package missing=()
  if ! is_debian_12; then
    echo "This is not Debian 12, so nothing will be installed. You need the equivalents of:"
    packages_for "$@" | xargs | fold -sw 100
    return
  fi
  for package in $(packages_for "$@"); do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || command -v sudo >/dev/null ||
    fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
  echo "Installing with apt-get: ${missing[*]}"
  if [[ ${missing[*]} == *:arm64* ]]; then
    echo "Adding arm64 to dpkg's architectures, for the cross-compiling tests."
    as_root dpkg --add-architecture arm64
  fi
  as_root apt-get update -qq
  if [[ ${missing[*]} == *-22* && -z $(apt-cache madison clang-22) ]]; then
    fail "apt finds no LLVM 22, which Debian 12 has in bookworm-security; add that suite to apt's sources"
  fi
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}"
}

# unpack_packages GROUP: puts the group's files in $build/downloads/GROUP, and changes nothing else.
unpack_packages() {
  local folder=$build/downloads/$1 packages archive
  is_debian_12 || { install_packages "$1"; return; }
  [[ -d $folder ]] && return
  mapfile -t packages < <(packages_for "$1")
  rm -rf "$folder.part" && mkdir -p "$folder.part"
  # apt's lists may be missing or stale.
  (cd "$folder.part" && { apt-get download -qq "${packages[@]}" 2>/dev/null ||
    { as_root apt-get update -qq && apt-get download -qq "${packages[@]}"; }; })
  for archive in "$folder.part"/*.deb; do
    dpkg -x "$archive" "$folder.part"
    rm "$archive"
  done
  mv "$folder.part" "$folder"
}

# download FOLDER PACKAGE...: installs packages of conda-forge in $build/downloads/FOLDER, once.
download() {
  local folder=$build/downloads/$1
  [[ -f $folder/.downloaded && $(<"$folder/.downloaded") == "${*:2}" ]] && return
  command -v micromamba >/dev/null || fail "this needs micromamba on the PATH, to download $1"
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$(realpath -m "$folder")" --override-channels \
    --channel conda-forge "${@:2}"
  echo "${*:2}" >"$folder/.downloaded"
}

# build_weft CMAKE_OPTION...: a folder that is configured already keeps its compiler.
build_weft() {
  local compiler
  compiler=$(type -P clang++-22 clang++ c++ | head -n 1 || true)
  CXX=${CXX:-$compiler} cmake -S . -B "$build" -G Ninja --log-level=WARNING "$@"
  cmake --build "$build" --parallel "$jobs"
}
