#!/bin/sh
# Checks that a folder of src/ includes only from itself and the folders before it, and that
# curses and inih stay in their own folders.
set -eu
cd "$(dirname "$0")/../src"

layers='base wire link profile model history agent session relay gateway bot console tui cli'
status=0

report() {
    if [ -n "$2" ]; then
        printf '%s:\n%s\n' "$1" "$2" >&2
        status=1
    fi
}

allowed=peertop
for layer in $layers; do
    [ -d "$layer" ] || continue
    own="$allowed|$layer"
    report "$layer/ includes from a folder that it may not" \
        "$(grep -rn '^#include "' "$layer" | grep -vE "#include \"($own)/" || true)"
    # Everything else reaches the agent as a game would, through its public header.
    [ "$layer" = agent ] || allowed=$own
done
for folder in */; do
    case " $layers " in
    *" ${folder%/} "*) ;;
    *) report "a folder with no place in the order" "$folder" ;;
    esac
done
report "curses outside tui/" "$(grep -rlE '^#include <.*curses\.h>' . | grep -v '^./tui/' || true)"
report "inih outside profile/" "$(grep -rl '^#include <ini\.h>' . | grep -v '^./profile/' || true)"
exit $status
