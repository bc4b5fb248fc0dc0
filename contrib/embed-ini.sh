#!/bin/sh
# Prints C source that embeds the given files of ini/, as src/config/builtin.h declares them.
set -eu

echo '#include "config/builtin.h"'
index=0
for file in "$@"; do
    echo "static const unsigned char file${index}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done
echo 'const builtin_file builtin_files[] = {'
index=0
for file in "$@"; do
    echo "{\"${file#ini/}\", file$index, sizeof file$index - 1},"
    index=$((index + 1))
done
echo '{0}};'
