#!/usr/bin/env bash
# Shows that input past a limit is refused quickly, and that cost grows in step with the input. It prints the tables of
# docs/limits.md, and fails if either does not hold. Every run is under a cap on memory and on time.
#
# usage: benches/scaling.sh [refusals|growth]
# $SEGUE is the command to measure, by default a release build. Growth needs the corpora, at $SEGUE_SHARED.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if [ -z "${SEGUE:-}" ]; then
    cargo build --quiet --release --manifest-path "$root/Cargo.toml" -p segue-cli
    SEGUE=${CARGO_TARGET_DIR:-$root/target}/release/segue
fi
segue=$(realpath "$SEGUE")
corpora=$(realpath -m "${SEGUE_SHARED:-$root/../shared}/corpora")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

memory_kib=$((2 << 20))
most_seconds=600
# In seconds of CPU time.
slowest_refusal=2
# How many times as much ten times the input may cost. Linear growth gives 10, and quadratic 100.
steepest_growth=20
# Shorter runs than this, in seconds, are mostly start-up and clock ticks, so no ratio is taken from them.
shortest_timed=0.015
status=0

fail() {
    echo "scaling.sh: $*" >&2
    status=1
}

holds() { awk "BEGIN { exit !($1) }"; }

# Runs segue under the caps. Sets `seconds` to its user CPU time and `code` to its exit status.
measure() {
    local TIMEFORMAT=%3U
    code=0
    seconds=$({ ulimit -v $memory_kib && time timeout $most_seconds "$segue" "$@" >/dev/null 2>message; } 2>&1) || code=$?
}

# usage: refused DESCRIPTION PART-OF-THE-MESSAGE ARGUMENTS...
refused() {
    measure "${@:3}"
    echo "| $1 | $seconds |"
    if [ "$code" != 1 ] || ! grep -qF -- "$2" message; then fail "$1: status $code: $(head -c 300 message)"; fi
    holds "$seconds <= $slowest_refusal" || fail "$1: the refusal took $seconds s"
}

# usage: repeated COUNT FORMAT, where the format is given each number from 0, and twice the next one
repeated() { awk -v count="$1" -v format="$2" 'BEGIN { for (i = 0; i < count; i++) printf format, i, i + 1, i + 1 }'; }

refused_grammar() { refused "$1" "$2" segment --category N0 --grammar <(echo '1 1 S --> N0' && cat) /dev/null; }

refusals() {
    printf '| Input past a limit | Seconds |\n|---|--:|\n'
    refused '`--final`: a line that never ends' '16 MiB' segment --final < <(yes a | tr '\n' ' ')
    refused '`unigram`: a CTM recording that never ends' 'over the limit' segment --model unigram --input-format ctm < <(yes 'r 1 0.0 0.1 aaaaaaa')
    refused 'A CTM time of 5 × 10⁹ s' '4e9' segment --input-format ctm <<<'r 1 5e9 0.1 a'
    refused '`unigram`: an utterance of 2,000,000 symbols' 'over the limit' segment --model unigram < <(repeated 2000000 'a ')
    refused '70,000 distinct symbols' '65' segment --model unigram < <(repeated 70000 's%d a\n')
    refused 'A memory limit of 1K' 'too low' segment --memory-limit 1K /dev/null
    refused '1,000,001 particles' 'out of range' segment --particles 1000001 /dev/null
    refused 'A snapshot that never ends' 'not a Segue snapshot' segment --load /dev/zero /dev/null
    refused 'A morph model that never ends' 'not a Segue morph model' morph --load /dev/zero /dev/null
    refused_grammar '100,000 nonterminals' '1024 nonterminals' < <(repeated 100000 '1 1 N%d --> a N%d\n')
    refused_grammar '65 adapted nonterminals' '64 adapted' < <(repeated 65 'N%d --> a\n' && repeated 65 '1 1 S --> N%d\n')
    refused_grammar 'Adaptors nested 20 deep' '16 deep' < <(repeated 20 'N%d --> N%d\n')
    refused_grammar 'A grammar that unfolds to 2⁶⁰ states' 'too large' < <(repeated 60 '1 1 N%d --> N%d N%d\n')
    refused_grammar 'A grammar of 1,000,000 rules' 'too large' < <(seq 1000000 | sed 's/./ &/g; s/^/1 1 N0 -->/')
    refused '`explain -n 1000`: 60,000 symbols' 'for a posterior' explain -n 1000 --learn <(echo a b) < <(repeated 60000 'a ')
    repeated 5001 'a ' >words
    refused 'A bigram Bayes factor of 5,001 words' 'at most 5000' explain --chars --model bigram --compare words words
    refused '`morph`: a word of 1,000,000 letters' '10000 letters' morph < <(repeated 1000000 a)
}

