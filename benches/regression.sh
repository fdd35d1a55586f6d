#!/bin/bash
# Compares two release builds of the command by their instructions on the sample corpus, which repeat exactly on any load.
# It needs valgrind, and fails if a job takes over 5% more.
# usage: benches/regression.sh OLD_SEGUE NEW_SEGUE
set -euo pipefail
input=$(dirname "$0")/../examples/sample/phones.txt

count_instructions() {
    valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null "$@" 2>&1 >/dev/null |
        awk '/I +refs/ { gsub(",", "", $NF); print $NF }'
}

status=0
printf '| Options | Old | New | Ratio |\n|---|--:|--:|--:|\n'
for options in '--model auto' '--format json' '--model unigram' '--model bigram --learner dps' '--particles 10' \
    '--learner gibbs --sweeps 4' '--model colloc1 --learner blocked --sweeps 2'; do
    read -ra arguments <<<"$options"
    old=$(count_instructions "$1" segment "$input" "${arguments[@]}")
    new=$(count_instructions "$2" segment "$input" "${arguments[@]}")
    echo "| $options | $old | $new | $((100 * new / old))% |"
    [ $((100 * new)) -le $((105 * old)) ] || status=1
done
exit "$status"
