# shapes.sh [FLAG...]: builds shapes/ with the flags, exact and then light, and checks every count.
set -euo pipefail
inputs=$(dirname "$0")
for light in none all; do
  echo "light=$light $*" >&2
  weft-c++ -O2 -Werror "--weft-light=$light" "$@" "$inputs"/shapes/*.cpp -o "shapes-$light"
  bash "$inputs/calls.sh" "./shapes-$light" | diff "$inputs/shapes/calls.txt" -
done