# usage: babble LINES SYMBOLS, with 1,000 words of 2 to 6 symbols whose frequencies follow Zipf's law
babble() {
    awk -v lines="$1" -v symbols="$2" '
        function below(count) { state = state * 16807 % 2147483647; return int(state / 2147483647 * count) }
        BEGIN {
            state = 1
            for (word = 1; word <= 1000; word++) for (n = 2 + below(5); n--;) words[word] = words[word] " s" below(symbols)
            for (n = 0; n < symbols; n++) printf "s%d%s", n, n % 10 == 9 ? "\n" : " "
            while (lines--) {
                for (n = 1 + below(6); n--;) printf "%s", words[int(1000 ^ (below(1000000) / 1000000))]
                print ""
            }
        }'
}

models=('' '--model unigram' '--model bigram' '--particles 100' '--model colloc2' '--model colloc1 --learner blocked --sweeps 2')

# usage: compared DESCRIPTION SMALLER LARGER OPTIONS..., which prints both times, and their ratio, for each model
compared() {
    local row="| $1 |" model file times
    for model in "${models[@]}"; do
        times=()
        for file in "$2" "$3"; do
            # shellcheck disable=SC2086 # A model is several arguments.
            measure segment $model "${@:4}" "$file"
            [ "$code" = 0 ] || fail "$1, $model: status $code: $(head -c 300 message)"
            times+=("$seconds")
        done
        row+=" ${times[0]}, ${times[1]}"
        if grep -q 'not learned' message; then row+='†'; fi
        if holds "${times[0]} >= $shortest_timed"; then
            row+=$(awk "BEGIN { printf \" (×%.1f)\", ${times[1]} / ${times[0]} }")
            holds "${times[1]} <= $steepest_growth * ${times[0]}" || fail "$1, $model: ${times[*]} s"
        fi
        row+=' |'
    done
    echo "$row"
}

# usage: first_lines DESCRIPTION FILE COUNT, against ten times as many
first_lines() {
    head -n "$3" "$2" >smaller
    head -n "$3"0 "$2" >larger
    compared "$1" smaller larger --chars
}

# usage: long_line DESCRIPTION FILE. The line comes twice, so that the second meets what the first taught.
long_line() {
    tr -d '\n' <"$2" >line
    for _ in 1 2; do head -c 10000 line && echo; done >smaller
    for _ in 1 2; do head -c 100000 line && echo; done >larger
    compared "$1" smaller larger --chars
}

growth() {
    for corpus in english/large text/thai text/chinese; do
        "$segue" prep --chars "$corpora/$corpus.txt" >"${corpus#*/}"
    done
    printf '| Input | Default | Unigram DPM | Bigram DPM | 100 particles | `colloc2` | `colloc1`, 2 sweeps |\n|---|---|---|---|---|---|---|\n'
    first_lines 'English: 10 and 100 utterances' large 10
    first_lines 'English: 1,000 and 10,000' large 1000
    first_lines 'English: 10,000 and 100,000' large 10000
    first_lines 'Thai: 300 and 3,000 paragraphs' thai 300
    first_lines 'Chinese: 100 and 1,000 paragraphs' chinese 100
    babble 10000 40 >smaller
    babble 10000 5000 >larger
    compared '10,000 made-up utterances: 40 and 5,000 symbols' smaller larger
    long_line 'A line of 10,000 and 100,000 symbols, twice: English' large
    repeated 100000 a >same
    long_line 'The same, of one symbol' same
}

for part in ${1:-refusals growth}; do
    case $part in
    refusals | growth) $part; echo ;;
    *) fail "there is no part $part" ;;
    esac
done
exit $status
