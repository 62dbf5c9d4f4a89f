#!/usr/bin/env bash
# fetch.sh PACKAGE: unpacks a Debian 12 source package as ./PACKAGE, from the mirror that this
# machine's apt uses. It needs no root and no deb-src line, since apt keeps its lists in ./apt.
set -euo pipefail
package=$1

mkdir -p apt/lists/partial
apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) bookworm main' \
  'Release: bookworm' 'Component: main' 'Created-By: Packages' | sed -n 1p >apt/sources.list
if [[ ! -s apt/sources.list ]]; then
  echo "apt has no source for Debian 12 (bookworm main), so $package cannot be fetched" >&2
  exit 2
fi

apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt")
"${apt[@]}" update --error-on=any
(cd apt && "${apt[@]}" source "$package")
mv apt/"$package"-*/ "$package"
